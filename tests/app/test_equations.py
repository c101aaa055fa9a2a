import re

import numpy as np
import pytest

from noisescope.engine.regression import Points, Settings, fit_losses
from noisescope.engine.regression.explanations.equations import equation

POWERS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹−", "0123456789-")


@pytest.mark.parametrize(("start", "degree"), [(0, 1), (0, 9), (2000, 2), (-9, 10), (1.7e12, 1)])
def test_the_printed_equation_gives_the_drawn_curve(start, degree):
    x = start + np.arange(24.0)
    y = 100 + 30 * np.sin(x - start) + 4 * (x - start)
    fit = fit_losses(x, y, Settings(degree)).by_loss["squared"]
    text = equation(fit, Points(x, y), 1e-9).removeprefix("y = ")
    python = re.sub(r"(?<=\d) (?=[x(])", "*", re.sub("([⁰¹²³⁴⁵⁶⁷⁸⁹]+)", r"**\1", text))
    assert eval(python.translate(POWERS), {"x": x}) == pytest.approx(fit(x), abs=0.5)
