"""Find other people's pretrained weights: in a folder, in the Hugging Face cache, or on the hub."""

import hashlib
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from slqa.errors import ModelError
from slqa.runtime.architectures import read_architecture
from slqa.runtime.description import LanguageModelSettings
from slqa.runtime.hub import fetch

# The names under which files are hashed and bundled, whatever their owner calls them.
CONFIG, CHECKPOINT = "config.json", "model.safetensors"
TOKENIZER, VOCABULARY, CASING = "tokenizer.json", "vocab.txt", "tokenizer_config.json"
ELMO_OPTIONS, ELMO_WEIGHTS = "options.json", "weights.hdf5"
VECTORS, PRUNING = "vectors", "pruning.safetensors"

_ELMO_PATTERNS = {ELMO_OPTIONS: "*options*.json", ELMO_WEIGHTS: "*weights*.hdf5"}
_WHOLE = ({CONFIG, TOKENIZER, CHECKPOINT}, {CONFIG, VOCABULARY, CHECKPOINT}, set(_ELMO_PATTERNS))
_NEEDS = (
    f"a transformer needs {CONFIG}, {CHECKPOINT}, and {TOKENIZER} or {VOCABULARY}, "
    f"and ELMo needs {' and '.join(_ELMO_PATTERNS.values())}"
)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def model_hashes(settings: LanguageModelSettings) -> dict[str, str]:
    """The hashes of the language model's files, as its publisher has them."""
    return {
        name: hash_ for name, hash_ in settings.sha256.items() if name not in (VECTORS, PRUNING)
    }


def with_hashes(settings: LanguageModelSettings) -> LanguageModelSettings:
    """Record which files these settings mean today, so that a model always gets the same ones."""
    if settings.name and not _is_recorded(settings):
        if (folder := Path(settings.name).expanduser()).is_dir():
            settings = replace(settings, name=str(folder.resolve()))
        hashes = {name: sha256_of(path) for name, path in find_model(settings).items()}
        settings = replace(settings, sha256=settings.sha256 | hashes)
    if settings.vectors and VECTORS not in settings.sha256:
        hashes = {VECTORS: sha256_of(find_vectors(settings))}
        place = Path(settings.vectors).expanduser().absolute()
        settings = replace(settings, vectors=str(place), sha256=settings.sha256 | hashes)
    return settings


def bundled_files(settings: LanguageModelSettings, home: Path) -> dict[Path, Path]:
    """Each pretrained file of the model in `home`, by its place within a bundle."""
    files = find_model(settings, home) if settings.name else {}
    places = {_bundled_model(settings) / name: path for name, path in files.items()}
    if settings.vectors:
        places[_bundled_vectors(settings)] = find_vectors(settings, home)
    return places


def find_model(settings: LanguageModelSettings, home: Path | None = None) -> dict[str, Path]:
    """Return the language model's files by name, each checked against its recorded hash.

    The network is the last resort, and is not touched when the files are on this machine.
    """
    places = [*_copies(_bundled_model(settings), home), Path(settings.name).expanduser()]
    folder = next((place for place in places if place.is_dir()), None)
    if folder is None and (places[-1].anchor or settings.name[0] == "." or places[-1].exists()):
        remedy = "put it back" if settings.sha256 else "set language_model.name to a folder"
        raise ModelError(f"the language model's folder {settings.name} is missing; {remedy}")
    locate: Callable[[str], Path | None]
    locate = partial(_in, folder) if folder else partial(fetch, settings.name, settings.revision)
    source, files = str(folder or settings.name), {}
    for name in model_hashes(settings) if _is_recorded(settings) else _names(locate, source):
        if (path := locate(name)) is None:
            raise ModelError(f"{source} has no {name}; {_NEEDS}")
        remedy = "put that one back" if folder else f"delete {path.resolve()} and try again"
        files[name] = _checked(path, settings.sha256.get(name), remedy)
    return files


def find_vectors(settings: LanguageModelSettings, home: Path | None = None) -> Path:
    """Return the file of word vectors, or the zip that holds it, checked against its hash."""
    named, sha256 = Path(settings.vectors).expanduser(), settings.sha256.get(VECTORS)
    places = [*(_copies(_bundled_vectors(settings), home) if sha256 else ()), named]
    if zipfile.is_zipfile(named.parent):
        places.append(named.parent)
    for path in filter(Path.is_file, places):
        return _checked(path, sha256, "put that one back")
    where = "set language_model.vectors to a file from https://nlp.stanford.edu/projects/glove/"
    raise ModelError(
        f"the file of word vectors {named} is missing; {'put it back' if sha256 else where}"
    )


def find_pruning(settings: LanguageModelSettings, home: Path | None) -> Path | None:
    if not settings.pruning:
        return None
    path, remedy = Path(home or ".", settings.pruning), "copy, download or train the model again"
    if not path.is_file():
        raise ModelError(f"{path} is missing; {remedy}")
    return _checked(path, settings.sha256.get(PRUNING), remedy)


def _is_recorded(settings: LanguageModelSettings) -> bool:
    known = {CASING}.union(*_WHOLE)
    return any(names <= model_hashes(settings).keys() <= known for names in _WHOLE)


def _names(locate: Callable[[str], Path | None], source: str) -> list[str]:
    """Work out which kind of model `source` is, before its weights are fetched."""
    if (config := locate(CONFIG)) is None:
        return list(_ELMO_PATTERNS) if locate(ELMO_OPTIONS) else [CONFIG]
    read_architecture(config, source)
    if locate(TOKENIZER) or not locate(VOCABULARY):
        return [CONFIG, TOKENIZER, CHECKPOINT]
    return [CONFIG, VOCABULARY, *([CASING] if locate(CASING) else []), CHECKPOINT]


def _in(folder: Path, name: str) -> Path | None:
    matches = folder.glob(_ELMO_PATTERNS.get(name, name))
    found = sorted(path for path in matches if path.is_file() and path.name[0] != ".")
    if len(found) > 1:
        raise ModelError(
            f"{folder} holds both {found[0].name} and {found[1].name}; give each its own folder"
        )
    return found[0] if found else None


def _checked(path: Path, sha256: str | None, remedy: str) -> Path:
    if sha256 and sha256_of(path) != sha256:
        raise ModelError(
            f"{path} is not the file that this model was trained with (its SHA-256 differs); "
            f"{remedy}"
        )
    return path


def _copies(place: Path, home: Path | None) -> Iterator[Path]:
    """Where a model folder, and the folder of `slqa download`, would keep a copy."""
    return (Path(root, place) for root in (home, os.environ.get("SLQA_PRETRAINED")) if root)


def _bundled_model(settings: LanguageModelSettings) -> Path:
    # The name may be a path from another system.
    return Path("pretrained", "--".join(re.findall(r"[^/\\]+", settings.name)[-2:]))


def _bundled_vectors(settings: LanguageModelSettings) -> Path:
    return Path("pretrained", f"vectors-{settings.sha256[VECTORS][:16]}")
