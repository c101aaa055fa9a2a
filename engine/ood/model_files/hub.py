"""Download a model from the Hugging Face hub: its config and weights, and never its code."""

import io
import json
import re
from itertools import chain
from pathlib import Path
from typing import Any

from noisescope.engine.errors import InputError
from noisescope.engine.phrases import first_line
from noisescope.engine.progress import Progress

CONFIG, PREPROCESSOR = "config.json", "preprocessor_config.json"
WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")
_SHARD = re.compile(r"[\w.-]+\.(safetensors|bin)")


def download(repository: str, progress: Progress) -> Path:
    """The folder that holds it. A model that has been used once works offline."""
    config = _fetch(repository, CONFIG, progress)
    if config is None:
        raise InputError(f"{repository} is not a timm or transformers model: it has no {CONFIG}.")
    revision = config.parent.name  # So that all the files come from the same one.
    if "model_type" in read_config(config):
        _fetch(repository, PREPROCESSOR, progress, revision)
    kinds = *WEIGHT_FILES, *(f"{file}.index.json" for file in WEIGHT_FILES)
    here = (path for file in kinds if (path := config.parent / file).exists())
    fetched = filter(None, (_fetch(repository, file, progress, revision) for file in kinds))
    if (weights := next(chain(here, fetched), None)) is None:
        raise InputError(
            f"{repository} has no PyTorch weights: neither {' nor '.join(WEIGHT_FILES)}."
        )
    for shard in shards_in(weights) if weights.suffix == ".json" else ():
        if _fetch(repository, shard, progress, revision) is None:
            raise InputError(f"{repository} is incomplete: it has no {shard}.")
    return config.parent


def is_downloaded(repository: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    return any(isinstance(try_to_load_from_cache(repository, file), str) for file in WEIGHT_FILES)


def shards_in(index: Path) -> list[str]:
    """The files that hold a large model's weights between them."""
    shards = read_config(index).get("weight_map")
    names = sorted(set(map(str, shards.values()))) if isinstance(shards, dict) else []
    if not names or not all(map(_SHARD.fullmatch, names)):
        raise InputError(f"The model's {index.name} is damaged.")
    return names


def read_config(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise InputError(f"The model's {path.name} is damaged.") from error


def _fetch(
    repository: str, file: str, progress: Progress, revision: str | None = None
) -> Path | None:
    from huggingface_hub import constants, errors, hf_hub_download, try_to_load_from_cache
    from tqdm import tqdm

    class Reporter(tqdm):  # type: ignore[misc]
        monitor_interval = 0  # Or tqdm leaves a watcher thread running.

        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def update(self, n: float = 1) -> None:
            self.n += n
            progress.report(
                f"Downloading {repository}", self.n / self.total if self.total else None
            )

    # The Xet transfer reports from threads of its own, through which nothing can stop it.
    was_disabled, constants.HF_HUB_DISABLE_XET = constants.HF_HUB_DISABLE_XET, True
    try:
        if (cached := try_to_load_from_cache(repository, file, revision=revision)) is not None:
            return Path(cached) if isinstance(cached, str) else None  # Or it is known to be absent.
        progress.report(f"Downloading {repository}")
        return Path(hf_hub_download(repository, file, revision=revision, tqdm_class=Reporter))
    except errors.RemoteEntryNotFoundError:
        return None
    except errors.GatedRepoError as error:
        raise InputError(
            f"{repository} is gated. Accept its terms on its page on the Hugging Face hub, and "
            "sign in with “hf auth login”, or put your token in HF_TOKEN."
        ) from error
    except Exception as error:  # The hub's client passes on its HTTP library's errors too.
        progress.check()
        raise InputError(
            f"{repository} is not a file on this computer, and could not be downloaded from the "
            f"Hugging Face hub. Check the name and the network. ({first_line(error, 120)})"
        ) from error
    finally:
        constants.HF_HUB_DISABLE_XET = was_disabled
