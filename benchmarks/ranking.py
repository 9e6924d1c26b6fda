"""A ranker beside a cross-encoder: MAP and MRR, and the time to rank 100 sentences.

The systems take turns on each query, so that a machine's changes of pace fall on all alike. The
cross-encoder is tried at several batch sizes, and is compared at its quickest.
"""

import argparse
import random
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from cross_encoder import CrossEncoder
from slqa import Matcher
from slqa.datasets.pair import Pair
from slqa.datasets.pair_files import read_pairs
from slqa.metrics.ranking import ranking_scores

FILES = {
    "test": {"WikiQA": "wikiqa/WikiQA-test.tsv", "TREC-QA": "trecqa/clean-test.tsv"},
    "dev": {"WikiQA": "wikiqa/WikiQA-dev.tsv", "TREC-QA": "trecqa/clean-dev.tsv"},
}
CANDIDATES = 100
BATCHES = (1, 8, 32)


def answerable(path: Path) -> list[list[Pair]]:
    queries = defaultdict(list)
    for pair in read_pairs(path):
        queries[pair.group].append(pair)
    return [pairs for pairs in queries.values() if any(pair.label == "1" for pair in pairs)]


def quality(score, queries: list[list[Pair]]) -> str:
    judged = []
    for pairs in queries:
        scores = score(pairs[0].first, [pair.second for pair in pairs])
        judged.append([(s, pair.label == "1") for s, pair in zip(scores, pairs, strict=True)])
    return "{map:.3f} | {mrr:.3f}".format(**ranking_scores(judged))


def milliseconds(ranker, peer, queries: list[list[Pair]], rounds: int) -> dict[str, float]:
    sentences = list(dict.fromkeys(pair.second for pairs in queries for pair in pairs))
    times = defaultdict(list)
    for number, pairs in enumerate(queries[: rounds + 1]):
        texts = random.Random(number).sample(sentences, CANDIDATES)
        systems = {
            "slqa, encoded sentences": (ranker.rank, ranker.encode(texts)),
            "slqa, unseen sentences": (ranker.rank, texts),
        }
        systems |= {f"Cross-encoder, batches of {n}": (peer.scores, texts, n) for n in BATCHES}
        for name, (rank, *arguments) in systems.items():
            time.sleep(0.05)  # until the last system's idle threads stop spinning
            began = time.perf_counter()
            rank(pairs[0].first, *arguments)
            times[name].append(1000 * (time.perf_counter() - began))
    return {name: median(each[1:]) for name, each in times.items()}  # the first round warms up


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="see docs/development.md")
    parser.add_argument("--model", default="ranker")
    parser.add_argument("--split", choices=FILES, default="test", help="choose models on dev")
    parser.add_argument("--questions", type=int, help="of each data set; all by default")
    parser.add_argument("--rounds", type=int, default=20, help="of timing")
    parser.add_argument("--threads", type=int, default=1)
    given = parser.parse_args()
    ranker, peer = Matcher.load(given.model, given.threads), CrossEncoder(given.threads)
    sets = {name: answerable(given.data / file) for name, file in FILES[given.split].items()}

    def ranker_scores(query: str, texts: list[str]) -> list[float]:
        return ranker.relevance([(query, text) for text in texts])

    print("| Data | Questions | slqa MAP | MRR | Cross-encoder MAP | MRR |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, queries in sets.items():
        some = queries[: given.questions]
        cells = (quality(score, some) for score in (ranker_scores, peer.scores))
        print(f"| {name} {given.split} | {len(some)} | {' | '.join(cells)} |", flush=True)

    times = milliseconds(ranker, peer, sets["WikiQA"], given.rounds)
    quickest = min(ms for name, ms in times.items() if name.startswith("Cross"))
    print(
        f"\n{CANDIDATES} of WikiQA's sentences, {given.rounds} queries, threads: {given.threads}\n"
    )
    print("| System | Median ms | Speed |\n|---|--:|--:|")
    for name, ms in times.items():
        print(f"| {name} | {ms:.1f} | {quickest / ms:.2f}× |")


if __name__ == "__main__":
    main()
