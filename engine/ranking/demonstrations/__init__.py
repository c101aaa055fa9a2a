"""Lessons to play with. Their texts are in resources/lessons/demonstrations."""

from functools import cache

from noisescope.engine.demonstration import Demonstration
from noisescope.engine.lesson import DEMONSTRATIONS, Lesson, read_lessons
from noisescope.engine.ranking.demonstrations import experiments, models


@cache
def demonstrations() -> dict[str, Lesson[Demonstration]]:
    return read_lessons(f"{DEMONSTRATIONS}judges.toml", models.STEPS | experiments.STEPS)
