"""`slqa download`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from slqa.cli.terminal import one_line
from slqa.errors import InputError
from slqa.files import replacing


def download(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put the files.")],
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="M", help="One reader or matcher. By default, every shipped model."),
    ] = None,
) -> None:
    """Save all that a machine with no network needs."""
    from slqa.runtime.bundle import bundle
    from slqa.runtime.folder import DEFAULT_READER, open_any

    if model and len(model) > 1:
        raise InputError("a folder holds one model; run `slqa download` once for each")
    bundle(open_any(model[0] if model else DEFAULT_READER), folder)
    if not model:
        _add_language_models(folder)
    name = one_line(str(folder))
    print(f"Copy {name} to the other machine. There, use --model {name}, or set SLQA_PRETRAINED.")


def _add_language_models(folder: Path) -> None:
    """The other shipped models come with slqa, and lack only these."""
    from slqa.runtime.folder import DEFAULT_READER, open_any, shipped_models
    from slqa.runtime.pretrained import bundled_files

    others = [open_any(name) for name in shipped_models() if name != DEFAULT_READER]
    copies = {
        folder / place: source
        for other in others
        for place, source in bundled_files(other.description.language_model, other.path).items()
    }
    for target, source in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as draft:
            shutil.copyfile(source, draft)
