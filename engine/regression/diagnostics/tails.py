"""The tails of F and of Student's t.

scipy's underflow where the rule for outliers needs their logarithm, and importing them would
delay the first plot by a fifth of a second.
"""

import math
from functools import lru_cache
from statistics import NormalDist


def log_f_tail(left: float, explained: float, freedom: float, terms: float) -> float:
    """ln p, where `terms` more parameters explain a sum of squares, and leave the rest."""
    if not explained > 0:
        return 0.0
    if not left > 0:
        return -math.inf
    return _log_beta(freedom / 2, terms / 2, left, explained)


@lru_cache(maxsize=1024)
def t_bound(chance: float, freedom: int) -> float:
    """The size that Student's t exceeds with this chance, by Newton's method on logarithms."""
    t = -NormalDist().inv_cdf(chance / 2)
    peak = math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)
    peak -= math.log(math.pi * freedom) / 2
    for _ in range(50):
        tail = log_f_tail(freedom, t * t, freedom, 1)
        density = peak - (freedom + 1) / 2 * math.log1p(t * t / freedom)
        step = (tail - math.log(chance)) / (2 * t * math.exp(density - tail))
        t *= math.exp(step)
        if abs(step) < 1e-7:
            break
    return t


def _log_beta(a: float, b: float, part: float, rest: float) -> float:
    """ln of the regularised incomplete beta function at part/(part + rest), by Lentz's method."""
    x = part / (part + rest)
    if x > (a + 1) / (a + b + 2) + 1e-12:
        return math.log1p(-math.exp(_log_beta(b, a, rest, part)))
    front = math.lgamma(a + b) - math.lgamma(a + 1) - math.lgamma(b)
    front -= a * math.log1p(rest / part) + b * math.log1p(part / rest)
    c, d, fraction = 1.0, 0.0, 1.0
    for step in range(1, 10_000):
        m = step // 2
        term = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term *= x / ((a + step - 1) * (a + step))
        c, d = 1 + term / c or 1e-300, 1 / (1 + term * d or 1e-300)
        fraction *= c * d
        if step % 2 and abs(c * d - 1) < 1e-14:
            break
    return front - math.log(fraction)
