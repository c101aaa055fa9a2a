"""The prepared scenes of images. Their texts are in resources/lessons/outliers.toml."""

from functools import cache

from noisescope.engine.lesson import Lesson, read_lessons
from noisescope.engine.progress import Progress
from noisescope.engine.regression.nmf.comparison import Comparison, ImageScene, compare
from noisescope.engine.regression.nmf.damage import Damage
from noisescope.engine.regression.nmf.faces import drawn_faces

REHEARSED: dict[ImageScene, Comparison] = {}


@cache
def lessons() -> dict[str, Lesson[ImageScene]]:
    damages = {"small-block": Damage(8), "large-block": Damage(13), "none": Damage(0)}
    steps = {name: ImageScene(drawn_faces(), damage) for name, damage in damages.items()}
    return read_lessons("outliers.toml", {"occlusion": steps})


def rehearse(progress: Progress) -> None:
    for lesson in lessons().values():
        for scene in lesson.steps.values():
            if scene not in REHEARSED:
                REHEARSED[scene] = compare(scene, progress)
