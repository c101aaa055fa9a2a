"""timm models as the Hugging Face hub stores them: a config beside the weights. No code runs."""

import io
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from noisescope.engine.errors import InputError
from noisescope.engine.ood.networks.network import Network
from noisescope.engine.ood.networks.weights import Weights, fill, needing, timm_preprocessing
from noisescope.engine.phrases import first_line
from noisescope.engine.progress import Progress

HUB_NAME = re.compile(r"(hf[-_]hub:)?(?P<repository>\w[\w.-]*/\w[\w.-]*)")
CONFIG = "config.json"
_WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")

Fetch = Callable[[str], Path | None]


def load_timm(fetch: Fetch, read_weights: Callable[[Path], Weights], name: str) -> Network:
    """`fetch` gives the path of a file of the model by its name, or None where there is none."""
    config_path = fetch(CONFIG)
    config = json.loads(config_path.read_bytes()) if config_path else {}
    if "architecture" not in config:
        raise InputError(
            f"{name} is not a timm model: it has no {CONFIG} that names a timm architecture. "
            "Choose a model file instead, such as one saved with torch.export."
        )
    weights_path = next(filter(None, map(fetch, _WEIGHT_FILES)), None)
    if weights_path is None:
        raise InputError(f"{name} has no weights: neither {' nor '.join(_WEIGHT_FILES)}.")
    with needing("timm"):
        import timm
    if not timm.is_model(config["architecture"]):
        raise InputError(f"{name} is a {config['architecture']}, which this timm does not have.")
    arguments = {key: config[key] for key in ("num_classes", "global_pool") if key in config}
    # Only arguments that shape the network: none that would have timm open a file or an address.
    arguments |= {
        key: value
        for key, value in (config.get("model_args") or {}).items()
        if not key.startswith(("pretrained", "checkpoint", "cache"))
    }
    model: Any = timm.create_model(config["architecture"], **arguments)
    if not fill(model, read_weights(weights_path)):
        raise InputError(f"The weights in {name} do not fit the architecture that it names.")
    stated = timm_preprocessing(model.pretrained_cfg | config.get("pretrained_cfg", config))
    return Network(model.eval(), stated, preprocessing_is_stated=True)


def from_folder(folder: Path) -> Fetch:
    return lambda file: folder / file if (folder / file).is_file() else None


def from_hub(repository: str, progress: Progress) -> Fetch:
    """Files come from the local cache where they are in it, so a model once used works offline."""
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache
    from tqdm import tqdm

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def update(self, n: float = 1) -> None:
            self.n += n
            progress.report(
                f"Downloading {repository}", self.n / self.total if self.total else None
            )

    Reporter.monitor_interval = 0  # Or tqdm leaves a watcher thread running.

    def fetch(file: str) -> Path | None:
        try:
            if isinstance(cached := try_to_load_from_cache(repository, file), str):
                return Path(cached)
            progress.report(f"Downloading {repository}")
            return Path(hf_hub_download(repository, file, tqdm_class=Reporter))
        except errors.RemoteEntryNotFoundError:
            return None
        except Exception as error:  # The hub's client passes on its HTTP library's errors too.
            raise InputError(
                f"{repository} is not a file on this computer, and could not be "
                "downloaded from the "
                f"Hugging Face hub. Check the name and the network. ({first_line(error, 120)})"
            ) from error

    return fetch
