"""A user's own architecture, from a Python file. Call nothing here before the user trusts it."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from torch import nn

from noisescope.engine.errors import InputError
from noisescope.engine.images import Preprocessing
from noisescope.engine.ood.data.description import Description
from noisescope.engine.ood.torch_backend.loading.checkpoints import without_prefixes
from noisescope.engine.ood.torch_backend.network import Network, Weights, fits
from noisescope.engine.phrases import first_line, listed, quoted

_FUNCTIONS = ("build_model", "create_model", "get_model")
_CLASS_COUNTS = ("num_classes", "n_classes", "classes")
_NAME = "noisescope_user_model"


@contextmanager
def importing_from(folder: Path, sources: dict[str, bytes]) -> Iterator[None]:
    """Its modules are then forgotten, so that the next model's of the same names are fresh.

    `sources` receives the content of each, by its name.
    """
    before, saved = set(sys.modules), (sys.argv, sys.dont_write_bytecode)
    sys.path.insert(0, str(folder))
    sys.argv, sys.dont_write_bytecode = sys.argv[:1], True
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.argv, sys.dont_write_bytecode = saved
        sys.path.remove(str(folder))
        for name in set(sys.modules) - before:
            first = name.partition(".")[0]
            if name == _NAME or (folder / f"{first}.py").exists() or (folder / first).is_dir():
                file = getattr(sys.modules.pop(name), "__file__", None)
                if file and name != _NAME:
                    sources[name] = Path(file).read_bytes()


def load_code(
    code: Path, maker: str | None, arguments: Mapping[str, Any], weights: Weights | None
) -> Network:
    """Call it while `importing_from` its folder."""
    with _blaming(code):
        module = _imported(code)
        model = _built(_makers(module, maker, code.name), arguments, weights, code.name)
        stated = getattr(module, "PREPROCESSING", None)
        preprocessing = stated and Preprocessing.from_dict({"crop": 1.0} | _sized(dict(stated)))
        classes = tuple(map(str, getattr(module, "CLASSES", ())))
    unsure = f"No weights were given, so the model is as {code.name} returns it: perhaps untrained."
    warnings = [unsure] if weights is None else []
    if weights is not None and len(weights) > len(own := model.state_dict()):
        unused = next((way[1] for way in _usable(weights) if len(way[0]) <= len(own)), {})
        warnings.append(f"These weights have no place in {code.name}: {listed([*unused], 4)}.")
    description = Description(
        preprocessing, bool(stated), classes=classes, warnings=tuple(warnings)
    )
    return Network(model.float().eval(), description)


def _sized(stated: dict[str, Any]) -> dict[str, Any]:
    size = stated.pop("size", 224)
    width, height = (size, size) if isinstance(size, int) else size
    channels = stated.get("channels", 3)
    plain = {"mean": (0.0,) * channels, "std": (1.0,) * channels, "width": width, "height": height}
    return plain | {
        k: (v,) if k in ("mean", "std") and isinstance(v, float | int) else v
        for k, v in stated.items()
    }


@contextmanager
def _blaming(code: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        raise InputError(
            f"{code.name} needs {quoted(package)}, which is neither a package installed with "
            "Noisescope nor a file beside it."
        ) from error
    except (Exception, SystemExit) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(code)]
        where = f" at line {frames[-1].lineno}" if frames else ""
        raise InputError(
            f"{code.name} failed{where}: {type(error).__name__}: {first_line(error)}."
        ) from error


def _imported(code: Path) -> ModuleType:
    module = sys.modules[_NAME] = ModuleType(_NAME)
    module.__file__ = str(code)
    exec(compile(code.read_bytes(), str(code), "exec"), vars(module))
    return module


def _makers(module: ModuleType, wanted: str | None, name: str) -> list[Callable[..., Any]]:
    """The one named; else a function with a usual name; else the file's own classes, last first."""
    for each in [wanted] if wanted else _FUNCTIONS:
        if callable(found := getattr(module, each, None)):
            return [found]
    if wanted:
        raise InputError(f"{name} defines no class or function called {quoted(wanted)}.")
    classes = [
        each
        for each in vars(module).values()
        if inspect.isclass(each) and issubclass(each, nn.Module) and each.__module__ == _NAME
    ]
    if not classes:
        raise InputError(f"{name} defines neither an nn.Module class nor a function build_model.")
    return [*reversed(dict.fromkeys(classes))]


def _built(
    makers: list[Callable[..., Any]], given: Mapping[str, Any], weights: Weights | None, name: str
) -> nn.Module:
    if weights is None and inspect.isclass(makers[0]):
        raise InputError(f"{name} defines the network, but its trained weights are needed too.")
    reasons, built = [], {}
    for maker in makers:
        for arguments in _ways_to_call(maker, given, weights):
            try:
                inspect.signature(maker).bind(**arguments)
            except TypeError as error:
                reasons.append(f"{maker.__name__}: {error}")
                continue
            model = maker(**arguments)
            if not isinstance(model, nn.Module):
                raise InputError(f"{maker.__name__} in {name} must return a torch.nn.Module.")
            if weights is None or any(fits(model, inside) for inside, _ in _usable(weights)):
                built[maker.__name__] = model
                break
            reasons.append(f"{maker.__name__}: {_misfit(model, weights)}")
    if len(built) > 1:
        example = f"{name}:{next(iter(built))}"
        raise InputError(f"The weights fit {listed([*built])}. Name one, as in {example}.")
    if not built:
        raise InputError(f"No network in {name} could be built and take the weights. {reasons[0]}.")
    return next(iter(built.values()))


def _usable(weights: Weights) -> Iterator[tuple[Weights, Weights]]:
    """A prefix may be stripped only if no layer is left outside it."""
    return (way for way in without_prefixes(weights) if all(t.ndim < 2 for t in way[1].values()))


def _ways_to_call(
    maker: Callable[..., Any], given: Mapping[str, Any], weights: Weights | None
) -> Iterator[dict[str, Any]]:
    """As given, and then with each number of classes that the weights suggest."""
    parameters = inspect.signature(maker).parameters
    count = next((name for name in _CLASS_COUNTS if name in parameters and name not in given), None)
    if count is None or weights is None:
        yield dict(given)
        return
    widths = [len(tensor) for tensor in weights.values() if tensor.ndim > 1]
    linear = sorted(len(tensor) for tensor in weights.values() if tensor.ndim == 2)
    for width in list(dict.fromkeys([widths[-1], *linear, *widths[::-1]]))[:6]:
        yield {**given, count: width}


def _misfit(model: nn.Module, weights: Weights) -> str:
    own = model.state_dict()
    inside = max((way[0] for way in _usable(weights)), key=lambda each: len(own.keys() & each))
    for key, tensor in own.items():
        if key not in inside:
            return f"the weights have no {quoted(key)}"
        if tensor.shape != inside[key].shape:
            theirs = list(inside[key].shape)
            return f"{quoted(key)} is {list(tensor.shape)}, but {theirs} in the weights"
    return f"it has no {quoted(next((key for key in inside if key not in own), ''))}"
