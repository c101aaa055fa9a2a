"""Gaussians with one mean per class and a shared covariance."""

from dataclasses import dataclass

import numpy as np

from noisescope.engine.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Gaussians:
    """`means` are in whitened coordinates: (z − origin) @ whitening."""

    origin: Floats
    whitening: Floats
    means: Floats

    @classmethod
    def fit(cls, features: Floats, labels: Ints) -> "Gaussians":
        classes, member = np.unique(labels, return_inverse=True)
        means = np.array([features[member == index].mean(axis=0) for index in range(len(classes))])
        variances, axes = np.linalg.eigh(ledoit_wolf(features - means[member]))
        whitening = axes / np.sqrt(np.maximum(variances, 1e-12 * variances[-1] + 1e-30))
        origin = features.mean(axis=0)
        return cls(origin, whitening, (means - origin) @ whitening)

    def distance(self, features: Floats) -> Floats:
        """The squared Mahalanobis distance to the nearest mean."""
        white = (features - self.origin) @ self.whitening
        to_means = np.square(self.means).sum(axis=1) - 2 * white @ self.means.T
        return np.asarray(np.square(white).sum(axis=1) + to_means.min(axis=1))


def ledoit_wolf(centred: Floats) -> Floats:
    """The covariance, shrunk towards a sphere by as much as its noise calls for (2004).

    With few images and many features, the plain estimate is singular and costs much of the AUROC.
    """
    n, d = centred.shape
    sample = centred.T @ centred / n
    sphere = np.eye(d) * np.trace(sample) / d
    distance = np.square(sample - sphere).sum()
    noise = (np.mean(np.square(centred).sum(axis=1) ** 2) - np.square(sample).sum()) / n
    share = np.clip(noise / distance, 0, 1) if distance else 0.0
    return np.asarray((1 - share) * sample + share * sphere)
