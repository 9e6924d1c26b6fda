"""Train the seven answer selectors on WikiQA and TREC-QA, and plot their attention by position."""

from itertools import pairwise
from pathlib import Path
from statistics import fmean, stdev

import numpy as np
import torch
from matplotlib.figure import Figure

from matcher_runs import matcher_result
from runs import options
from slqa.training.matching.batches import run_corpus
from slqa.training.processes import Processes

#: Each model's settings, and its paper's MAP on WikiQA and on TREC-QA.
MODELS = {
    "GRU": ("gru", False, 0.6581, 0.6487),
    "OARNN": ("oarnn", False, 0.6881, 0.6887),
    "IARNN-WORD": ("iarnn-word", False, 0.7098, 0.7098),
    "IARNN-WORD + OCCAM": ("iarnn-word", True, 0.7121, 0.7162),
    "IARNN-CONTEXT": ("iarnn-context", False, 0.7182, 0.7232),
    "IARNN-CONTEXT + OCCAM": ("iarnn-context", True, 0.7341, 0.7272),
    "IARNN-GATE": ("iarnn-gate", False, 0.7258, 0.7369),
}
FILES = {
    "wikiqa": ("WikiQA-train.tsv.gz", "WikiQA-dev.tsv", "WikiQA-test.tsv"),
    "trecqa": ("train.tsv", "clean-dev.tsv", "clean-test.tsv"),
}
BINS = 10


def attention_by_position(network, corpus) -> dict:
    """The weight in each tenth of an answer, as a multiple of the answer's mean weight."""

    def profile(question, answer):
        weights = network.select(question, answer).weights
        lengths = answer.keep.sum(dim=1)[:, None, None]
        edges = torch.arange(weights.shape[1] + 1)[:, None] / lengths  # of words, from 0 to 1
        bins = torch.linspace(0, 1, BINS + 1)
        overlap = edges[:, 1:].minimum(bins[1:]) - edges[:, :-1].maximum(bins[:-1])
        masses = (weights[:, None] @ overlap.relu()).squeeze(1)
        return masses / masses.mean(dim=1, keepdim=True).clamp(min=1e-30)

    return {"attention": run_corpus(network, profile, corpus, Processes()).mean(axis=0).tolist()}


def result(given, data_set: str, name: str, seed: int) -> dict:
    model, occam, *_ = MODELS[name]
    train, dev, test = (given.data / data_set / file for file in FILES[data_set])
    overrides = [f"network.model={model}", f"network.occam={occam}", f"training.seed={seed}"]
    overrides += [f"data.train={train}", f"data.dev={dev}", *given.set]
    out = given.out / f"{data_set}-{model}{'-occam' * occam}-{seed}"
    more = attention_by_position if data_set == "wikiqa" else None
    return matcher_result(data_set, overrides, out, test, more)


def spread(runs: list[dict], figure: str) -> str:
    values = [run[figure] for run in runs]
    return f"{fmean(values):.3f}" + (f" ± {stdev(values):.3f}" if values[1:] else "")


def plot(profiles: dict[str, np.ndarray], path: Path) -> None:
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.add_subplot()
    for name, profile in profiles.items():
        axes.plot((np.arange(BINS) + 0.5) / BINS, profile, marker=".", label=name)
    axes.set(
        xlabel="position in the answer", ylabel="weight, as a multiple of the mean", xlim=(0, 1)
    )
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(path, dpi=100)


def main() -> None:
    given = options(__doc__, seeds=3)
    wiki: dict[str, list[dict]] = {name: [] for name in MODELS}
    for seed in range(given.seeds):
        for name, runs in wiki.items():
            runs.append(result(given, "wikiqa", name, seed))
    trec = {name: [result(given, "trecqa", name, 0)] for name in MODELS}
    profiles = {
        name: np.mean([r["attention"] for r in runs], axis=0) for name, runs in wiki.items()
    }
    plot(profiles, given.out / "attention-by-position.png")

    print(f"Test questions: WikiQA {wiki['GRU'][0]['total']}, TREC-QA {trec['GRU'][0]['total']}.")
    print(f"WikiQA has the mean and standard deviation over seeds: {given.seeds}.")
    print("Ends is the weight in an answer's first and last tenths, over that in the rest.\n")
    print("| Model | WikiQA MAP | MRR | Paper's MAP | TREC-QA MAP | MRR | Paper's MAP | Ends |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, (_, _, *papers) in MODELS.items():
        cells = [name]
        for runs, paper in zip((wiki[name], trec[name]), papers, strict=True):
            cells += [spread(runs, "map"), spread(runs, "mrr"), f"{paper:.3f}"]
        ends = profiles[name][[0, -1]].mean() / profiles[name][1:-1].mean()
        print(f"| {' | '.join(cells)} | {ends:.2f} |")

    print("\nEach step up the paper's order on WikiQA, in MAP, seed by seed:")
    for worse, better in pairwise(sorted(MODELS, key=lambda name: MODELS[name][2])):
        gains = (b["map"] - a["map"] for a, b in zip(wiki[worse], wiki[better], strict=True))
        print(f"  {better} over {worse}: {', '.join(f'{gain:+.3f}' for gain in gains)}")


if __name__ == "__main__":
    main()
