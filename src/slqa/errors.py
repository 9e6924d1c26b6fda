"""The errors that slqa raises on purpose. Each message is one line: what is wrong, what to do."""


class SlqaError(Exception):
    """The base of every error that is not a bug in slqa."""


class InputError(SlqaError, ValueError):
    """A question, file, recipe or argument cannot be used as given."""


class ModelError(SlqaError):
    """A model is missing, damaged, or cannot be fetched."""


class MissingExtraError(SlqaError, ImportError):
    """A feature needs packages that the base install leaves out."""
