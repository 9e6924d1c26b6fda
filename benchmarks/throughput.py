"""A whole data set from text, batched on both sides, and how time and memory grow with length.

slqa answers every question, and DistilBERT a random sample, in turns. DistilBERT is tried in
several ways, and is compared at its quickest.
"""

import multiprocessing
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from memory import peak_megabytes
from peers import Peer
from sampling import parser, sample, scores, text_of, timed
from slqa import Reader
from slqa.datasets.files import read_examples

ROUNDS = 4
WORDS = 3_000


def read_long(model: str | None, threads: int, text: str) -> tuple[float, float]:
    reader = Reader.load(model, threads)
    reader.answer("Who?", ["Ana.", "Bo."])
    return timed(reader.answer, "Who won?", text)[1] / 1000, peak_megabytes()


def main() -> None:
    options = parser(__doc__, questions=240).parse_args()
    examples, threads = read_examples(options.data), options.threads
    words = " ".join(dict.fromkeys(example.context for example in examples)).split()
    print("| Words in one text | Seconds | Peak MB |\n|--:|--:|--:|")
    for count in (WORDS, 10 * WORDS):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            job = pool.submit(read_long, options.model, threads, " ".join(words[:count]))
            print("| {:,} | {:.2f} | {:.0f} |".format(count, *job.result()))

    reader, shared, single = Reader.load(options.model, threads), Peer(threads), Peer(1)
    ways = {
        f"batches of 8, each on {threads} threads": (shared, 8, 1),
        f"batches of 8, in {threads} streams": (single, 8, threads),
        f"one at a time, in {threads} streams": (single, 1, threads),
    }
    pairs = [(example.question, example.context) for example in examples]
    some = sorted(sample(pairs, options.questions), key=lambda pair: len(pair[1]))
    answers, totals = [], Counter()

    def part(rows: list, number: int) -> list:
        return rows[len(rows) * number // ROUNDS : len(rows) * (number + 1) // ROUNDS]

    for number in range(ROUNDS):
        time.sleep(0.1)  # until the peer's idle threads stop spinning
        found, ms = timed(reader.answer_batch, part(pairs, number), min_score=0)
        answers += map(text_of, found)
        totals["slqa"] += ms / len(pairs)
        for way, (peer, *how) in ways.items():
            time.sleep(0.1)
            totals[way] += timed(peer.answer_batch, part(some, number), *how)[1] / len(some)

    quickest = min(totals[way] for way in ways)
    print(
        "\nslqa on {:,} questions: EM {:.2f}, F1 {:.2f}".format(
            len(pairs), *scores(answers, examples)
        )
    )
    print("\n| System | Mean ms a question | Speed |\n|---|--:|--:|")
    for way, ms in totals.items():
        label = f"DistilBERT int8, {way}" if way in ways else way
        print(f"| {label} | {ms:.1f} | {quickest / ms:.2f}× |")


if __name__ == "__main__":
    main()
