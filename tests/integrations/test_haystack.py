import re
from pathlib import Path

import pytest
from haystack import Document, Pipeline
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
from haystack.core.errors import DeserializationError
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack.telemetry import _telemetry

from slqa import ModelError
from slqa.integrations.haystack import SlqaExtractiveReader

WHO = "Who designed the bridge?"
DOCUMENTS = [
    Document(content="Boil the rice. Let it stand for ten minutes."),
    Document(
        content="😀 The bridge opened in 1932.\fThe bridge was designed by John Bradfield.",
        meta={"page_number": 4},
    ),
]


@pytest.fixture(scope="module")
def shipped():
    return SlqaExtractiveReader(top_k=2)


def test_telemetry_is_off():
    assert _telemetry.telemetry is None


def test_a_pipeline_answers_the_same_once_saved_and_loaded(tiny_model):
    store = InMemoryDocumentStore()
    store.write_documents(DOCUMENTS)
    built = Pipeline()
    built.add_component("retriever", InMemoryBM25Retriever(store))
    built.add_component("reader", SlqaExtractiveReader([tiny_model], top_k=3, no_answer=False))
    built.connect("retriever.documents", "reader.documents")
    answers = built.run({"query": WHO})["reader"]["answers"]
    assert len(answers) == 3

    with pytest.raises(DeserializationError, match="allowlist"):
        Pipeline.loads(built.dumps())
    loaded = Pipeline.loads(built.dumps(), allowed_modules=["slqa.integrations.haystack"])
    assert loaded.run({"query": WHO})["reader"]["answers"] == answers


def test_every_setting_is_saved():
    settings = {"top_k": 7, "score_threshold": 0.2, "no_answer": False, "threads": 1}
    saved = SlqaExtractiveReader(Path("mine"), **settings).to_dict()
    assert saved == {
        "type": "slqa.integrations.haystack.SlqaExtractiveReader",
        "init_parameters": {"model": "mine", **settings},
    }
    assert SlqaExtractiveReader.from_dict(saved).to_dict() == saved


def test_an_answer_has_its_document_offsets_and_page(shipped):
    answers = shipped.run(WHO, [Document(), *DOCUMENTS])["answers"]
    best = answers[0]
    assert (best.query, best.data, best.document) == (WHO, "John Bradfield", DOCUMENTS[1])
    assert best.document.content[best.document_offset.start : best.document_offset.end] == best.data
    assert best.context[best.context_offset.start : best.context_offset.end] == best.data
    assert best.meta == {"answer_page_number": 5}
    assert len(answers) == 3 and [answer.data for answer in answers].count(None) == 1


def test_no_answer_comes_first_when_the_reader_would_abstain(shipped):
    nothing, *guesses = shipped.run("Who is the CEO?", DOCUMENTS[:1])["answers"]
    assert (nothing.data, nothing.document) == (None, None)
    assert guesses and all(guess.data for guess in guesses)
    assert shipped.run("Who is the CEO?", DOCUMENTS[:1], no_answer=False)["answers"] == guesses
    assert shipped.run(WHO, []) == {"answers": []}


def test_a_run_overrides_the_settings(tiny_model):
    reader = SlqaExtractiveReader(tiny_model, score_threshold=1, no_answer=False)
    assert reader.run(WHO, DOCUMENTS) == {"answers": []}
    assert len(reader.run(WHO, DOCUMENTS, top_k=2, score_threshold=0)["answers"]) == 2


def test_a_transformers_model_gets_the_fix():
    with pytest.raises(ModelError, match="leave out `model`"):
        SlqaExtractiveReader("deepset/roberta-base-squad2-distilled").warm_up()


def test_the_examples_in_the_docs_run():
    page = (Path(__file__).parents[2] / "docs" / "integrations.md").read_text("utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})
