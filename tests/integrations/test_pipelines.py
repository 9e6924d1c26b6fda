import pickle
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from slqa import InputError, ModelError, pipeline
from tiny_models import write_reader

CALLS = SimpleNamespace(
    **runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "pipeline_shapes.py")
)
WHO, WHEN, TEXT, ONE, TWO = CALLS.WHO, CALLS.WHEN, CALLS.TEXT, CALLS.ONE, CALLS.TWO

#: What benchmarks/pipeline_shapes.py printed for transformers 4.57.6. A: an answer. N: none.
SHAPES = {
    "A": [
        *("keywords", "positional pair", "two lists of one", "dict", "list of one dict"),
        *("X=dict", "data=dict", "list of one sample", "transform"),
        *("max_answer_len", "windows", "unknown argument"),
    ],
    "[A, A]": [
        *("two lists", "many questions, one context", "two dicts", "list of dicts"),
        *("tuple of dicts", "iterator of dicts", "dict of lists", "X=list", "data=list"),
        *("samples", "predict", "top_k", "topk", "batches"),
    ],
    "[A]": ["dict of lists of one", "top_k of one word"],
    "[]": ["empty list"],
    "[[A, A], [A, A]]": ["top_k of a list"],
    "lazy [A, A]": ["generator", "iterable data set"],
    "lazy [A]": ["generator of one"],
    "lazy of 2 [A, A]": ["data set"],
    "lazy [[A, A], [A, A]]": ["top_k of a generator"],
    "N": ["blank context", "no answer"],
    "ValueError": [
        *("no context", "empty context", "empty question", "context of None", "unequal lists"),
        *("one question, many contexts", "a text alone", "top_k=0", "max_answer_len=0"),
    ],
}


@pytest.fixture(scope="module")
def qa(tiny_reader):
    return pipeline("question-answering", tiny_reader)


@pytest.mark.parametrize("form", CALLS.FORMS)
def test_each_form_of_call_returns_the_shape_that_transformers_does(qa, form):
    (expected,) = (shape for shape, forms in SHAPES.items() if form in forms)
    assert CALLS.outcome(form, qa) == expected


def test_results_are_the_readers_answers_in_the_order_asked(qa, tiny_reader):
    pairs = [(WHO, TEXT), (WHEN, "😀 It opened\r\nin 1932."), (WHEN, TEXT)]
    questions, contexts = zip(*pairs, strict=True)
    assert qa(question=questions, context=contexts, top_k=3) == [
        [
            {"score": found.score, "start": found.start, "end": found.end, "answer": found.answer}
            for found in tiny_reader.answer(*pair, top_k=3, min_score=0)
        ]
        for pair in pairs
    ]


def test_inputs_that_transformers_refuses_for_no_reason_are_taken(qa):
    example = SimpleNamespace(question_text=WHO, context_text=TEXT)
    assert qa(example) == qa(qa.create_sample(WHO, TEXT)) == qa(ONE | {"id": 7}) == qa(ONE)


def test_a_generator_is_read_only_as_results_are_taken(qa):
    rows = (row for row in [ONE, TWO])
    assert next(qa(rows)) == qa(ONE)
    assert list(rows) == [TWO]


def test_options_given_at_the_start_are_defaults_that_a_call_overrides(tiny_model):
    qa = pipeline(model=tiny_model, tokenizer="bert-base-cased", device=-1, top_k=3, threads=1)
    assert [len(qa(ONE, **given)) for given in ({"topk": 2}, {"top_k": None}, {})] == [2, 3, 3]
    assert pickle.loads(pickle.dumps(qa))(ONE) == qa(ONE)


def test_only_an_unknown_argument_is_warned_of(qa, caplog):
    qa(**ONE, doc_stride=64, batch_size=8)
    assert not caplog.messages
    qa(**ONE, min_score=0.5)
    assert caplog.messages == ["The pipeline ignores these arguments: min_score."]


def test_max_answer_len_holds_for_one_call(reader):
    qa = pipeline("question-answering", reader)
    assert qa(ONE, max_answer_len=1)["answer"] in ("John", "Bradfield")
    assert qa(ONE)["answer"] == qa(ONE, max_answer_len=10**30)["answer"] == "John Bradfield"


def test_max_answer_len_can_pass_the_models_own(qa, tiny_language_model, tmp_path):
    terse = pipeline(model=write_reader(tmp_path / "m", tiny_language_model, max_answer_words=1))
    assert terse(ONE, top_k=5, max_answer_len=16) == qa(ONE, top_k=5) != terse(ONE, top_k=5)


def test_it_abstains_only_when_asked_to(reader):
    qa, unanswerable = pipeline("question-answering", reader), ("Who is the CEO?", "Boil the rice.")
    assert qa(*unanswerable)["answer"]
    nothing = qa(*unanswerable, handle_impossible_answer=True)
    assert CALLS.shape(nothing) == "N" and nothing["score"] > 0.5
    assert qa(*unanswerable, handle_impossible_answer=True, top_k=2) == [nothing, qa(*unanswerable)]
    assert qa(ONE, handle_impossible_answer=True) == qa(ONE)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"question": WHO}, "^an input lacks the key 'context'"),
        ({"question": " ", "context": TEXT}, "^the question is empty"),
        ([ONE, {"question": WHO, "context": 7}], "^pair 1: the context must be text, not int"),
        ([ONE, {"question": "why " * 600, "context": TEXT}], "^pair 1: the question is longer"),
        (None, "^an input is a dict"),
    ],
)
def test_bad_input_is_named(qa, inputs, message):
    with pytest.raises(InputError, match=message):
        qa(inputs)


def test_a_transformers_model_gets_the_fix(tiny_language_model):
    for model in ("deepset/roberta-base-squad2", tiny_language_model.name, SimpleNamespace()):
        with pytest.raises(ModelError, match="leave out `model` to use the shipped reader"):
            pipeline("question-answering", model=model)


def test_another_task_is_refused():
    with pytest.raises(InputError, match="not 'summarization'"):
        pipeline("summarization")
