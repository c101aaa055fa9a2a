"""Detectors whose score is an output of a model that was trained to give it."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.ood.data.description import CORRECTIONS
from noisescope.engine.ood.data.outputs import Outputs
from noisescope.engine.ood.detectors.detector import Detector, State, logits_of

BITS = "bits per dimension"
_BY_THAT_METHOD = "it needs a model that was trained by that method"


def _own_score(state: State, outputs: Outputs) -> Floats:
    return logits_of(outputs)[:, 0].astype(np.float64)


def _corrected_score(key: str, state: State, outputs: Outputs) -> Floats:
    if outputs.scores is None or key not in (outputs.scores.dtype.names or ()):
        raise ValueError("it reads the images themselves")
    return outputs.scores[key].astype(np.float64)


def _lacks(key: str, why: str, outputs: Outputs) -> str | None:
    if outputs.scores is not None:
        return None if key in (outputs.scores.dtype.names or ()) else why
    is_one_number = outputs.logits is not None and outputs.logits.shape[1] == 1
    return None if is_one_number and key in CORRECTIONS else why


def _own(key: str, label: str, summary: str, **more: Any) -> Detector:
    obstacle = partial(_lacks, key, _BY_THAT_METHOD)
    return Detector(key, label, summary, _own_score, obstacle=obstacle, reads_score=True, **more)


def _correction(key: str, label: str, summary: str, needs: str, **more: Any) -> Detector:
    score, obstacle = partial(_corrected_score, key), partial(_lacks, key, f"it needs {needs}")
    more["advice_below_chance"] = "No correction suits all images. Try another, or train longer."
    return Detector(key, label, summary, score, obstacle=obstacle, reads_score=True, **more)


_likelihood = partial(
    _own,
    low_score_means="more likely",
    advice_below_chance=(
        "A model of likelihood often finds plain images the likeliest, whatever they show. Its "
        "corrections are meant for that."
    ),
)

SELF_SUPERVISED = _own(
    "self-supervised",
    "Self-supervised",
    "How badly the network guesses the way in which the image was turned and shifted.",
)
LIKELIHOOD = _likelihood("likelihood", "Likelihood", "How unlikely the VAE finds the image.")
FLOW = _likelihood("flow", "Flow", "How unlikely the flow finds the image.", unit=BITS, tone=2)
AUTOREGRESSIVE = _likelihood(
    "autoregressive",
    "Autoregressive",
    "How badly each pixel is predicted from those before it.",
    unit=BITS,
    tone=7,
)
ENERGY_MODEL = _likelihood(
    "energy-model", "Energy model", "The image’s energy, which is high where images are unlikely."
)
COMPLEXITY = _correction(
    "input-complexity",
    "Input complexity",
    "The bits that the model needs for the image, less those that a lossless codec needs.",
    "a flow or an autoregressive model",
    aliases=("complexity",),
    low_score_means="more likely for their complexity",
    tone=1,
)
RATIO = _correction(
    "likelihood-ratio",
    "Likelihood ratio",
    "The bits that the model needs, less those of a second that learned from corrupted images.",
    "a flow or an autoregressive model",
    aliases=("ratio",),
    low_score_means="more likely against the background model",
    tone=4,
)
TYPICALITY = _correction(
    "typicality",
    "Typicality",
    "How far the image’s likelihood lies from the training images’ mean, on either side.",
    "a flow, an autoregressive model or an energy model",
    low_score_means="more typical",
    tone=5,
)
REGRET = _correction(
    "likelihood-regret",
    "Likelihood regret",
    "How much likelier the image becomes when the VAE’s code is fitted to it alone.",
    "a VAE",
    aliases=("regret",),
    low_score_means="better encoded",
    tone=4,
)
SCORERS = {
    detector.key: detector
    for detector in (
        *(SELF_SUPERVISED, LIKELIHOOD, FLOW, AUTOREGRESSIVE, ENERGY_MODEL),
        *(COMPLEXITY, RATIO, TYPICALITY, REGRET),
    )
}


def usual_scorer(own: str) -> Detector:
    """For a model whose own detector is this: a corrected one, if it has any."""
    return SCORERS[(*CORRECTIONS[own], own)[0]]


def scorers_among(wanted: Iterable[Detector]) -> list[Detector]:
    """The others were meant for a classifier."""
    return [detector for detector in wanted if detector.reads_score]
