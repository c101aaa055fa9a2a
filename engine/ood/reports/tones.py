"""Each curve's colour, in the window and in reports."""

from noisescope.engine.ood.detectors.detector import KNOWN
from noisescope.engine.ood.training.methods import METHODS

_TONES = {key: detector.tone for key, detector in KNOWN.items()}
_TONES |= {key: method.tone for key, method in METHODS.items()}
_TONES |= {each.key: each.tone for method in METHODS.values() for each in method.variants}


def tone_of(key: str) -> int:
    """A curve keeps its colour whichever others are shown. A correction has one for any model."""
    return _TONES[key.rpartition("/")[2]]
