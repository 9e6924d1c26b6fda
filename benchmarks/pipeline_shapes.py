"""The shape of what `slqa.pipeline` returns for each form of call, beside that of transformers 4.

It needs PyTorch and `transformers==4.57.*`, and fails if any shape differs.
tests/integrations/test_pipelines.py holds slqa to the shapes that this printed.
"""

import sys
import warnings
from collections.abc import Iterable, Sized
from typing import Any

PEER = "distilbert/distilbert-base-cased-distilled-squad"

WHO, WHEN = "Who designed the bridge?", "When did the bridge open?"
TEXT = "The bridge opened in 1932. It was designed by John Bradfield, an engineer from Sydney."
ONE, TWO = {"question": WHO, "context": TEXT}, {"question": WHEN, "context": TEXT}


def data_set() -> Any:
    from torch.utils.data import Subset

    return Subset([ONE, TWO], [0, 1])


def iterable_data_set() -> Any:
    from torch.utils.data import IterableDataset

    class Rows(IterableDataset):
        def __iter__(self) -> Any:
            return iter([ONE, TWO])

    return Rows()


FORMS = {
    "keywords": lambda qa: qa(question=WHO, context=TEXT),
    "positional pair": lambda qa: qa(WHO, TEXT),
    "two lists": lambda qa: qa(question=[WHO, WHEN], context=[TEXT, TEXT]),
    "two lists of one": lambda qa: qa(question=[WHO], context=[TEXT]),
    "many questions, one context": lambda qa: qa(question=[WHO, WHEN], context=TEXT),
    "dict": lambda qa: qa(ONE),
    "two dicts": lambda qa: qa(ONE, TWO),
    "list of dicts": lambda qa: qa([ONE, TWO]),
    "list of one dict": lambda qa: qa([ONE]),
    "tuple of dicts": lambda qa: qa((ONE, TWO)),
    "iterator of dicts": lambda qa: qa(iter([ONE, TWO])),
    "empty list": lambda qa: qa([]),
    "dict of lists": lambda qa: qa({"question": [WHO, WHEN], "context": [TEXT, TEXT]}),
    "dict of lists of one": lambda qa: qa({"question": [WHO], "context": [TEXT]}),
    "X=dict": lambda qa: qa(X=ONE),
    "X=list": lambda qa: qa(X=[ONE, TWO]),
    "data=dict": lambda qa: qa(data=ONE),
    "data=list": lambda qa: qa(data=[ONE, TWO]),
    "generator": lambda qa: qa(row for row in [ONE, TWO]),
    "generator of one": lambda qa: qa(row for row in [ONE]),
    "data set": lambda qa: qa(data_set()),
    "iterable data set": lambda qa: qa(iterable_data_set()),
    "list of one sample": lambda qa: qa([qa.create_sample(WHO, TEXT)]),
    "samples": lambda qa: qa(qa.create_sample([WHO, WHEN], [TEXT, TEXT])),
    "predict": lambda qa: qa.predict([ONE, TWO]),
    "transform": lambda qa: qa.transform(ONE),
    "top_k": lambda qa: qa(**ONE, top_k=2),
    "topk": lambda qa: qa(**ONE, topk=2),
    "top_k of a list": lambda qa: qa([ONE, TWO], top_k=2),
    "top_k of a generator": lambda qa: qa((row for row in [ONE, TWO]), top_k=2),
    # Only the first is compared: transformers fills the list with overlapping and empty spans.
    "top_k of one word": lambda qa: qa(WHO, "Bradfield", top_k=3)[:1],
    "blank context": lambda qa: qa(WHO, " "),
    "no answer": lambda qa: qa(WHO, " ", handle_impossible_answer=True),
    "max_answer_len": lambda qa: qa(**ONE, max_answer_len=1),
    "windows": lambda qa: qa(**ONE, doc_stride=4, max_seq_len=24, max_question_len=16),
    "batches": lambda qa: qa([ONE, TWO], batch_size=2, num_workers=0, align_to_words=False),
    "unknown argument": lambda qa: qa(**ONE, truncation=True),
    "no context": lambda qa: qa(question=WHO),
    "empty context": lambda qa: qa(question=WHO, context=""),
    "empty question": lambda qa: qa(question="", context=TEXT),
    "context of None": lambda qa: qa({"question": WHO, "context": None}),
    "unequal lists": lambda qa: qa(question=[WHO, WHEN], context=[TEXT]),
    "one question, many contexts": lambda qa: qa(question=WHO, context=[TEXT, TEXT]),
    "a text alone": lambda qa: qa(WHO),
    "top_k=0": lambda qa: qa(**ONE, top_k=0),
    "max_answer_len=0": lambda qa: qa(**ONE, max_answer_len=0),
}


def shape(result: Any) -> str:
    """`A` is an answer and `N` is no answer, if their keys, order and types are the usual ones."""
    if isinstance(result, dict):
        kinds = [(key, type(value)) for key, value in result.items()]
        if kinds != [("score", float), ("start", int), ("end", int), ("answer", str)]:
            return repr(kinds)
        return "N" if (result["start"], result["end"], result["answer"]) == (0, 0, "") else "A"
    if isinstance(result, list):
        return f"[{', '.join(map(shape, result))}]"
    return f"lazy{_length(result)} [{', '.join(map(shape, result))}]"


def _length(results: Iterable[Any]) -> str:
    try:
        return f" of {len(results)}" if isinstance(results, Sized) else ""
    except TypeError:  # transformers passes the question on to a generator
        return ""


def outcome(form: str, qa: Any) -> str:
    try:
        return shape(FORMS[form](qa))
    except ValueError:
        return "ValueError"


def main() -> None:
    import transformers

    import slqa

    if not transformers.__version__.startswith("4."):
        sys.exit(f"this needs transformers 4, not {transformers.__version__}")
    warnings.simplefilter("ignore")  # most of the forms are deprecated there
    theirs = transformers.pipeline("question-answering", model=PEER)
    ours = slqa.pipeline("question-answering")
    rows = [(form, outcome(form, theirs), outcome(form, ours)) for form in FORMS]
    print(f"| Form | transformers {transformers.__version__} | slqa |\n|---|---|---|")
    for row in rows:
        print(f"| {' | '.join(row)} |")
    differing = [form for form, expected, found in rows if expected != found]
    print(f"\n{len(rows) - len(differing)} of {len(rows)} are the same.")
    sys.exit(f"These differ: {'; '.join(differing)}" if differing else 0)


if __name__ == "__main__":
    main()
