"""Train Multi30k's translator with attention and with one fixed vector, on the same batches."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

from runs import once, options
from slqa.training.processes import joined_processes
from slqa.training.translation.corpus import read_parallel
from slqa.training.translation.recipe import TranslatorRecipe, load_translator_recipe
from slqa.training.translation.run import ALIGNMENT, TRANSLATIONS, train_translator
from slqa.training.translation.task import bleu


def train(recipe: TranslatorRecipe, out: Path) -> dict:
    with joined_processes() as processes:
        return asdict(train_translator(recipe, out, processes))


def by_length(recipe: TranslatorRecipe, out: Path) -> list[float]:
    """BLEU on the shorter half of the test set's sources, and on the longer."""
    test = read_parallel(recipe.data, recipe.data.test)
    made = (out / TRANSLATIONS).read_text("utf-8").splitlines()
    rows = sorted(zip(*test, made, strict=True), key=lambda row: len(row[0].split()))
    halves = rows[: len(rows) // 2], rows[len(rows) // 2 :]
    return [bleu([row[2] for row in half], [row[1] for row in half]) for half in halves]


def main() -> None:
    given, lines = options(__doc__), []
    for name, attention in (("attention", True), ("fixed-vector", False)):
        overrides = [f"data.folder={given.data / 'multi30k'}", f"network.attention={attention}"]
        recipe, out = load_translator_recipe("multi30k", overrides + given.set), given.out / name
        result = once(out, recipe, partial(train, recipe, out))
        scores = result["dev_bleu"], result["test_bleu"], *by_length(recipe, out)
        lines.append(
            f"| {name} | {result['weights']:,} | {' | '.join(f'{s:.1f}' for s in scores)} |"
        )
    print("| Decoder | Weights | Dev BLEU | Test BLEU | Shorter half | Longer half |")
    print("|---|--:|--:|--:|--:|--:|", *lines, sep="\n")
    print(f"\nAn alignment is drawn in {given.out / 'attention' / ALIGNMENT}")


if __name__ == "__main__":
    main()
