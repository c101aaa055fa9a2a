"""Run the OOD lessons, and store what they find. With no lesson's key, it runs them all.

Run it again after a change to a lesson, to the example's files, or to a method that trains.
"""

import shutil
import sys
from dataclasses import replace

import numpy as np

from noisescope.engine.ood import evaluate
from noisescope.engine.ood.data.history import unwatched
from noisescope.engine.ood.data.request import example_request
from noisescope.engine.ood.demonstrations import ODIN_SCORES, STEPS, TEMPERATURES
from noisescope.engine.ood.experiment import Experiment, RunPlan
from noisescope.engine.ood.lessons import lessons
from noisescope.engine.progress import UNWATCHED
from noisescope.engine.workspace.ood_example import file_of, packed
from noisescope.resources import OOD_EXAMPLE

_ODIN_IMAGES = 500


def store(plan: RunPlan) -> None:
    training = plan.training
    stands_alone = training is not None and training.kind.stands_alone
    request = replace(plan.request, model="") if stands_alone else plan.request
    found = Experiment().renewed(request, UNWATCHED)
    if training is not None:
        found = found.extended(training, UNWATCHED, unwatched)
    for trial in found.trials:
        if trial.trained.settings.kind.becomes_model:
            kept = OOD_EXAMPLE / "lesson-classifier.safetensors"
            shutil.copyfile(trial.trained.path, kept)
            found = found.moved(trial, kept)
    file_of(plan).parent.mkdir(exist_ok=True)
    file_of(plan).write_bytes(packed(found, *{each.trained.path.parent for each in found.trials}))


def store_odin() -> None:
    settings = ({"odin.temperature": t, "odin.epsilon": e} for t in TEMPERATURES for e in STEPS)
    requests = (replace(example_request(), detectors=("odin",), settings=s) for s in settings)
    results = [evaluate(request).results[0] for request in requests]
    shape = len(TEMPERATURES), len(STEPS), _ODIN_IMAGES
    familiar, unfamiliar = (
        np.array([each[:: len(each) // _ODIN_IMAGES] for each in scores], np.float32).reshape(shape)
        for scores in ([r.familiar for r in results], [r.unfamiliar for r in results])
    )
    np.savez_compressed(ODIN_SCORES, familiar=familiar, unfamiliar=unfamiliar)


if __name__ == "__main__":
    keys = sys.argv[1:] or [*lessons(), "odin"]
    plans = (plan for key in keys if key != "odin" for plan in lessons()[key].steps.values())
    for plan in {file_of(each): each for each in plans}.values():
        store(plan)
    if "odin" in keys:
        store_odin()
