"""`rank` and `match`, and the other commands with a matcher."""

import json
import shutil
import subprocess
import sys

import pytest
import pytrec_eval

from slqa import Matcher
from slqa.runtime import folder
from tiny_matchers import ENTAILMENT, write_matcher
from tiny_models import write_language_model

LINES = ["Café \x1b[31mone", "", "two\u2028halves", "[bold]three[/bold]"]
RANKING = "qid,question,candidate,label\n" + "".join(
    f"q{n % 4},Why {'so ' * (n % 4)},It is {n} or so,{int(n in (0, 1, 5, 10))}\n" for n in range(12)
)


@pytest.fixture(scope="module")
def models(tmp_path_factory, tiny_language_model):
    home = tmp_path_factory.mktemp("models").resolve()
    write_matcher(home / "ranker", tiny_language_model)
    write_matcher(home / "entailment", tiny_language_model, ENTAILMENT)
    write_matcher(home / "quora", tiny_language_model, ("different", "duplicate"))
    return home


@pytest.fixture(autouse=True)
def shipped_and_in_an_empty_folder(models, tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "_SHIPPED", models)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lines.txt").write_bytes("\r\n".join(LINES).encode("utf-16"))
    (tmp_path / "ranking.csv").write_text(RANKING)


def test_rank_counts_blank_lines_and_does_not_rank_them(slqa):
    printed = json.loads(slqa("rank", "Which?", "lines.txt", "--json").out)
    expected = Matcher.load().rank("Which?", LINES)[:3]
    assert printed == [
        {"index": row.index, "score": pytest.approx(row.score), "text": row.text}
        for row in expected
    ]
    piped = slqa("rank", "Which?", "-", "--json", "--top-k", 2, input="\n".join(LINES))
    assert json.loads(piped.out) == printed[:2]
    shown = slqa("rank", "Which?", "lines.txt").out
    assert len(shown.splitlines()) == 3 and "\x1b" not in shown and LINES[3] in shown
    assert slqa("rank", "Which?", "-", "--json", input="\n") == (0, "[]\n", "")


def test_match(slqa):
    (expected,) = Matcher.load("entailment").predict([("A man eats.", "")])
    printed = json.loads(slqa("match", "A man eats.", "", "--json").out)
    assert printed == {"label": expected.label, "scores": expected.scores}
    assert slqa("match", "A man eats.", "").out.split()[1] == expected.label


def test_a_rankers_run_scores_the_same_here_and_in_trec_eval(slqa, tmp_path):
    assert slqa("predict", "ranking.csv", "-o", "run.txt") == (0, "", "")
    from_model = slqa("evaluate", "ranking.csv", "--json")
    from_file = slqa("evaluate", "ranking.csv", "--predictions", "run.txt", "--json")
    assert from_file == from_model and "no relevant candidate, left out: 1" in from_file.err
    judgements = {}
    for number, row in enumerate(RANKING.splitlines()[1:], 1):
        judgements.setdefault(row[:2], {})[f"row-{number}"] = int(row[-1])
    run = pytrec_eval.parse_run((tmp_path / "run.txt").read_text().splitlines())
    scores = pytrec_eval.RelevanceEvaluator(judgements, {"map"}).evaluate(run)
    expected = sum(query["map"] for query in scores.values()) / 3
    assert json.loads(from_model.out)["map"] == pytest.approx(expected)


@pytest.mark.parametrize(("model", "written"), [("entailment", ENTAILMENT), ("quora", (0, 1))])
def test_a_classifiers_accuracy(slqa, tmp_path, model, written):
    matcher, pairs = Matcher.load(model), [(f"Ana has {n}", "She has some") for n in range(3)]
    said = [matcher.labels.index(match.label) for match in matcher.predict(pairs)]
    labels = [written[said[0]], written[said[1]], written[said[2] - 1], written[1], "-"]
    pairs += [("too long " * 600, "a"), ("no", "label")]
    rows = [
        {"sentence1": a, "sentence2": b, "label": c}
        for (a, b), c in zip(pairs, labels, strict=True)
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    named = ["--model", model] if model == "quora" else []
    made = slqa("predict", "rows.jsonl", "-o", "made.json", *named)
    assert made.code == 0 and "could not be matched: 1 ('row-4'" in made.err
    for source in (named, ["--predictions", "made.json"]):
        scores = json.loads(slqa("evaluate", "rows.jsonl", "--json", *source).out)
        assert scores == {"accuracy": 50, "total": 4, "missing": 1}


def test_a_candidate_with_no_label_is_not_relevant_either_way(slqa, tmp_path):
    expected = slqa("evaluate", "ranking.csv", "--json").out
    (tmp_path / "ranking.csv").write_text(RANKING.replace(",0\n", ",\n"))
    slqa("predict", "ranking.csv", "-o", "run.txt")
    for source in ([], ["--predictions", "run.txt"]):
        assert slqa("evaluate", "ranking.csv", "--json", *source).out == expected
    (tmp_path / "qrels").write_text("q0 0 D1 1\n")
    assert "judges none" in slqa("evaluate", "qrels", "--predictions", "run.txt").err


@pytest.mark.parametrize(
    ("said", "accuracy"),
    [
        ("duplicate other duplicate duplicate", 100),
        ("different different different different", 25),
        ("same different same same", None),
        ("cat dog cat cat", None),
    ],
)
def test_predicted_labels_are_matched_or_refused(slqa, tmp_path, said, accuracy):
    rows = "".join(f"{n},a,b,{label}\n" for n, label in enumerate("1011"))
    (tmp_path / "rows.csv").write_text(f"id,text1,text2,label\n{rows}")
    (tmp_path / "said.json").write_text(json.dumps(dict(enumerate(said.split()))))
    _, out, err = slqa("evaluate", "rows.csv", "--predictions", "said.json", "--json")
    assert json.loads(out)["accuracy"] == accuracy if accuracy else "use the same names" in err


def test_the_columns_choose_the_model(slqa, tmp_path):
    (tmp_path / "nli.csv").write_text("premise,hypothesis,label\na,b,0\nc,d,2\n")
    (tmp_path / "other.csv").write_text("question1,question2,label\na,b,0\nc,d,1\n")
    assert "accuracy" in slqa("evaluate", "nli.csv").out
    assert "add --model" in slqa("evaluate", "other.csv").err
    assert "every candidate is relevant" in slqa("evaluate", "other.csv", "--model", "ranker").err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("rank Why absent.txt", "absent.txt"),
        ("rank Why long.txt", "long.txt: line 2 is longer than the limit"),
        ("rank Why lines.txt --model READER", "is a reader"),
        ("match a b --model absent", "neither a folder nor a shipped model"),
        ("ask Why --context Because --model ranker", "is a matcher"),
        ("evaluate ranking.csv --model READER", "holds sentence pairs"),
        ("evaluate ranking.csv --model ranker --model quora", "takes one --model"),
        ("evaluate ranking.csv --min-score 0.5", "no --min-score"),
        ("evaluate lines.txt --model ranker", "holds no pairs"),
        ("predict ranking.csv -o ranking.csv", "one of the inputs"),
    ],
)
def test_bad_input_is_one_line(slqa, tiny_model, tmp_path, command, message):
    (tmp_path / "long.txt").write_text("short\n" + "long " * 1001)
    code, out, err = slqa(*(tiny_model if word == "READER" else word for word in command.split()))
    assert (code, out, err.count("\n")) == (2, "", 1) and message in err


def test_a_download_serves_a_matcher(slqa, tiny_model, tmp_path, monkeypatch):
    shipped = tmp_path.resolve() / "shipped"
    shutil.copytree(tiny_model, shipped / "reader")
    write_matcher(shipped / "ranker", write_language_model(tmp_path / "hub" / "other"))
    monkeypatch.setattr(folder, "_SHIPPED", shipped)
    command = "rank", "Which?", "lines.txt"
    expected = slqa(*command)
    assert slqa("download", "one", "--model", "ranker").code == slqa("download", "all").code == 0
    shutil.rmtree(tmp_path / "hub")
    monkeypatch.setenv("SLQA_CACHE", str(tmp_path / "first"))
    assert slqa(*command).code == 2
    assert slqa(*command, "--model", "one") == expected
    monkeypatch.setenv("SLQA_CACHE", str(tmp_path / "second"))
    monkeypatch.setenv("SLQA_PRETRAINED", "all")
    assert slqa(*command) == expected


def test_matching_imports_no_heavy_package(models):
    Matcher.load(models / "ranker")
    arguments = ["match", "a", "b", "--model", str(models / "ranker")]
    script = f"import sys; from slqa.cli.main import main; main({arguments}); print(*sys.modules)"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    imported = set(result.stdout.split())
    assert "relevant" in imported and not imported & {"torch", "onnx", "huggingface_hub"}
