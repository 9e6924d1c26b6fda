"""Fine-tune the shipped reader on some of PolicyQA's policies, and score it on the others.

The policies that the shipped reader was calibrated on are among the first half.
"""

import csv
import subprocess
import sys

from runs import options
from sampling import sample, scores, text_of
from slqa import Reader
from slqa.datasets.files import read_examples
from slqa.training.corpus import hold_out


def main() -> None:
    given = options(__doc__, questions=1000)
    unseen, taught = hold_out(read_examples(given.data / "policy-qa/dev.json.gz"), 0.5)
    rows, model = given.out / "rows.csv", given.out / "model"
    given.out.mkdir(parents=True, exist_ok=True)
    with rows.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["title", "context", "question", "answer"])
        for row in sample(taught, given.questions):
            writer.writerow([row.document, row.context, row.question, row.answers[0]])
    settings = [f"--set={setting}" for setting in (f"data.train={rows}", *given.set)]
    train = [sys.executable, "-m", "slqa", "train", "fine-tune", "--out", model, *settings]
    subprocess.run(train, check=True)

    shipped, tuned = Reader.load(), Reader.load(model)
    longest = tuned.engine.settings.max_answer_words
    pairs = [(example.question, example.context) for example in unseen]
    print(f"\n{len(unseen):,} questions on {len({e.document for e in unseen})} other policies\n")
    print("| Reader | EM | F1 |\n|---|--:|--:|")
    for label, reader, words in (
        ("Shipped", shipped, None),
        (f"Shipped, with answers of up to {longest} words", shipped, longest),
        ("Fine-tuned", tuned, None),
    ):
        found = reader.answer_pairs(pairs, reader.selection(1, 0), words)
        print("| {} | {:.1f} | {:.1f} |".format(label, *scores(list(map(text_of, found)), unseen)))


if __name__ == "__main__":
    main()
