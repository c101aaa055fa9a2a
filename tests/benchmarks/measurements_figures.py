"""How often intervals hold the truth and outliers are named rightly, and the speed of wide fits."""

import warnings

import numpy as np
from benchmarks.measuring import seconds
from statsmodels.regression.quantile_regression import QuantReg
from statsmodels.robust.robust_linear_model import RLM

from noisescope.engine.regression import Points, Settings, fit_losses, uncertainty_of
from noisescope.engine.regression.diagnostics.outliers import screen
from noisescope.engine.regression.diagnostics.patterns import patterns_in
from noisescope.engine.regression.fitting.losses import LOSSES
from support.curves import KNOWN_CURVES, measured


def streams(count):
    return np.random.default_rng(7).spawn(count)


def covers(fit, truth):
    found = zip(uncertainty_of(fit).parameters, truth, strict=True)
    return [each.low <= value <= each.high for each, value in found]


def spelled(covered):
    """The least and the most over the parameters."""
    shares = 100 * np.mean(covered, axis=0)
    return f"{shares.min():.1f}–{shares.max():.1f}"


def lines():
    for count, share in ((8, 0), (30, 0), (30, 0.1), (200, 0), (200, 0.1)):
        covered, wild, named = {key: [] for key in LOSSES}, round(share * count), []
        for rng in streams(2000):
            x = rng.uniform(0, 10, count)
            y = 2 + 0.8 * x + rng.normal(size=count)
            y[:wild] += rng.uniform(6, 15, wild)
            fits = fit_losses(x, y, Settings(losses=tuple(LOSSES))).by_loss
            for key, fit in fits.items():
                covered[key].append(covers(fit, (2, 0.8)))
            named.append(screen(Points(x, y), fits["welsch"]).outliers)
        print(
            f"{count} points, {share:.0%} outliers:",
            *(f"{k} {spelled(v)}" for k, v in covered.items()),
        )
        if wild:
            found = np.mean([(each < wild).sum() / wild for each in named])
            false = np.mean([(each >= wild).sum() / max(len(each), 1) for each in named])
            print(f"  {found:.1%} of the outliers are named; {false:.1%} of the named are false")


def curves():
    for curve, (_, truth, _) in KNOWN_CURVES.items():
        covered, false = [], []
        for rng in streams(500):
            x, y = measured(curve, 30, rng, 0.1)
            fit = fit_losses(x, y, Settings(curve=curve, losses=("welsch",))).by_loss["welsch"]
            covered.append(covers(fit, truth))
            named = screen(Points(x, y), fit).outliers
            is_good = np.abs(y - KNOWN_CURVES[curve][0](x, *truth))[named] < 1.5
            false.append(is_good.sum() / max(len(named), 1))
        print(f"{curve}, 30 points, 3 wild: Welsch {spelled(covered)}; {np.mean(false):.1%} false")


def clean():
    sizes = [(1, n) for n in (5, 8, 12, 30, 200, 5000, 100_000)]
    for degree, count in (*sizes, (3, 12), (9, 20), ("dose-response", 10), ("dose-response", 30)):
        named, doubted = [], []
        for rng in streams(2000 if count < 1000 and degree == 1 else 500 if count < 10**5 else 200):
            if isinstance(degree, str):
                settings = Settings(curve=degree, losses=("welsch",))
                points = Points(*measured(degree, count, rng))
            else:
                settings = Settings(degree, losses=("welsch",))
                points = Points(rng.uniform(size=count), rng.normal(size=count))
            screening = screen(points, fit_losses(points.x, points.y, settings).by_loss["welsch"])
            named.append(len(screening.outliers) > 0)
            doubted.append(any(each.sure for each in patterns_in(points, screening)))
        print(
            f"Clean, {degree}, {count:,} points: outlier {np.mean(named):.1%}, pattern {np.mean(doubted):.1%}"
        )


def wide():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(10, 100_000))
    y = 1 + np.arange(10) @ x + rng.normal(size=100_000)
    y[:10_000] += rng.uniform(6, 15, 10_000)
    design, also = (
        np.column_stack([np.ones(len(y)), *x]),
        dict(zip("abcdefghi", x[1:], strict=True)),
    )
    ours = seconds(lambda: fit_losses(x[0], y, also=also))
    theirs = seconds(lambda: (RLM(y, design).fit(), QuantReg(y, design).fit(0.5)))
    print(f"100,000 rows by 10 predictors: {ours:.2f} s; RLM and QuantReg {theirs:.2f} s")


def main():
    warnings.simplefilter("ignore")  # QuantReg often reaches its limit on iterations.
    for part in (wide, curves, clean, lines):
        part()
