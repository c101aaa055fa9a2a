"""A model behind its cache."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from noisescope.engine.errors import InputError
from noisescope.engine.images import ImageSet, Preprocessing
from noisescope.engine.ood.cache import Cache, cache_file, key_of
from noisescope.engine.ood.data.description import Description
from noisescope.engine.ood.data.request import NeedsTrust, Request
from noisescope.engine.ood.model_files.location import locate
from noisescope.engine.phrases import first_line
from noisescope.engine.progress import UNWATCHED, Progress

if TYPE_CHECKING:
    from noisescope.engine.ood.torch_backend.forward import Runner
    from noisescope.engine.ood.torch_backend.loading.load import Loaded
    from noisescope.engine.ood.torch_backend.network import Network

_SMALL = 128  # Images up to this side were probably trained on at their own size.


@contextmanager
def needing_torch(progress: Progress) -> Iterator[None]:
    progress.report("Starting PyTorch")
    try:
        yield
    except (ImportError, OSError) as error:
        raise InputError(
            f"Running a model needs PyTorch, which could not be loaded: {first_line(error)}. "
            "Outliers and Judges work without it."
        ) from error


def about_assuming(how: Preprocessing) -> str:
    return (
        f"The model does not say how to prepare images, so {how} was assumed. If it was trained "
        "otherwise, these figures are wrong."
    )


def device_name(progress: Progress = UNWATCHED) -> str:
    """Where models would run. Imports torch, which takes seconds."""
    with needing_torch(progress):
        from noisescope.engine.ood.torch_backend.device import choose_device, describe
    return describe(choose_device("auto"))


class CachedModel:
    """Opens the network, and imports torch, only for what the cache does not hold."""

    def __init__(self, request: Request, progress: Progress) -> None:
        self._request, self._progress = request, progress
        self.location = locate(request, progress)
        choices = request.architecture, self.location.maker, request.variant, request.arguments
        self.key = key_of(self.location.identity, *choices, request.device, request.output)
        self.cache = Cache(cache_file() if request.cache else None)

    def close(self) -> None:
        self.cache.close()

    @cached_property
    def description(self) -> Description:
        if (packed := self.cache.get(self.key)) is None:
            description = self._loaded.network.description
            if not description.live_digest:
                self.cache.put([(self.key, description.packed())])
            return description
        description, location = Description.unpack(packed), self.location
        if description.code and not self._request.trusts(location.fingerprint):
            raise NeedsTrust(location.name, description.code, location.fingerprint)
        return description

    @property
    def identity(self) -> str:
        """The same for as long as the model is, wherever it lies and whatever lies beside it."""
        return self.location.identity + self.description.live_digest

    def usual_preprocessing(self, familiar: ImageSet) -> Preprocessing:
        """The model's own, or the best guess: ImageNet's, at the images' size if they are small."""
        if self.description.preprocessing is not None:
            return self.description.preprocessing
        guess = Preprocessing().with_channels(self.description.channels or 3)
        sizes = set()
        for index in np.linspace(0, len(familiar) - 1, 5).astype(int).tolist():
            with suppress(InputError):
                sizes.add(familiar.picture(index, _SMALL + 1).size)
        return (
            guess.resized(*min(sizes)) if len(sizes) == 1 and max(*min(sizes)) <= _SMALL else guess
        )

    @cached_property
    def _loaded(self) -> "Loaded":
        with needing_torch(self._progress):
            from noisescope.engine.ood.torch_backend.loading.load import load_network
        return load_network(self.location, self._request, self.key, self._progress)

    @contextmanager
    def network(self) -> Iterator["Network"]:
        with self._loaded.lock:
            yield self._loaded.network

    def runner(self, how: Preprocessing) -> "Runner":
        loaded = self._loaded
        from noisescope.engine.ood.torch_backend.forward import Runner

        return Runner(loaded, how, self._request.batch_size, self._progress)
