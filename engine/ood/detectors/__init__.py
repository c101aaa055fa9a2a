"""The detectors. A new one needs a definition and a place in this table."""

from collections.abc import Iterable, Mapping

from noisescope.engine.errors import InputError
from noisescope.engine.ood.data.request import Value
from noisescope.engine.ood.detectors.confidence import ENERGY, ENTROPY, GEN, MAX_LOGIT, MSP, ODIN
from noisescope.engine.ood.detectors.detector import KNOWN, Detector
from noisescope.engine.ood.detectors.distances import KNN, MAHALANOBIS, NNGUIDE, RELATIVE, VIM
from noisescope.engine.ood.detectors.geometry import FDBD, NCI
from noisescope.engine.ood.detectors.patches import PATCHES
from noisescope.engine.ood.detectors.scorers import SCORERS
from noisescope.engine.ood.detectors.shaping import ASH, REACT, SCALE
from noisescope.engine.phrases import listed, quoted

DETECTORS = {
    detector.key: detector
    for detector in (
        *(MSP, MAX_LOGIT, ENERGY, ENTROPY, GEN, ODIN),
        *(MAHALANOBIS, RELATIVE, KNN, VIM, NNGUIDE, FDBD, NCI),
        *(REACT, ASH, SCALE, PATCHES),
    )
}
KNOWN.update(DETECTORS | SCORERS)
BASELINE = MSP.key  # What the others, and fine-tuning, are measured against.
ONE_PASS = tuple(key for key, detector in DETECTORS.items() if detector.needs_one_pass)
SETTINGS = {f"{key}.{each.key}": each for key, d in DETECTORS.items() for each in d.settings}
OPENOOD: Mapping[str, Value] = {"ash.keep": 10, "scale.keep": 15}  # As its configurations have.
_ALIASES = {alias: key for key, detector in KNOWN.items() for alias in detector.aliases}


def detectors_called(keys: Iterable[str] | None, settings: Mapping[str, Value]) -> list[Detector]:
    """None asks for all that need only one pass. The settings are checked too."""
    given = (key.replace("_", "-") for key in (ONE_PASS if keys is None else keys))
    names = [_ALIASES.get(key, key) for key in given]
    unknown = [quoted(name) for name in names if name not in KNOWN]
    if unknown or not names:
        problem = f"There is no detector {listed(unknown)}. " if unknown else ""
        raise InputError(f"{problem}Choose one or more of {listed([*DETECTORS], 99)}.")
    for name, value in settings.items():
        if name not in SETTINGS:
            raise InputError(
                f"There is no setting {quoted(name)}. There are {listed([*SETTINGS], 99)}."
            )
        SETTINGS[name].checked(value, name.partition(".")[0])
    return [KNOWN[name] for name in dict.fromkeys(names)]
