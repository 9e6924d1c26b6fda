import json
import re

import numpy as np
import pytest
import torch

from slqa.datasets.example import Example
from slqa.reading.engine import Engine, Member
from slqa.runtime.description import ReadingSettings
from slqa.runtime.language_model import LanguageModel
from slqa.runtime.network import Network
from slqa.training.courses import read_course
from slqa.training.distant_task import read_case, run_cases
from slqa.training.processes import Processes
from slqa.training.recipe import DataSettings, Recipe, TrainingSettings
from tiny_models import NETWORK, random_network
from trivia_files import record, write_triviaqa

TOWNS = ["Oslo", "St. Malo", "Lima", "Kyiv", "Bern"]


def write_towns(folder, **header):
    """Each answer is on the second of two pages. The last two questions are of no use."""
    records, evidence = [], {"wikipedia/Rain.txt": "It rained.", "wikipedia/Empty.txt": ""}
    for n in range(40):
        town = TOWNS[n % 5]
        evidence[f"wikipedia/{n}.txt"] = f"{'So ' * (n % 3)}Bo moved to {town} in {1900 + n}."
        aliases = [town.lower().replace(".", ""), "elsewhere"]
        records.append(record(f"q{n}", "Where did Bo move?", aliases, ["Rain.txt", f"{n}.txt"]))
    records += [record("a", "", ["bo"], ["0.txt"]), record("b", "Who?", ["bo"], ["Empty.txt"])]
    return write_triviaqa(folder, records, evidence, **header)


def test_training_sees_the_logits_that_answering_does(tiny_language_model):
    recipe = Recipe(language_model=tiny_language_model, reading=ReadingSettings(window_pieces=32))
    model, network = LanguageModel(tiny_language_model, 1), random_network()
    weights = {name: weight.numpy() for name, weight in network.state_dict().items()}
    member = Member(model, Network(NETWORK, lambda: weights, "distant", 1))
    engine = Engine([member], recipe.reading, 1)
    texts = ["Bo left.", "\n\n".join(f"Bo moved to {town} that year." for town in TOWNS)]
    unlabelled = {"id": "", "answers": None, "spans": (), "document": ""}
    examples = [Example(question="Where?", context=text, **unlabelled) for text in texts]
    cases = [read_case(example, model, recipe) for example in examples]
    assert len(cases[1].windows) > 2
    logits = run_cases(network, cases, torch.device("cpu")).detach().numpy()
    for text, row in zip(texts, logits, strict=True):
        expected = engine.read(engine.question("Where?"), engine.encode(text)).logits[0]
        np.testing.assert_allclose(row[:, : expected.shape[1]], expected, atol=1e-3)
        assert (row[:, expected.shape[1] :] < -1e30).all()


def test_the_shares_of_a_step_add_up_and_pages_are_held_out_together(tmp_path, tiny_language_model):
    recipe = Recipe(
        language_model=tiny_language_model,
        data=DataSettings(train=str(write_towns(tmp_path, Domain="Web")), held_out=0.2),
        training=TrainingSettings(batch_questions=7, focal_weight=1, reinforce_weight=5),
    )
    course = read_course(recipe)
    trained, held = ({q.question_id for q in part} for part in (course.training, course.held_out))
    assert len(held) == 8 and not trained & held
    task = course.task(LanguageModel(tiny_language_model, 1), None, lambda _: random_network())
    whole = task.loss(1, Processes())
    shared = task.loss(1, Processes(0, 2)) + task.loss(1, Processes(1, 2))
    weights = list(task.network.parameters())
    one, two = (torch.autograd.grad(loss, weights) for loss in (whole, shared))
    assert sum(gradient.abs().sum() for gradient in one) > 1
    torch.testing.assert_close(two, one, atol=1e-4, rtol=1e-4)


def test_a_new_reader_learns_from_aliases_alone(slqa, tmp_path, tiny_language_model):
    data, recipe = write_towns(tmp_path), tmp_path / "recipe.toml"
    recipe.write_text(f"""
        language_model = {{name = {json.dumps(tiny_language_model.name)}, layers = [1, 2]}}
        network = {{projection = 16, hidden = 12}}
        data = {{train = {json.dumps(str(data))}, held_out = 0.2}}
        training = {{epochs = 8, batch_questions = 9, learning_rate = 0.02, validations = 1}}
    """)
    result = slqa("train", recipe, "--out", tmp_path / "model")
    assert "question a: the question is empty" in result.err
    assert float(re.search(r"held-out questions: ([\d.]+\d)", result.out)[1]) > 90
    scores = json.loads(slqa("evaluate", data, "--model", tmp_path / "model", "--json").out)
    assert scores["exact_match"] == pytest.approx(100 * 40 / 42)


def test_the_recipe_trains_on_the_sample(slqa, data, tiny_model, tmp_path):
    settings = f"start_from={tiny_model}", f"data.train={data}/triviaqa/qa/wikipedia-train.json"
    settings += "training.epochs=1", "reading.window_pieces=128"
    result = slqa("train", "triviaqa", "--out", tmp_path, *(f"--set={s}" for s in settings))
    assert "Training on 3 questions, with 1 held out" in result.err and "before" in result.out
    dev = slqa("evaluate", data / "triviaqa/qa/wikipedia-dev.json", "--model", tmp_path, "--json")
    assert json.loads(dev.out)["total"] == 2
