"""Say which extra to install, in place of an `ImportError` from deep inside it."""

from importlib.util import find_spec

from slqa.errors import MissingExtraError

_MODULES = {
    "cluster": ("distributed",),
    "elmo": ("h5py",),
    "haystack": ("haystack",),
    "mcp": ("mcp",),
    "serve": ("fastapi", "uvicorn"),
    "train": ("torch", "matplotlib", "sacrebleu"),
}


def require(extra: str) -> None:
    missing = [module for module in _MODULES[extra] if find_spec(module) is None]
    if missing:
        raise MissingExtraError(
            f"this needs slqa's {extra} extra ({' and '.join(missing)} not installed); "
            f'in a clone of slqa, run: pip install ".[{extra}]"'
        )
