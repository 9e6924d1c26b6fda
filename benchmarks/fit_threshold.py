"""What each `min_score` costs in right answers, on the articles that a reader held out.

Stay well under the point where a tenth are lost, since scores run lower on other text.
"""

import tempfile
from pathlib import Path
from statistics import fmean

from abstention import ask
from fit_index import held_out_examples, plan
from sampling import parser, save_articles
from slqa import Index, Reader

THRESHOLDS = (0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5)


def main() -> None:
    options = parser(__doc__, questions=1000).parse_args()
    present, named, asked = next(plan(held_out_examples(options.data), options.questions))
    reader = Reader.load(options.model, options.threads)
    with tempfile.TemporaryDirectory() as scratch, Index.open(Path(scratch, "i"), reader) as index:
        index.add(save_articles(present, Path(scratch, "articles"), named))
        right = [score for score, is_right in ask(index, asked) if is_right]
    kept = {threshold: fmean(score >= threshold for score in right) for threshold in THRESHOLDS}
    print(*(f"{threshold} keeps {share:.1%}" for threshold, share in kept.items()), sep="\n")


if __name__ == "__main__":
    main()
