"""A score for "no answer", for interfaces that rank it among the answers."""

from collections.abc import Sequence

from slqa.reading.answer import Answer


def no_answer_score(answers: Sequence[Answer], threshold: float) -> float:
    """Falls from 1 to 0 as the best answer's score rises, and meets that score at `threshold`.

    So "no answer" ranks first just when a reader with that threshold would abstain.
    """
    if not answers:
        return 1.0
    best = answers[0].score
    if best < threshold:
        return 1 - (1 - threshold) * best / threshold
    return threshold * (1 - best) / (1 - threshold) if best > threshold else threshold
