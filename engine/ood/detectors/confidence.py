"""Detectors that read only the logits.

All work from ratios to the top class, so that confident images do not round to one score.
"""

from collections.abc import Callable

import numpy as np

from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.ood.data.outputs import Outputs, Rows
from noisescope.engine.ood.detectors.detector import (
    Detector,
    Setting,
    State,
    lacks_logits,
    lacks_raw_logits,
    logits_of,
)

_TEMPERATURES = (0.1, 0.5, 1, 2, 10, 100)


def _top_and_rest(logits: Rows) -> tuple[Floats, Floats]:
    """Each largest logit, and Σ exp(l − largest) over the other classes."""
    wide = logits.astype(np.float64)
    top = wide.max(axis=1)
    ratios = np.exp(wide - top[:, None])
    ratios[np.arange(len(top)), wide.argmax(axis=1)] = 0
    return top, ratios.sum(axis=1)


def _or_logarithm(scores: Floats, logits: Rows, logarithm: Callable[[Floats], Floats]) -> Floats:
    """Where a score has underflowed to 0, its logarithm, which is negative, keeps the order.

    Every other score stays as it is, and so do the thresholds that were saved for them.
    `logarithm` takes the gaps from the top logit to each of the others.
    """
    if (lost := scores == 0).any() and logits.shape[1] > 1:
        ordered = np.sort(logits[lost].astype(np.float64))
        scores[lost] = logarithm(ordered[:, -1:] - ordered[:, -2::-1])
    return scores


def doubt(logits: Rows) -> Floats:
    """1 − max p."""
    rest = _top_and_rest(logits)[1]
    return _or_logarithm(rest / (1 + rest), logits, lambda gaps: _log_sum(-gaps))


def _log_sum(logs: Floats) -> Floats:
    return np.asarray(np.logaddexp.reduce(logs, axis=1))


def top_class(outputs: Outputs) -> tuple[Ints, Floats]:
    """The predicted class and its probability. Without logits, 0 and NaN."""
    if outputs.logits is None:
        return np.zeros(len(outputs), np.int64), np.full(len(outputs), np.nan)
    return outputs.logits.argmax(axis=1), 1 / (1 + _top_and_rest(outputs.logits)[1])


def energy(logits: Rows, temperature: float = 1.0) -> Floats:
    top, rest = _top_and_rest(logits.astype(np.float64) / temperature)
    return -temperature * (top + np.log1p(rest))


def _log_chances(logits: Rows) -> Floats:
    top, rest = _top_and_rest(logits)
    return np.asarray(logits - top[:, None] - np.log1p(rest)[:, None])


def _entropy(state: State, outputs: Outputs) -> Floats:
    logs = _log_chances(logits := logits_of(outputs))
    entropy = -(np.exp(logs) * logs).sum(axis=1)
    return _or_logarithm(entropy, logits, lambda gaps: _log_sum(np.log1p(gaps) - gaps))


def _gen(state: State, outputs: Outputs) -> Floats:
    def logarithm(gaps: Floats) -> Floats:
        terms = np.column_stack([_log_sum(-gaps), -gaps])[:, :top]
        return np.asarray(_log_sum(power * terms) - np.log(terms.shape[1]))

    top, power, logits = int(state["top"]), state["power"], logits_of(outputs)
    logs = np.sort(_log_chances(logits))[:, -top:]
    chances, others = (np.maximum(each, state["clamp"]) for each in (np.exp(logs), -np.expm1(logs)))
    return _or_logarithm(np.mean((chances * others) ** power, axis=1), logits, logarithm)


def _odin(state: State, outputs: Outputs) -> Floats:
    if outputs.perturbed is None:
        raise ValueError("it needs a second pass through the model")
    return doubt(outputs.perturbed.astype(np.float64) / state["temperature"])


MSP = Detector(
    "msp",
    "MSP",
    "Maximum softmax probability: how unsure the model says it is.",
    lambda state, outputs: doubt(logits_of(outputs)),
    obstacle=lacks_logits,
    tone=0,
)
MAX_LOGIT = Detector(
    "maxlogit",
    "MaxLogit",
    "How weakly the best class responds.",
    lambda state, outputs: -_top_and_rest(logits_of(outputs))[0],
    obstacle=lacks_raw_logits,
    aliases=("max-logit",),
    tone=11,
)
ENERGY = Detector(
    "energy",
    "Energy",
    "How weakly all the classes together respond.",
    lambda state, outputs: energy(logits_of(outputs), state["temperature"]),
    obstacle=lacks_raw_logits,
    settings=(Setting("temperature", "Temperature", 1, _TEMPERATURES, (1e-3, 1e6), _TEMPERATURES),),
    tone=4,
)
ENTROPY = Detector(
    "entropy",
    "Entropy",
    "How evenly the probability is spread.",
    _entropy,
    obstacle=lacks_logits,
    tone=12,
)
GEN = Detector(
    "gen",
    "GEN",
    "An entropy that magnifies the small probabilities.",
    _gen,
    obstacle=lacks_logits,
    settings=(
        Setting("top", "Top classes", 100, (2, 5, 10, 20, 50, 100, 1000), (1, 1e6)),
        Setting("power", "Power", 0.1, (0.05, 0.1, 0.2, 0.5, 1), (1e-3, 10), (0.05, 0.1, 0.5, 1)),
        Setting("clamp", "Least p", 0, (0, 1e-7), (0, 0.1)),
    ),
    tone=9,
)
ODIN = Detector(
    "odin",
    "ODIN",
    "MSP after nudging the image towards confidence. It takes a second, slower pass.",
    _odin,
    obstacle=lambda fit: "it needs the model's gradients" if fit.perturbed is None else None,
    settings=(
        Setting("epsilon", "Step ε", 0.0014, (0, 0.0005, 0.001, 0.0014, 0.002, 0.004), (0, 1)),
        Setting("temperature", "Temperature", 1000, (1, 10, 100, 1000), (1e-3, 1e6)),
    ),
    tone=10,
    perturbation=lambda settings: (float(settings["epsilon"]), float(settings["temperature"])),
)
