"""Detectors whose score is the one output of a model that was trained to give it."""

import numpy as np

from noisescope.engine.ood.detectors.detector import Detector


def _scorer(key: str, label: str, summary: str) -> Detector:
    reason = "it needs a model that was trained by that method"
    return Detector(
        key,
        label,
        summary,
        lambda state, outputs: outputs.logits[:, 0].astype(np.float64),
        obstacle=lambda fit: reason if fit.logits.shape[1] > 1 else None,
    )


SCORERS = {
    detector.key: detector
    for detector in (
        _scorer(
            "self-supervised",
            "Self-supervised",
            "How badly the network guesses the way in which the image was turned and shifted.",
        ),
        _scorer("likelihood", "Likelihood", "How unlikely the VAE finds the image."),
    )
}
