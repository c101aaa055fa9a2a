"""What the Out of distribution tab stores."""

from noisescope.engine.archive.records import Record, converted, renamed
from noisescope.engine.ood import experiment
from noisescope.engine.ood.data import description, history, outputs, request
from noisescope.engine.ood.detectors.detector import Fitted
from noisescope.engine.ood.evaluation import classes, results
from noisescope.engine.ood.screening.calibration import Calibration
from noisescope.engine.ood.screening.results import Screening
from noisescope.engine.ood.snapshot import OodSnapshot, ScreeningForm
from noisescope.engine.ood.training import one_class, settings, trained, trial
from noisescope.engine.workspace.records.version_1 import key_of, step_by_key

RECORDS: dict[type, Record] = {
    OodSnapshot: Record(
        "ood",
        converted("lesson", step_by_key),
        renamed("recipe", "training"),
        renamed("survey", "experiment"),
        converted("lesson", lambda old: ["generated", "gan"] if old[0] == "generated" else old),
    ),
    experiment.Focus: Record("ood.focus", converted("view", key_of)),
    request.Request: Record("ood.request"),
    experiment.Experiment: Record("ood.survey"),
    description.Description: Record("ood.model"),
    classes.Classes: Record("ood.classes"),
    outputs.Skipped: Record("ood.skipped"),
    Fitted: Record("ood.detector"),
    results.Evaluation: Record("ood.evaluation"),
    results.Scored: Record("ood.scored", renamed("keepsake", "stored_images")),
    results.StoredImages: Record("ood.images"),
    results.Result: Record("ood.result"),
    results.Pin: Record("ood.pin"),
    ScreeningForm: Record("screening.form"),
    Screening: Record("screening"),
    Calibration: Record("screening.calibration"),
    settings.TrainingSettings: Record(
        "training.settings",
        # At first only a GAN made outliers.
        lambda old: old | {"outliers": "gan"} if old["method"] == "generated-outliers" else old,
    ),
    trial.Trial: Record("training.trial"),
    trained.Trained: Record(
        "training.model", renamed("course", "history"), renamed("recipe", "settings")
    ),
    history.TrainingHistory: Record("training.history"),
    one_class.OneClass: Record("training.one-class", renamed("recipe", "settings")),
}
