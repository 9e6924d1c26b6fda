"""`slqa train` from a file of pairs to a matcher, on tasks that a tiny model can learn."""

import json
import math
import re
from itertools import product

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from slqa import Matcher
from slqa.runtime.language_model import LanguageModel
from slqa.training import loop
from slqa.training.matching.corpus import PairCorpus
from slqa.training.matching.lessons import read_syllabus
from slqa.training.matching.losses import hinge_loss, listwise_loss, pointwise_loss
from slqa.training.matching.recipe import load_matcher_recipe
from slqa.training.matching.sampling import PairSampler
from slqa.training.matching.task import PairTask
from slqa.training.processes import Processes
from tiny_matchers import random_matcher

NAMES = ["Ana", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"]
MOVES = {"where": "moved to Oslo", "when": "left in 1990", "why": "was so bored"}


@pytest.fixture(scope="module")
def recipe(tmp_path_factory, tiny_language_model):
    folder = tmp_path_factory.mktemp("pairs")
    rows = [
        f"{asked} did {name} go,{name} {MOVES[told]},{int(asked == told)}\n"
        for name, asked, told in product(NAMES, MOVES, MOVES)
    ]
    (folder / "rows.csv").write_text("".join(["question,candidate,label\n", *rows]))
    (folder / "tiny.toml").write_text(f"""
        kind = "matcher"
        task = "rank"
        language_model = {{name = {json.dumps(tiny_language_model.name)}, layers = [1, 2]}}
        network = {{projection = 12, hidden = 8, characters = 4, perspectives = 4, aggregation = 8}}
        data = {{train = {json.dumps(str(folder / "rows.csv"))}, held_out = 0.2}}
        training = {{epochs = 1, batch_size = 7, learning_rate = 0.02, validations = 2}}
    """)
    return folder / "tiny.toml"


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    monkeypatch.setattr(loop, "plot_curve", lambda history, path: None)


def train(slqa, recipe, out, *settings):
    return slqa("train", recipe, "--out", out, *(f"--set={setting}" for setting in settings))


def evaluate(slqa, recipe, model):
    rows = recipe.with_name("rows.csv")
    return json.loads(slqa("evaluate", rows, "--model", model, "--json").out)


@pytest.mark.parametrize("model", ["bimpm", "iarnn-context"])
def test_a_ranker_learns(slqa, recipe, tmp_path, model):
    settings = f"network.model={model}", "training.epochs=20", "training.margin=0.5"
    settings += ("network.carried=8",) * (model == "bimpm")  # no word here is in both texts
    assert "MAP on 15 validation pairs: 1.000" in train(slqa, recipe, tmp_path, *settings).out
    assert evaluate(slqa, recipe, tmp_path)["map"] > 0.95
    best, worst = Matcher.load(tmp_path).rank(
        "when did Bo go", ["Bo was so bored", "Bo left in 1990"]
    )
    assert best.index == 1 and best.score > 0.5 > worst.score


def test_a_classifier_learns_and_can_be_fine_tuned(slqa, recipe, tmp_path):
    settings = "task=classify", 'labels=["different", "duplicate"]', "training.balance_labels=true"
    first = tmp_path / "first"
    train(slqa, recipe, first, *settings, "training.epochs=20", "training.batch_size=19")
    assert evaluate(slqa, recipe, first)["accuracy"] > 90

    def fine_tune(out, labels):
        rows = recipe.with_name("rows.csv").read_text()
        (tmp_path / "new.csv").write_text(
            re.sub(r"[01]\n", lambda n: f"{labels[int(n[0])]}\n", rows)
        )
        more = f"start_from={first}", f"data.train={tmp_path / 'new.csv'}", "training.epochs=0.1"
        return train(slqa, "fine-tune-matcher", tmp_path / out, *more).out

    assert (
        float(re.search(r"([\d.]+) before", fine_tune("same", ["Different", "Duplicate"]))[1]) > 80
    )
    assert "before" in fine_tune("numbered", "01")
    assert "before" not in fine_tune("other", ["red", "blue"])
    assert Matcher.load(tmp_path / "other").labels == ("blue", "red")
    old, new = (load_file(tmp_path / name / "weights.safetensors") for name in ("first", "other"))
    np.testing.assert_allclose(new["decide.weight"], old["decide.weight"], atol=0.01)
    assert not np.allclose(new["output.weight"], old["output.weight"], atol=0.01)


def test_a_query_is_held_out_whole_though_its_candidates_have_their_own_titles(recipe, tmp_path):
    rows = "".join(f"q{n // 5},title {n},text {n},{int(n % 5 == 0)}\n" for n in range(100))
    (tmp_path / "rows.csv").write_text(f"query,title,candidate,label\n{rows}")
    settings = load_matcher_recipe(str(recipe), [f"data.train={tmp_path / 'rows.csv'}"])
    syllabus = read_syllabus(settings)
    assert [list(map(len, part)) for part in (syllabus.training, syllabus.validation)] == [
        [5] * 16,
        [5] * 4,
    ]


def test_a_killed_run_resumes_and_keeps_the_checkpoint_that_dev_chose(
    slqa, recipe, tmp_path, monkeypatch
):
    seen, script = [], []

    def validate(task, processes):
        if (figure := script.pop(0)) is None:
            raise KeyboardInterrupt
        seen.append(task.network.output.weight.detach().numpy().copy())
        return {"map": figure}

    monkeypatch.setattr(PairTask, "validate", validate)
    script += [0.1, 0.9, 0.5, 0.1, None, 0.9, None, 0.5]
    codes = [train(slqa, recipe, tmp_path / out, "training.validations=3").code for out in "abbb"]
    assert codes == [0, 130, 130, 0]
    whole, resumed = (tmp_path / out / "weights.safetensors" for out in "ab")
    assert whole.read_bytes() == resumed.read_bytes()
    assert [np.array_equal(load_file(whole)["output.weight"], w) for w in seen[:3]] == [0, 1, 0]
    assert (
        "different training.seed"
        in train(slqa, recipe, tmp_path / "a", "training.validations=3", "training.seed=1").err
    )


def corpus_for(recipe, *settings):
    recipe = load_matcher_recipe(str(recipe), settings)
    lessons = read_syllabus(recipe).training
    return recipe, PairCorpus(lessons, LanguageModel(recipe.language_model, 1), recipe.network, 99)


@pytest.mark.parametrize(
    ("task", "variant"),
    [("rank", {}), ("classify", {}), ("rank", {"model": "iarnn-word", "occam": True})],
)
def test_the_processes_losses_add_up_to_that_of_one(recipe, task, variant):
    recipe, corpus = corpus_for(recipe, f"task={task}", "training.batch_size=3")
    network = random_matcher(1 if task == "rank" else 2, **variant)
    loss = PairTask(network, recipe, corpus, corpus).loss
    for count in (2, 4):  # of four, one is idle
        parts = sum(loss(0, Processes(rank, count)) for rank in range(count))
        torch.testing.assert_close(parts, loss(0, Processes()))


@pytest.mark.parametrize("task", ["rank", "classify"])
def test_an_epoch_has_each_pair_once(recipe, task):
    recipe, corpus = corpus_for(recipe, f"task={task}")
    sampler = PairSampler(corpus, recipe.training, task == "rank")
    pairs = [
        pair for step in range(sampler.steps) for lesson in sampler.lessons(step) for pair in lesson
    ]
    assert sorted(pairs) == list(range(len(corpus.labels))) != pairs


def test_a_thinned_query_keeps_a_right_candidate_and_a_wrong_one(recipe):
    recipe, corpus = corpus_for(recipe, "training.most_candidates=1")
    lessons = PairSampler(corpus, recipe.training, True).lessons(0)
    assert [corpus.labels[lesson].tolist() for lesson in lessons] == [[1, 0]] * 7


def test_no_held_out_query_is_trained_on(recipe):
    syllabus = read_syllabus(load_matcher_recipe(str(recipe), ["task=classify"]))
    training, held = (
        {s[0].first for s in part} for part in (syllabus.training, syllabus.validation)
    )
    assert (len(training), len(held), len(training | held)) == (19, 5, 24)


def test_the_losses_are_their_equations():
    scores = torch.tensor([[0.5, 0.6, -0.2, 0.45, 9.0]])
    right, wrong = torch.tensor([[[1, 0, 0, 1, 0]], [[0, 1, 1, 0, 0]]]).bool()
    triples = [max(0, 0.1 - good + bad) for good in (0.5, 0.45) for bad in (0.6, -0.2)]
    assert float(hinge_loss(scores, right, wrong, 0.1)) == pytest.approx(np.mean(triples))
    chances = [1 / (1 + math.exp(-logit)) for logit in (0.5, -0.6, 0.2, 0.45)]
    assert float(pointwise_loss(scores, right, wrong)) == pytest.approx(-np.log(chances).mean())
    share = np.exp([0.5, 0.45]).sum() / np.exp([0.5, 0.6, -0.2, 0.45]).sum()
    assert float(listwise_loss(scores, right, wrong)) == pytest.approx(-math.log(share))


@pytest.mark.parametrize("name", ["ranker", "entailment", "quora", "wikiqa", "trecqa"])
def test_a_packaged_recipe_says_where_its_data_is(slqa, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, _, err = train(slqa, name, "out")
    assert (code, err.count("\n")) == (2, 1) and "--set data.train=FILE" in err and "https" in err


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["kind=poet"], "kind is"),
        (["network.occam=true"], "occam goes only with"),
        (["network.strategies=[]"], "network.strategies"),
        (["task=classify", "network.model=gru"], "gru only ranks"),
        (["task=classify", 'labels=["a", "A"]'], "different names"),
        (["task=classify", 'labels=["5", "6"]'], "rows.csv: the label '1' is not one of"),
    ],
)
def test_a_recipe_that_cannot_be_used_gets_one_line(slqa, recipe, tmp_path, settings, message):
    code, _, err = train(slqa, recipe, tmp_path, *settings)
    assert (code, err.count("\n")) == (2, 1) and message in err
