"""Find other people's pretrained weights: in a folder, in the Hugging Face cache, or on the hub."""

import hashlib
import logging
import os
from pathlib import Path

from msgspec.structs import replace

from slqa.errors import ModelError
from slqa.runtime.description import LanguageModelSettings

FILES = ("config.json", "tokenizer.json", "model.safetensors")

logger = logging.getLogger(__name__)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def bundled_folder(home: Path, settings: LanguageModelSettings) -> Path:
    """Where a model folder, or the folder of `slqa download`, keeps its copy of these weights."""
    return home / "pretrained" / "--".join(Path(settings.name).parts[-2:])


def find_files(settings: LanguageModelSettings, home: Path | None = None) -> dict[str, Path]:
    """Return the path of each of `FILES`, checked against its recorded hash.

    The network is the last resort, and is not touched when the files are on this machine.
    """
    homes = [Path(place) for place in (home, os.environ.get("SLQA_PRETRAINED")) if place]
    folders = [*(bundled_folder(place, settings) for place in homes), Path(settings.name)]
    folder = next((folder for folder in folders if folder.is_dir()), None)
    if folder is None and Path(settings.name).is_absolute():
        raise ModelError(f"the language model's folder {settings.name} is missing; put it back")
    files = {name: folder / name if folder else _from_hub(settings, name) for name in FILES}
    for name, path in files.items():
        if not path.is_file():
            raise ModelError(f"{path} is missing; a language model needs {', '.join(FILES)}")
        if name in settings.sha256 and sha256_of(path) != settings.sha256[name]:
            remedy = "put that one back" if folder else f"delete {path.resolve()} and try again"
            raise ModelError(
                f"{path} is not the file that this model was trained with (its SHA-256 differs); "
                f"{remedy}"
            )
    return files


def with_hashes(settings: LanguageModelSettings) -> LanguageModelSettings:
    """Record which files these settings mean today, so that a model always gets the same ones."""
    if settings.sha256.keys() >= set(FILES):
        return settings
    if Path(settings.name).is_dir():
        settings = replace(settings, name=str(Path(settings.name).resolve()))
    hashes = {name: sha256_of(path) for name, path in find_files(settings).items()}
    return replace(settings, sha256=hashes)


def _from_hub(settings: LanguageModelSettings, name: str) -> Path:
    import huggingface_hub as hub
    from huggingface_hub import constants

    # Left alone, the client tells the hub which frameworks and tools this machine runs.
    setting, constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_TELEMETRY, True
    try:
        cached = hub.try_to_load_from_cache(settings.name, name, revision=settings.revision)
        if isinstance(cached, str):
            return Path(cached)
        # The download retries for half a minute, aloud. With no network, this fails at once.
        url = hub.hf_hub_url(settings.name, name, revision=settings.revision)
        hub.get_hf_file_metadata(url, timeout=constants.HF_HUB_ETAG_TIMEOUT)
        if name == "model.safetensors":
            logger.warning("Fetching %s from Hugging Face. This happens once.", settings.name)
        return Path(hub.hf_hub_download(settings.name, name, revision=settings.revision))
    except Exception as error:  # the hub's client raises those of whichever HTTP library it uses
        raise ModelError(
            f"cannot fetch {name} of {settings.name} from Hugging Face ({type(error).__name__}); "
            "connect to the network once, or run `slqa download DIR` on a machine that is "
            "connected, copy DIR here and set SLQA_PRETRAINED=DIR"
        ) from error
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY = setting
