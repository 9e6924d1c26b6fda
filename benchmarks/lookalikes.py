"""Made documents that differ only in a name and some values: is each answer from the right one?

Half are manuals, named by a code in the title and the file name. Half are leases with numbered
file names, whose tenant is named in the first paragraph alone. A tenth more of each are asked
about but never indexed.
"""

import argparse
import random
import tempfile
from itertools import product
from pathlib import Path
from statistics import fmean

from slqa import Index, Reader

MANUAL = """# {name} owner's manual

## Power

The battery lasts {hours} hours on a full charge. Use only the supplied adapter.

## Size

The unit weighs {grams} grams. Keep it away from heat and water.

## Warranty

The warranty runs for {months} months from the day of purchase.
"""
LEASE = """# Residential lease

This lease is made between Northgate Homes and the tenant, {name}.

## Rent

The monthly rent is {rent} euros, payable by bank transfer.

## Deposit

The tenant pays a deposit of {deposit} euros before moving in.

## Notice

Either party may end the lease with {days} days of written notice.
"""
QUESTIONS = {
    "hours": "How long does the battery of the {} last?",
    "grams": "How much does the {} weigh?",
    "months": "How long is the warranty on the {}?",
    "rent": "What is the monthly rent for {}?",
    "deposit": "How large a deposit does {} pay?",
    "days": "How much notice must {} give?",
}
GIVEN = "Ada Bram Cleo Dov Edith Farid Greta Hugo Ines Jonas Kira"
FAMILY = "Alder Birch Cedar Dogwood Elmer Firth Gorse Hazel Ivory Juniper"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--documents", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    reader, chance = Reader.load(options.model), random.Random(options.seed)
    each = options.documents // 2
    codes = [f"{letter}{number}" for letter, number in product("KMRTX", range(100, 1200, 50))]
    people = list(map(" ".join, product(GIVEN.split(), FAMILY.split())))

    with tempfile.TemporaryDirectory() as scratch, Index.open(None, reader) as index:
        cases = []
        for kind, template, names in (("Manuals", MANUAL, codes), ("Leases", LEASE, people)):
            for number, name in enumerate(chance.sample(names, each + each // 10)):
                values = {
                    key: str(chance.randint(11, 990))
                    for key in QUESTIONS
                    if f"{{{key}}}" in template
                }
                path = Path(
                    scratch, f"{name}_manual.md" if kind == "Manuals" else f"{number:03}.md"
                )
                if number < each:
                    path.write_text(template.format(name=name, **values), "utf-8")
                for key in list(values) if number >= each else [chance.choice(list(values))]:
                    cases.append((kind, QUESTIONS[key].format(name), path, values[key]))
        index.add(scratch)
        outcomes: dict[tuple[str, bool], list[str]] = {}
        for kind, question, path, value in cases:
            found = index.ask(question)
            right = found and Path(found[0].source).name == path.name and value in found[0].answer
            outcome = "right" if right else "wrong" if found else "none"
            outcomes.setdefault((kind, path.exists()), []).append(outcome)

    print("| Asked about | Questions | Right | Wrong | No answer |\n|---|--:|--:|--:|--:|")
    for (kind, indexed), row in outcomes.items():
        shares = (f"{fmean(o == name for o in row):.0%}" for name in ("right", "wrong", "none"))
        label = kind if indexed else f"{kind} not in the index"
        print(f"| {label} | {len(row)} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
