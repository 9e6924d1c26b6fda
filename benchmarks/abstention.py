"""Whether an index says "no answer" when it should, and whether its scores are true chances."""

import tempfile
from pathlib import Path
from statistics import fmean

from sampling import halves, is_right, parser, sample, save_articles
from slqa import Index, Reader
from slqa.datasets.files import read_examples
from slqa.metrics.calibration import expected_calibration_error


def ask(index: Index, examples: list) -> list[tuple[float, bool]]:
    """The best answer's score, and whether it is right."""
    found = ((index.ask(example.question, min_score=0), example) for example in examples)
    return [(a[0].score, is_right(a[0].answer, e)) if a else (0.0, False) for a, e in found]


def main() -> None:
    options = parser(__doc__, questions=500).parse_args()
    reader = Reader.load(options.model, options.threads)
    threshold = reader.engine.settings.min_score
    indexed, left_out = halves(read_examples(options.data))
    every_fifth = set(list(dict.fromkeys(example.context for example in indexed))[::5])
    rest = [example for example in indexed if example.context not in every_fifth]
    missing = [example for example in indexed if example.context in every_fifth]

    print(f"{options.questions} questions of each kind a row, threshold {threshold}\n")
    print("| Missing from the index | No answer, when missing | Right answers kept | ECE |")
    print("|---|--:|--:|--:|")
    for label, present, absent, named in (
        ("The whole article", indexed, left_out, True),
        ("The whole article; a numbered file a paragraph", indexed, left_out, False),
        ("Only the right paragraph", rest, missing, True),
    ):
        with (
            tempfile.TemporaryDirectory() as scratch,
            Index.open(Path(scratch, "i"), reader) as index,
        ):
            index.add(save_articles(present, Path(scratch, "articles"), named))
            inside, outside = (ask(index, sample(e, options.questions)) for e in (present, absent))
        silent = fmean(score < threshold for score, _ in outside)
        kept = fmean(score >= threshold for score, right in inside if right)
        error = expected_calibration_error(*zip(*inside, *outside, strict=True))
        print(f"| {label} | {silent:.1%} | {kept:.1%} | {error:.3f} |", flush=True)


if __name__ == "__main__":
    main()
