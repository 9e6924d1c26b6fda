"""The error for a document that cannot be read, which a caller with many files skips."""

from slqa.errors import InputError


class UnreadableError(InputError):
    """The file `name` cannot be read. `reason` begins with a word such as "scanned"."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(name, reason)  # pickle calls the class again with these
        self.name = name
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"
