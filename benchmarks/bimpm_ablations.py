"""Train BiMPM on a sample of Quora, whole and without each direction and each strategy.

This project's additions are left out, since they would stand in for whatever is taken away.
"""

import json

from matcher_runs import matcher_result
from runs import options
from slqa.runtime.matcher_description import STRATEGIES

PAPERS_MODEL = ["network.direct_matching=false", "network.carried=0", "network.characters=50"]


def without(strategy: str) -> str:
    return f"network.strategies={json.dumps([other for other in STRATEGIES if other != strategy])}"


#: Each row's setting, and its paper's accuracy on dev.
ROWS = {
    "Whole": ('network.directions=["p-to-q", "q-to-p"]', 88.69),
    "Only P to Q": ('network.directions=["p-to-q"]', 87.74),
    "Only Q to P": ('network.directions=["q-to-p"]', 87.47),
    "Without full": (without("full"), 87.86),
    "Without max-pooling": (without("max-pooling"), 87.64),
    "Without attentive": (without("attentive"), 87.87),
    "Without max-attentive": (without("max-attentive"), 87.98),
}


def main() -> None:
    given = options(__doc__, pairs=40_000)
    folder = given.data / "quora"
    shared = [f"data.train={folder / 'train-subset.tsv.gz'}", f"data.dev={folder / 'dev.tsv'}"]
    shared += [f"data.most_pairs={given.pairs}", "training.epochs=1", "training.validations=2"]
    results = {
        name: matcher_result(
            "quora",
            [*PAPERS_MODEL, *shared, setting, *given.set],
            given.out / name.lower().replace(" ", "-"),
            folder / "test.tsv",
        )
        for name, (setting, _) in ROWS.items()
    }
    whole = results["Whole"]
    error = (whole["accuracy"] * (100 - whole["accuracy"]) / whole["total"]) ** 0.5
    print(f"Trained on {given.pairs:,} pairs, with one seed. Tested on {whole['total']:,},")
    print(f"whose sampling alone gives an accuracy a standard error of {error:.2f}.\n")
    print("| BiMPM | Dev | Test | Change | Paper's dev | Change |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, result in results.items():
        test, paper = result["accuracy"], ROWS[name][1]
        ours = f"{result['dev']:.2f} | {test:.2f} | {test - whole['accuracy']:+.2f}"
        print(f"| {name} | {ours} | {paper:.2f} | {paper - ROWS['Whole'][1]:+.2f} |")


if __name__ == "__main__":
    main()
