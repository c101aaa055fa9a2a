"""Four fits beside the usual libraries' fits, which make no global search."""

import time
import warnings
from functools import partial

import numpy as np
from benchmarks.measuring import DATA, in_new_process, seconds
from scipy.optimize import least_squares
from sklearn.decomposition import NMF
from statsmodels.regression.quantile_regression import QuantReg

from noisescope.engine.regression import fit_losses, nmf
from noisescope.engine.regression.nmf.factors import UPDATES, factorise
from noisescope.engine.regression.nmf.weighting import WEIGHTINGS

SIZES = (200, 2000, 100_000, 1_000_000)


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


def peak(name, count):
    setup = f"from benchmarks.regression_figures import *; points = line_with_outliers({count})"
    return in_new_process(setup, f"warnings.simplefilter('ignore'); {name}(*points)")[1]


def main():
    warnings.simplefilter("ignore")  # QuantReg often reaches its limit on iterations.
    for count in SIZES:
        times = {fit_losses: [], peers: []}
        for seed in range(min(40, max(2, 500_000 // count))):
            points = line_with_outliers(count, seed)
            for fit, taken in times.items():
                start = time.perf_counter()
                fit(*points)
                taken.append(time.perf_counter() - start)
        ours, theirs = (1000 * np.median(taken) for taken in times.values())
        print(f"{count:,} points: {ours:.1f} ms; peers {theirs:.1f} ms; ratio {ours / theirs:.2f}")
        print(
            "  peak MB: ours {:.0f}, peers {:.0f}".format(
                *(peak(name, count) for name in ("fit_losses", "peers"))
            )
        )
    if DATA.is_dir():
        faces = nmf.read_pictures(DATA / "faces" / "orl_28x23.npz")
        for damage in (nmf.Damage(0), nmf.Damage(0, 0.4), nmf.Damage(8), nmf.Damage(12)):
            start = time.perf_counter()
            errors = nmf.compare(nmf.ImageScene(faces, damage)).errors
            print(
                damage,
                *(f"{key} {error:.3f}" for key, error in errors.items()),
                f"{time.perf_counter() - start:.1f} s",
            )
        rows = nmf.ImageScene(faces, nmf.Damage(0)).spoiled.reshape(len(faces.pixels), -1)
        ours = partial(factorise, rows, WEIGHTINGS["l2"], 20, lambda _: None)
        peer = NMF(20, init="random", solver="mu", max_iter=UPDATES, tol=0, random_state=0)
        times = seconds(ours), seconds(lambda: peer.fit(rows))
        error = peer.reconstruction_err_ / np.linalg.norm(rows)
        print("L2 alone: {:.2f} s; scikit-learn {:.2f} s, with error {:.3f}".format(*times, error))
