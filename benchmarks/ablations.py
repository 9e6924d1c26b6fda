"""SLQA's tables 3, 4 and 5, its fine-tuning losses, and an ensemble, at small scale.

Every row trains on one fixed sample of SQuAD train, and is scored on the held-out articles. As in
the paper, a question meets only its own passage.
"""

import argparse
from functools import partial
from statistics import fmean, stdev

from runs import once, options
from sampling import scores, text_of
from slqa import Reader
from slqa.training.courses import read_course
from slqa.training.processes import joined_processes
from slqa.training.recipe import Recipe, load_recipe
from slqa.training.run import train_weights, write_model

#: A row's label, its `network` settings, and the paper's F1 on dev.
TABLES = {
    "Table 3: parts": [
        ("Whole", "", 87.0),
        ("No manual features", "manual_features=false", 86.2),
        ("No language model", "language_model=false", 84.9),
        ("No self-matching", "self_matching=false", 86.4),
        ("No multi-hop", "multi_hop=false", 86.1),
        ("No bilinear match", "bilinear_match=false", 72.0),
        ("No fusion", "fusion=concat", 85.8),
        ("No fusion or multi-hop", "fusion=concat multi_hop=false", 84.8),
        ("No fusion or bilinear match", "fusion=concat bilinear_match=false", 69.6),
    ],
    "Table 4: fusion": [
        ("Concatenation", "fusion=concat", 85.8),
        ("Projection", "fusion=projection", 86.1),
        ("Scalar gate", "fusion=scalar", 86.5),
        ("Vector gate", "", 87.0),
        ("Matrix gate", "fusion=matrix", 86.8),
    ],
    "Table 5: attention": [
        ("One layer", "self_matching=false bilinear_match=false", 68.4),
        ("Two layers", "bilinear_match=false", 71.7),
        ("Three layers", "", 87.0),
        ("Dot product", "attention=dot", 69.3),
        ("Linear", "attention=linear", 84.9),
        ("Bilinear", "", 87.0),
        ("Trilinear", "attention=trilinear", 85.8),
    ],
}
#: The `training` settings that take a loss out of the recipe `paper-fine-tune`.
LOSSES = {
    "Cross-entropy": "cross_entropy_weight=1 focal_weight=0 reinforce_weight=0",
    "With focal loss": "reinforce_weight=0",
    "With REINFORCE": "cross_entropy_weight=1 focal_weight=0",
    "With both": "",
}
SEEDS = 3
UNVARIED = "casual_questions titled_passages distracted_passages planted_answers short_passages"


def recipe_for(given: argparse.Namespace, name: str, section: str, settings: str, *more) -> Recipe:
    shared = [f"data.{key}=0" for key in (*UNVARIED.split(), "hard_negatives", "easy_negatives")]
    shared += [f"data.train={given.data / 'squad/train-v1.1.json.gz'}", "data.calibration="]
    shared += [f"data.most_questions={given.questions}", "training.batch_questions=24"]
    shared += ["training.validations=1", "training.warm_up=0.1"]
    own = [f"{section}.{setting}" for setting in settings.split()]
    return load_recipe(name, [*shared, *own, *more, *given.set])


def result(recipe: Recipe, out, with_model: bool = False) -> dict:
    def work() -> dict:
        with joined_processes() as processes:
            trained = train_weights(recipe, out, processes)
        if with_model:
            write_model(trained, out)
        return trained.history[-1]

    return once(out, recipe, work)


def ensemble(recipe: Recipe, folders: list) -> dict:
    """Each member alone and all together, by the path that users' questions take."""
    asked = read_course(recipe).validation()
    pairs = [(example.question, example.context) for example in asked]
    found = (Reader.load(model).answer_batch(pairs, min_score=0) for model in (*folders, folders))
    *alone, together = (scores(list(map(text_of, answers)), asked)[1] for answers in found)
    return {"alone": alone, "together": together}


def cells(row: dict, baseline: float) -> str:
    return f"{row['exact_match']:.1f} | {row['f1']:.1f} | {row['f1'] - baseline:+.1f}"


def main() -> None:
    given = options(__doc__, questions=4800)

    def network(settings: str, seed: int = 0) -> Recipe:
        more = "training.epochs=1", f"training.seed={seed}"
        return recipe_for(given, "reader", "network", settings, *more)

    folders = [given.out / f"whole-{seed}" for seed in range(SEEDS)]
    seeds = [result(network("", seed), out, True) for seed, out in enumerate(folders)]
    f1s = [run["f1"] for run in seeds]
    whole = {name: fmean(run[name] for run in seeds) for name in ("exact_match", "f1")}
    lines = [f"The whole model's F1 by seed: {', '.join(f'{f1:.1f}' for f1 in f1s)}"]
    lines[0] += f" (standard deviation {stdev(f1s):.2f})."

    for title, rows in TABLES.items():
        lines += ["", f"| {title} | EM | F1 | Change | Paper's change |", "|---|--:|--:|--:|--:|"]
        for label, settings, paper in rows:
            out = given.out / settings.replace(" ", ",")
            row = result(network(settings), out) if settings else whole
            lines.append(f"| {label} | {cells(row, whole['f1'])} | {paper - 87:+.1f} |")

    lines += ["", "| Seed 0, fine-tuned | EM | F1 | Change |", "|---|--:|--:|--:|"]
    for label, settings in LOSSES.items():
        start = f"start_from={folders[0]}"
        recipe = recipe_for(given, "paper-fine-tune", "training", settings, start)
        row = result(recipe, given.out / label.lower().replace(" ", "-"))
        lines.append(f"| {label} | {cells(row, f1s[0])} |")

    (given.out / "ensemble").mkdir(exist_ok=True)
    voted = once(given.out / "ensemble", network(""), partial(ensemble, network(""), folders))
    alone = ", ".join(f"{f1:.1f}" for f1 in voted["alone"])
    lines += ["", f"As readers, the seeds score {alone}, and together {voted['together']:.1f}."]
    print(*lines, sep="\n")


if __name__ == "__main__":
    main()
