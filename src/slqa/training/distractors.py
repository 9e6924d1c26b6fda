"""Make sentences that look as if they answer a question, but are about something else."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence

from slqa.datasets.example import Example
from slqa.text.terms import is_content

_ASKING = re.compile(
    r"\b(?:how (?:many|much|long|old|far)|(?:what|which) (?:year|century|month|day|percent\w*)"
    r"|what|which|whose|whom?|when|where|why|how)\b",
    re.IGNORECASE,
)
_HELPING = re.compile(r"\b(is|are|was|were|did|does|do|has|have|had|can|could|will|would)\b")
_LEADING_IN = {"when": "in", "where": "in", "why": "because of", "how": "by", "how long": "for"}
_NAME = re.compile(r"(?<=\s)[A-Z][\w-]+(?: [A-Z][\w-]+)*")
_NUMBER = re.compile(r"\b\d{1,4}\b")
_WORD = re.compile(r"\b[a-z]{4,}\b")
_ALSO_A_WORD = 0.3
_REWORDED = 0.65  # the rest copy the sentence that holds the answer


class Distractors:
    """Every name, word and false answer comes from `examples`."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._answers: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._names: dict[int, list[str]] = defaultdict(list)
        self._words: dict[str, list[str]] = defaultdict(list)
        for example in examples:
            if example.answers:
                self._answers[_kind(example)].append(example.answers[0])
            for name in _NAME.findall(example.question):
                self._names[name.count(" ")].append(name)
            for word in filter(is_content, _WORD.findall(example.question)):
                self._words[word[-2:]].append(word)  # a like ending is often a like part of speech

    def make(self, example: Example, sentence: str, chance: random.Random) -> str | None:
        """`sentence` holds the answer. The result has another subject and another answer."""
        if not example.answers:
            return None
        answer, false = example.answers[0], chance.choice(self._answers[_kind(example)])
        swaps = self._swaps(example, chance)
        if not swaps or false.lower() in example.context.lower() or answer.lower() in false.lower():
            return None
        shared = {old: new for old, new in swaps.items() if old in sentence and old not in answer}
        if shared and answer in sentence and chance.random() > _REWORDED:
            return _swap(sentence, shared | {answer: false})
        return as_statement(_swap(example.question, swaps), false)

    def _swaps(self, example: Example, chance: random.Random) -> dict[str, str]:
        """Change what the question is about: its names and numbers, or else a word or two."""
        question = _ASKING.sub("", example.question)
        swaps = {
            name: chance.choice(self._names.get(name.count(" ")) or [name])
            for name in _NAME.findall(question)
        }
        swaps |= {n: str(int(n) + chance.randint(1, 9)) for n in _NUMBER.findall(question)}
        words = [word for word in _WORD.findall(question) if is_content(word)]
        count = int(chance.random() < _ALSO_A_WORD) if swaps else chance.randint(1, 2)
        for word in chance.sample(words, min(len(words), count)):
            swaps[word] = chance.choice(self._words[word[-2:]])
        return {old: new for old, new in swaps.items() if new.lower() not in question.lower()}


def as_statement(question: str, answer: str) -> str | None:
    """Put `answer` in the place of what is asked. Verbs keep their form, so grammar suffers."""
    asking = _ASKING.search(question)
    if not asking:
        return None
    before, after = question[: asking.start()].strip(), question[asking.end() :].strip(" ?")
    phrase, helping = asking[0].lower(), _HELPING.search(after)
    if len(before.split()) > 1 or not helping or len(after[: helping.start()].split()) > 3:
        parts = [before, answer, after]
    else:
        noun, rest = after[: helping.start()], after[helping.end() :]
        noun = noun if phrase in ("how many", "how much") else ""
        leading_in = before.lower() or _LEADING_IN.get(phrase, "in" if "year" in phrase else "")
        if helping[0] in ("did", "does", "do"):
            parts = [rest, leading_in, answer, noun]
        elif leading_in or (rest.strip().startswith("the ") and not noun):
            subject, _, verb = rest.rpartition(" ")
            ordered = [subject, helping[0], verb] if verb.endswith("ed") else [rest, helping[0]]
            parts = [*ordered, leading_in, answer, noun]
        else:
            parts = [answer, noun, helping[0], rest]
    statement = " ".join(" ".join(parts).split())
    return f"{statement[:1].upper()}{statement[1:].rstrip('.')}."


def _kind(example: Example) -> tuple[str, str]:
    """A false answer is as likely as the true one if it answers a like question in a like shape."""
    asking, answer = _ASKING.search(example.question), (example.answers or [""])[0]
    shape = "0" if any(map(str.isdigit, answer)) else "A" if answer[:1].isupper() else "a"
    return asking[0].lower() if asking else "", shape


def _swap(text: str, swaps: dict[str, str]) -> str:
    olds = "|".join(map(re.escape, sorted(swaps, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{olds})(?!\w)", lambda old: swaps[old[0]], text)
