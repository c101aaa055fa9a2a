"""Four fits beside the usual libraries' fits, which make no global search."""

import time
import warnings

import numpy as np
from benchmarks.measuring import DATA
from scipy.optimize import least_squares
from statsmodels.regression.quantile_regression import QuantReg

from noisescope.engine.regression import fit_losses, nmf

SIZES = (200, 2000, 100_000)


def line_with_outliers(count, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, count)
    y = 2 + 0.8 * x + rng.normal(0, 0.5, count)
    y[: count // 10] += rng.uniform(3, 8, count // 10)
    return x, y


def peers(x, y, sigma=1.0):
    design = np.column_stack([np.ones_like(x), x])
    start = np.linalg.lstsq(design, y)[0]
    QuantReg(y, design).fit(0.5)
    for loss in ("cauchy", lambda z: np.array([-np.expm1(-z), np.exp(-z), -np.exp(-z)])):
        least_squares(lambda w: design @ w - y, start, loss=loss, f_scale=sigma)


def main():
    warnings.simplefilter("ignore")  # QuantReg often reaches its limit on iterations.
    for count in SIZES:
        times = {fit_losses: [], peers: []}
        for seed in range(5 if count > 10_000 else 40):
            points = line_with_outliers(count, seed)
            for fit, taken in times.items():
                start = time.perf_counter()
                fit(*points)
                taken.append(time.perf_counter() - start)
        ours, theirs = (1000 * np.median(taken) for taken in times.values())
        print(f"{count:,} points: {ours:.1f} ms; peers {theirs:.1f} ms; ratio {ours / theirs:.2f}")
    if DATA.is_dir():
        faces = nmf.read_pictures(DATA / "faces" / "orl_28x23.npz")
        for damage in (nmf.Damage(0), nmf.Damage(0, 0.4), nmf.Damage(8), nmf.Damage(12)):
            errors = nmf.compare(nmf.ImageScene(faces, damage)).errors
            print(damage, *(f"{key} {error:.3f}" for key, error in errors.items()))
