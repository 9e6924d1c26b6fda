"""Other people's clients, unchanged, against the running server."""

import cohere
import huggingface_hub
import pytest
from huggingface_hub.errors import BadRequestError, HfHubHTTPError

from slqa import Matcher, pipeline
from slqa.server.guard import Access

QUESTION = "When did the bridge open?"
TEXT = "The bridge opened in 1932. It was designed by John Bradfield."
DOCUMENTS = ["Boil the rice.", TEXT, "", "It rained all day."]


@pytest.fixture(autouse=True)
def clients_keep_to_this_machine(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def hugging_face(client, key="unused"):
    return huggingface_hub.InferenceClient(str(client.base_url), token=key)


def cohere_of(client, key="unused"):
    return cohere.ClientV2(key, base_url=str(client.base_url))


def test_hugging_face_gets_one_answer_or_a_list(client, eager_reader):
    local, remote = pipeline(model=eager_reader), hugging_face(client)
    assert dict(remote.question_answering(QUESTION, TEXT)) == local(question=QUESTION, context=TEXT)
    options = {"top_k": 3, "max_answer_len": 1, "doc_stride": 64, "align_to_words": True}
    several = remote.question_answering(QUESTION, TEXT, **options)
    assert [*map(dict, several)] == local(question=QUESTION, context=TEXT, **options)
    assert [len(found.answer.split()) for found in several] == [1, 1, 1]


def test_hugging_face_abstains_only_when_told_that_it_may(serve, silent_reader):
    remote = hugging_face(serve(silent_reader))
    assert remote.question_answering(QUESTION, TEXT).answer
    assert remote.question_answering(QUESTION, TEXT, handle_impossible_answer=True).answer == ""


def test_a_list_of_inputs_gets_a_list(client, eager_reader):
    inputs = [{"question": QUESTION, "context": text} for text in (TEXT, "Boil the rice.")]
    assert client.post("/", json={"inputs": inputs}).json() == pipeline(model=eager_reader)(inputs)


def test_cohere_gets_the_matchers_ranking(client, ranker):
    reply = cohere_of(client).rerank(
        model="rerank-v3.5", query=QUESTION, documents=DOCUMENTS, top_n=3
    )
    expected = Matcher.load(ranker).rank(QUESTION, DOCUMENTS, 3)
    assert [row.index for row in reply.results] == [row.index for row in expected]
    assert [row.relevance_score for row in reply.results] == pytest.approx(
        [row.score for row in expected]
    )
    assert reply.id and not reply.meta.warnings


@pytest.mark.parametrize(("options", "kept"), [({}, 1000), ({"max_tokens_per_doc": 4}, 4)])
def test_a_long_document_is_cut_with_a_warning(client, options, kept):
    documents = ["go " * kept + "and then more", ("go " * kept).strip()]
    reply = cohere_of(client).rerank(model="any", query=QUESTION, documents=documents, **options)
    assert len({row.relevance_score for row in reply.results}) == 1
    assert reply.meta.warnings[0].startswith(f"1 of the documents ran past {kept:,} words")


def test_a_document_is_cut_by_the_words_that_the_matcher_reads(client):
    documents = ["Oslo -LRB- Norway -RRB- is cold", "Oslo -LRB- Norway -RRB-", "Oslo (Norway)"]
    reply = cohere_of(client).rerank(
        model="any", query=QUESTION, documents=documents, max_tokens_per_doc=4
    )
    scores = [row.relevance_score for row in reply.results]
    assert scores == pytest.approx([scores[0]] * 3, abs=1e-6)
    assert reply.meta.warnings[0].startswith("1 of the documents")


def test_each_client_shows_the_cause_of_a_refusal(client):
    with pytest.raises(BadRequestError, match="the question is empty"):
        hugging_face(client).question_answering("\u200b", TEXT)
    with pytest.raises(cohere.BadRequestError) as refused:
        cohere_of(client).rerank(model="any", query=" ", documents=DOCUMENTS)
    assert refused.value.body == {"message": "the query is empty"}


def test_each_client_sends_its_key(serve, eager_reader, ranker):
    client = serve(eager_reader, Access(key="sesame"), ranker=ranker)
    assert hugging_face(client, "sesame").question_answering(QUESTION, TEXT).answer
    assert cohere_of(client, "sesame").rerank(model="m", query=QUESTION, documents=[TEXT]).results
    with pytest.raises(HfHubHTTPError, match="API key"):
        hugging_face(client).question_answering(QUESTION, TEXT)
    with pytest.raises(cohere.UnauthorizedError):
        cohere_of(client).rerank(model="m", query=QUESTION, documents=[TEXT])


def test_a_ranker_that_cannot_be_loaded_spoils_only_its_route(serve, eager_reader, tmp_path):
    client = serve(eager_reader, ranker=str(tmp_path / "private"))
    reply = client.post("/v2/rerank", json={"query": QUESTION, "documents": DOCUMENTS})
    assert reply.status_code == 503 and "private" not in reply.text
    assert client.post("/ask", json={"question": QUESTION, "context": TEXT}).is_success
