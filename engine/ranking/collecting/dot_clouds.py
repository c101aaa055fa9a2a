"""A study for a class, whose truth is known: which cloud has more dots?"""

import io
from string import ascii_uppercase

import numpy as np
from PIL import Image, ImageDraw

from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.ranking.collecting.lists import typed_judges
from noisescope.engine.ranking.data.known_answers import KnownAnswers
from noisescope.engine.ranking.files.contents import Item
from noisescope.engine.ranking.rounds import Collecting
from noisescope.engine.ranking.study import Study

# Neighbours differ by 5%, which few can see. The ends differ twofold, which nobody can miss.
_COUNTS = np.rint(np.geomspace(40, 83, 16)).astype(int)
_SIDE, _APART, _OVERSAMPLING = 480, 26, 3


def class_study(progress: Progress = UNWATCHED) -> Study:
    rng, items, counts = np.random.default_rng(0), [], {}
    for letter, count in zip(ascii_uppercase, rng.permutation(_COUNTS).tolist(), strict=False):
        progress.check()
        items.append(Item(f"Cloud {letter}", picture=_cloud(count, rng)))
        counts[items[-1].name] = float(count)
    question, judges = "Which cloud has more dots?", typed_judges("20")
    return Study(
        known=KnownAnswers("The numbers of dots", counts),
        collecting=Collecting(question, tuple(items), judges, is_example=True),
    )


def _cloud(count: int, rng: np.random.Generator) -> bytes:
    """No two dots touch. Their size varies from cloud to cloud, so that ink is a poor clue."""
    centres = np.zeros((0, 2))
    while len(centres) < count:
        centre = rng.uniform(_APART, _SIDE - _APART, 2)
        if (np.hypot(*(centres - centre).T) > _APART).all():
            centres = np.vstack([centres, centre])
    radii = rng.uniform(6, 9) * rng.uniform(0.75, 1.25, count)
    canvas = Image.new("L", (_SIDE * _OVERSAMPLING,) * 2, "white")
    for centre, radius in zip(centres * _OVERSAMPLING, radii * _OVERSAMPLING, strict=True):
        ImageDraw.Draw(canvas).circle(centre.tolist(), radius, fill=40)
    canvas.reduce(_OVERSAMPLING).save(content := io.BytesIO(), "png")
    return content.getvalue()
