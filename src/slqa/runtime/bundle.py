"""Copy a model and its language model into one folder that needs no network."""

import shutil
from pathlib import Path

from slqa.errors import InputError
from slqa.files import replacing
from slqa.runtime.folder import CARD, DESCRIPTION, WEIGHTS, ModelFolder
from slqa.runtime.pretrained import bundled_folder, find_files, sha256_of


def bundle(model: ModelFolder, folder: Path) -> None:
    copies = {folder / name: model.path / name for name in (WEIGHTS, DESCRIPTION, CARD)}
    copies = {target: source for target, source in copies.items() if source.exists()}
    for target, source in copies.items():
        if target.exists() and sha256_of(target) != sha256_of(source):
            raise InputError(f"{target} exists and would be lost; name a new or empty folder")
    settings = model.description.language_model
    home = bundled_folder(folder, settings)
    copies |= {home / name: path for name, path in find_files(settings, model.path).items()}
    home.mkdir(parents=True, exist_ok=True)
    for target, source in copies.items():
        with replacing(target) as draft:
            shutil.copyfile(source, draft)
