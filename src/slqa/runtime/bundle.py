"""Copy a model, its language model and its word vectors into one folder that needs no network."""

import shutil
from pathlib import Path

from slqa.errors import InputError
from slqa.files import replacing
from slqa.runtime.folder import CARD, DESCRIPTION, WEIGHTS, MatcherFolder, ModelFolder
from slqa.runtime.pretrained import PRUNING, bundled_files, sha256_of


def bundle(model: ModelFolder | MatcherFolder, folder: Path) -> None:
    copies = {folder / name: model.path / name for name in (WEIGHTS, PRUNING, DESCRIPTION, CARD)}
    copies = {target: source for target, source in copies.items() if source.exists()}
    for target, source in copies.items():
        if target.exists() and sha256_of(target) != sha256_of(source):
            raise InputError(f"{target} exists and would be lost; name a new or empty folder")
    pretrained = bundled_files(model.description.language_model, model.path)
    copies |= {folder / place: source for place, source in pretrained.items()}
    for target, source in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as draft:
            shutil.copyfile(source, draft)
