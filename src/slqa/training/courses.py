"""A recipe's data, split for training and validation, and the task that teaches it."""

from collections.abc import Callable, Iterable
from pathlib import Path

from slqa.arrays import Floats
from slqa.datasets.evidence import Evidence
from slqa.datasets.example import Example
from slqa.datasets.files import read_examples
from slqa.datasets.triviaqa import TriviaQuestion, is_triviaqa, read_questions
from slqa.errors import InputError
from slqa.networks.slqa import SLQA
from slqa.reading.prepared import prepare_question
from slqa.runtime.cache import digest
from slqa.runtime.cores import usable_cores
from slqa.runtime.language_model import LanguageModel
from slqa.training.batches import Collator
from slqa.training.corpus import (
    Corpus,
    build_corpus,
    draw,
    held_out_keys,
    hold_out,
    report_unusable,
    sample,
)
from slqa.training.distant_task import Case, DistantTask, read_case
from slqa.training.reading_task import ReadingTask
from slqa.training.recipe import Recipe
from slqa.training.recipe_files import training_file
from slqa.training.states import States
from slqa.training.variation import vary

#: Makes the network. It reads the sample of states only if it has to standardise them.
MakeNetwork = Callable[[Iterable[States | Floats]], SLQA]

_SAMPLED_WINDOWS = 200
_SAMPLED_QUESTIONS = 30  # of TriviaQA, which have about as many windows


class SpanCourse:
    """Rows that each have a context, and a span of it or no answer."""

    def __init__(self, path: Path, recipe: Recipe) -> None:
        examples = [example for example in read_examples(path) if example.answers is not None]
        if not any(example.spans for example in examples):
            raise InputError(f"{path} has no row whose answer is in its context")
        contexts = dict.fromkeys(example.context for example in examples)
        self.key = digest(*contexts, *(f"{e.question} {e.spans}" for e in examples))
        training, self.held_out = hold_out(examples, recipe.data.held_out)
        self.training = sample(training, recipe.data.most_questions)
        self._recipe = recipe

    def examples(self, most: int) -> list[Example]:
        """Training rows, each with a context of its own."""
        by_context = {example.context: example for example in self.training}
        return [by_context[context] for context in sorted(by_context, key=draw)[:most]]

    def validation(self) -> list[Example]:
        return sample(self.held_out, self._recipe.data.validation_questions)

    def task(self, model: LanguageModel, valid: Corpus, network: MakeNetwork) -> ReadingTask:
        recipe, data = self._recipe, self._recipe.data
        shares = data.titled_passages, data.distracted_passages, data.planted_answers
        varied = vary(self.training, *shares)
        corpus = build_corpus(varied, model, recipe.reading, data.casual_questions)
        train, validate = (Collator(c, model, usable_cores()) for c in (corpus, valid))
        spaced_out = train.window_states[:: len(train.window_states) // _SAMPLED_WINDOWS + 1]
        return ReadingTask(network(spaced_out), recipe, train, validate)


class TriviaCourse:
    """TriviaQA. A question is held out with all its pages."""

    def __init__(self, path: Path, recipe: Recipe) -> None:
        questions = [question for question in read_questions(path) if question.answers]
        ids = {question.question_id for question in questions}
        if len(ids) < 2:
            raise InputError(f"{path} has fewer than two questions with answers; name a train file")
        self._recipe, self._evidence = recipe, Evidence(path)
        self._evidence.check(questions)
        self.key = digest(*(f"{q.id} {q.question} {q.answers} {q.pages}" for q in questions))
        held = held_out_keys(ids, recipe.data.held_out)
        questions.sort(key=lambda question: draw(question.id))
        self.held_out = [question for question in questions if question.question_id in held]
        training = [question for question in questions if question.question_id not in held]
        self.training = training[: recipe.data.most_questions]
        self._validation = self.held_out[: recipe.data.validation_questions]

    def examples(self, most: int) -> list[Example]:
        return [self._evidence.example(question) for question in self.training[:most]]

    def validation(self) -> list[Example]:
        return [self._evidence.example(question) for question in self._validation]

    def task(self, model: LanguageModel, _: Corpus, network: MakeNetwork) -> DistantTask:
        def read(question: TriviaQuestion) -> Case:
            return read_case(self._evidence.example(question), model, self._recipe)

        train, valid = (_askable(some, model) for some in (self.training, self._validation))
        cases = map(read, train[:_SAMPLED_QUESTIONS])
        states = (states for case in cases for _, states in case.inputs)
        return DistantTask(network(states), self._recipe, read, train, valid)


def read_course(recipe: Recipe) -> SpanCourse | TriviaCourse:
    path = training_file(recipe.data.train, recipe.data.source)
    return (TriviaCourse if is_triviaqa(path) else SpanCourse)(path, recipe)


def _askable(questions: list[TriviaQuestion], model: LanguageModel) -> list[TriviaQuestion]:
    """Leave out now what would stop the run at its step."""
    kept, unusable = [], []
    for question in questions:
        try:
            prepare_question(question.question, model)
            kept.append(question)
        except InputError as error:
            unusable.append(f"question {question.id}: {error}")
    report_unusable(unusable, len(kept))
    return kept
