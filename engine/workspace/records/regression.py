"""What the Outliers tab stores."""

from noisescope.engine.archive.records import Record, converted, renamed
from noisescope.engine.regression.data import dataset, generator, points
from noisescope.engine.regression.diagnostics import scene
from noisescope.engine.regression.fitting import fit
from noisescope.engine.regression.nmf import comparison, damage, factors, pictures
from noisescope.engine.regression.snapshot import OutliersSnapshot
from noisescope.engine.workspace.records.version_1 import key_of, step_by_key

RECORDS: dict[type, Record] = {
    OutliersSnapshot: Record("outliers", converted("images_view", key_of)),
    scene.CurveScene: Record("curves", converted("lesson", step_by_key)),
    dataset.Dataset: Record("curves.data", renamed("recipe", "generator")),
    scene.ViewOptions: Record("curves.view"),
    points.Points: Record("curves.points"),
    fit.Settings: Record("curves.settings"),
    generator.PointGenerator: Record("curves.generator"),
    comparison.ImageScene: Record("nmf", converted("lesson", step_by_key)),
    comparison.Comparison: Record("nmf.comparison"),
    pictures.Pictures: Record("nmf.pictures"),
    damage.Damage: Record("nmf.damage"),
    factors.Factors: Record("nmf.factors"),
}
