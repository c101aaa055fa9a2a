"""Each built-in curve written out again, with true parameters and the x at which it is measured."""

import numpy as np


def _even(count):
    return np.linspace(0.2, 10, count)


def _log_doses(count):
    return np.sort(np.resize(np.linspace(-9.5, -4.5, 10), count))


KNOWN_CURVES = {
    "exponential": (lambda x, a, k, c: a * np.exp(k * x) + c, (10, -0.5, 3), _even),
    "power": (lambda x, a, b: a * x**b, (2, 0.7), _even),
    "saturation": (lambda x, top, half: top * x / (half + x), (10, 1.5), _even),
    "dose-response": (
        lambda x, bottom, top, ec50, hill: bottom + (top - bottom) / (1 + (ec50 / x) ** hill),
        (2, 12, 1e-7, -1.2),
        lambda count: 10 ** _log_doses(count),
    ),
    "log-dose-response": (
        lambda x, bottom, top, m, hill: bottom + (top - bottom) / (1 + 10 ** (hill * (m - x))),
        (2, 12, -7, 0.9),
        _log_doses,
    ),
    "peak": (lambda x, h, c, w: h * np.exp(-(((x - c) / w) ** 2) / 2), (10, 4, 1.1), _even),
}


def measured(curve, count, rng, outlier_share=0.0):
    """With noise of 0.3. Outliers lie 3 to 6 above the curve."""
    function, truth, places = KNOWN_CURVES[curve]
    x = places(count)
    y = function(x, *truth) + rng.normal(0, 0.3, count)
    wild = rng.permutation(count)[: round(outlier_share * count)]
    y[wild] += rng.uniform(3, 6, len(wild))
    return x, y


def assay(*drugs):
    """A table with 30 wells for each drug, of which the fifth and the twenty-sixth are wild."""
    lines = ["well,drug,dose,effect"]
    for seed, drug in enumerate(drugs):
        x, y = measured("dose-response", 30, np.random.default_rng(seed + 2))
        y[[4, 25]] += -4, 6
        lines += [f"{drug}{n},{drug},{x[n] * 3**seed:.4g},{y[n]:.3f}" for n in range(30)]
    return "\n".join(lines) + "\n"
