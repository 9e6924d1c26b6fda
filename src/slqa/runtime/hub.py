"""Fetch a file from Hugging Face, or from its cache on this machine."""

import logging
from http import HTTPStatus
from pathlib import Path

from slqa.errors import ModelError

logger = logging.getLogger(__name__)


def fetch(repository: str, revision: str, name: str) -> Path | None:
    """Return None if the repository has no such file. A cached file needs no network."""
    import huggingface_hub as hub
    from huggingface_hub import constants, errors

    # Left alone, the client tells the hub which frameworks and tools this machine runs.
    setting, constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_TELEMETRY, True
    try:
        cached = hub.try_to_load_from_cache(repository, name, revision=revision)
        if cached is not None:  # the cache also remembers files that do not exist
            return Path(cached) if isinstance(cached, str) else None
        # The download retries for half a minute, aloud. With no network, this fails at once.
        url = hub.hf_hub_url(repository, name, revision=revision)
        hub.get_hf_file_metadata(url, timeout=constants.HF_HUB_ETAG_TIMEOUT)
        if name == "model.safetensors":
            logger.warning("Fetching %s from Hugging Face. This happens once.", repository)
        return Path(hub.hf_hub_download(repository, name, revision=revision))
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise ModelError(
            f"{repository} is neither a folder nor a model that Hugging Face lets you fetch; "
            "check language_model.name"
        ) from error
    except errors.RevisionNotFoundError as error:
        raise ModelError(
            f"{repository} has no revision {revision}; check language_model.revision"
        ) from error
    except Exception as error:  # the hub's client raises those of whichever HTTP library it uses
        # A mirror may leave out the header from which the client tells a missing file.
        if getattr(getattr(error, "response", None), "status_code", None) == HTTPStatus.NOT_FOUND:
            return None
        raise ModelError(
            f"cannot fetch {name} of {repository} from Hugging Face ({type(error).__name__}); "
            "connect to the network once, or run `slqa download DIR` on a machine that is "
            "connected, copy DIR here and set SLQA_PRETRAINED=DIR"
        ) from error
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY = setting
