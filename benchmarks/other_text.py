"""The reader beside DistilBERT on text and questions unlike those that either was trained on.

DistilBERT answers a sample of each set, which slqa answers too. It cannot abstain, so it misses
every question of SQuAD 2.0 that has no answer.
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path

from peers import Peer
from sampling import sample, scores, text_of
from slqa import Reader
from slqa.datasets.files import read_examples
from slqa.training.corpus import hold_out
from slqa.training.run import CALIBRATION_DOCUMENTS

ARTICLE_SHARE = 6  # a whole article costs DistilBERT some twenty windows, so its sample is smaller


def casual(examples: list) -> list:
    return [replace(e, question=e.question.lower().replace("?", "")) for e in examples]


def unseen_policies(examples: list) -> list:
    """Without those that the shipped reader was calibrated on."""
    return hold_out(examples, CALIBRATION_DOCUMENTS)[0]


SETS = {
    "squad": ("SQuAD 1.1 dev", "squad/dev-v1.1.json.gz", list),
    "casual": ("The same in lower case, with no question mark", "squad/dev-v1.1.json.gz", casual),
    "squad2": ("SQuAD 2.0 dev", "squad/dev-v2.0.json.gz", list),
    "policy": ("PolicyQA dev", "policy-qa/dev.json.gz", unseen_policies),
    "covid": ("COVID-QA, whole articles", "covid-qa/covid-qa.json.gz", list),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of public data, as in docs/development.md")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--peer-questions", type=int, default=300)
    parser.add_argument("--model", action="append")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    options = parser.parse_args()
    reader, peer = Reader.load(options.model, options.threads), Peer(1)

    print("| Set | Questions | slqa EM / F1 | Sample | slqa F1 | DistilBERT F1 |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in options.sets:
        label, path, choose = SETS[name]
        examples = choose(read_examples(options.folder / path))
        min_score = 0 if all(example.answers for example in examples) else None
        found = reader.answer_batch([(e.question, e.context) for e in examples], 1, min_score)
        ours = dict(zip(examples, map(text_of, found), strict=True))
        some = sample(examples, options.peer_questions // (ARTICLE_SHARE if name == "covid" else 1))
        theirs = reader.engine.side_by_side(lambda e: peer.answer(e.question, e.context)[0], some)
        whole = "{:.2f} / {:.2f}".format(*scores([ours[e] for e in examples], examples))
        f1s = (f"{scores(answers, some)[1]:.1f}" for answers in ([ours[e] for e in some], theirs))
        print("|", " | ".join([label, f"{len(examples):,}", whole, str(len(some)), *f1s]), "|")


if __name__ == "__main__":
    main()
