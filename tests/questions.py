"""Make a data file whose answers tell its rows apart, whatever the model."""

import json


def write_questions(path, count, **extra):
    """Each context is one word, so that word is the only answer there can be."""
    rows = ({"id": n, "context": str(1000 + n), "question": "When?"} | extra for n in range(count))
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return {str(n): str(1000 + n) for n in range(count)}
