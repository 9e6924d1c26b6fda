"""Every paragraph of a SQuAD file in one index, and only the question given.

DistilBERT reads the very passages that slqa retrieved, with the same handicaps added to its
logits. The index is opened afresh for each round, so encodings come from the disk, not from memory.
"""

import tempfile
import time
from pathlib import Path
from statistics import fmean, median

from peers import Peer
from sampling import parser, sample, save_articles, scores, text_of, timed
from slqa import Index, Reader
from slqa.datasets.files import read_examples
from slqa.index.answering import DEPTH
from slqa.index.evidence import weigh_hits
from slqa.index.search import search
from slqa.index.store import Store

ROUND = 10


def main() -> None:
    arguments = parser(__doc__, questions=1000)
    arguments.add_argument("--peer-questions", type=int, default=300)
    options = arguments.parse_args()
    examples = read_examples(options.data)
    reader = Reader.load(options.model, options.threads)
    with tempfile.TemporaryDirectory() as scratch:
        paths = {}
        for layout, named in (("a file an article", True), ("a numbered file a paragraph", False)):
            if not named and not options.questions:
                continue
            paths[layout] = Path(scratch, f"{layout}.slqa")
            with Index.open(paths[layout], reader) as index:
                index.add(save_articles(examples, Path(scratch, layout), named))
                index.precompute()
        if chosen := sample(examples, options.questions):
            measure(paths, reader, chosen)
        if chosen := sample(examples, options.peer_questions):
            compare(paths["a file an article"], reader, chosen, options.threads)


def measure(paths: dict[str, Path], reader: Reader, chosen: list) -> None:
    pairs = [(example.question, example.context) for example in chosen]
    given = scores(list(map(text_of, reader.answer_batch(pairs, min_score=0))), chosen)[1]
    print(f"{len(chosen)} questions, depth {DEPTH}. F1 with the right paragraph given: {given:.1f}")
    for layout, path in paths.items():
        with Index.open(path, reader) as index:
            f1 = scores([text_of(index.ask(e.question, min_score=0)) for e in chosen], chosen)[1]
            print(f"As {layout} ({len(index)} passages): F1 {f1:.1f}, {f1 / given:.1%} of that")


def compare(path: Path, reader: Reader, chosen: list, threads: int) -> None:
    peer = Peer(threads)
    ours, theirs, one_paragraph = [], [], []

    def read_retrieved(store: Store, question: str) -> str:
        found = search(store, question, DEPTH, fill=True)
        spans = [peer.answer(question, hit.excerpt.readable) for hit in found.hits]
        weighed = zip(spans, weigh_hits(found), strict=True)
        return max((logit + hit.prior, answer) for (answer, logit), hit in weighed)[1]

    for first in range(0, len(chosen), ROUND):
        some = chosen[first : first + ROUND]
        time.sleep(0.1)  # until the peer's idle threads stop spinning
        with Index.open(path, reader) as index:
            asked = (timed(index.ask, e.question, min_score=0) for e in some)
            ours += [(text_of(answers), ms) for answers, ms in asked]
        with Store.open(path) as store:
            theirs += [timed(read_retrieved, store, e.question) for e in some]
        one_paragraph += [timed(peer.answer, e.question, e.context) for e in some]

    print(f"{len(chosen)} questions, {threads} threads\n")
    print("| Work | F1 | Median ms | Mean ms |\n|---|--:|--:|--:|")
    for label, results in (
        ("slqa over the index, encodings kept", ours),
        ("DistilBERT int8 over the same passages", theirs),
        ("DistilBERT int8 on the right paragraph alone", [(a, ms) for (a, _), ms in one_paragraph]),
    ):
        answers, times = zip(*results, strict=True)
        f1 = scores(answers, chosen)[1]
        print(f"| {label} | {f1:.1f} | {median(times):.1f} | {fmean(times):.1f} |")


if __name__ == "__main__":
    main()
