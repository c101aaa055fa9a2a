"""`noisescope fit`: a curve under each loss, with its intervals and its outliers."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import Any

from noisescope.app.cli.output import Output
from noisescope.app.cli.regression.fit_output import fit_output
from noisescope.app.cli.reports import check_report, is_document, write_report
from noisescope.app.cli.table_flags import add_table_flags, source, table_options
from noisescope.app.cli.targets import check_overwriting, check_tables
from noisescope.engine.errors import InputError
from noisescope.engine.progress import Progress
from noisescope.engine.regression import Settings
from noisescope.engine.regression.data.dataset import Columns, Dataset
from noisescope.engine.regression.data.reading import open_table
from noisescope.engine.regression.diagnostics.scene import CurveScene, ViewOptions
from noisescope.engine.regression.explanations.groups import fit_groups
from noisescope.engine.regression.export.report import fit_report
from noisescope.engine.regression.export.table import export_fits
from noisescope.engine.regression.fitting.fit import FORMULA, POLYNOMIAL
from noisescope.engine.regression.fitting.losses import DEFAULT_LOSSES, LOSSES
from noisescope.engine.regression.fitting.nonlinear.curves import CURVES


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a table; - reads standard input")
    add = parser.add_argument_group("columns, by name or number").add_argument
    add("--x", metavar="COL", help="the column for x; or row-number")
    add("--y", metavar="COL", action="append", help="the column for y; repeat it for replicates")
    many: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
    add("--also", metavar="COL", help="further predictors; may repeat", **many)
    add("--by", default="", metavar="COL", help="fit each group in this column apart")
    add("--label", metavar="COL", help="the column that names the rows")
    add("--leave-out", type=int, metavar="ROW", help="rows not to fit; may repeat", **many)

    add = parser.add_argument_group("the fit").add_argument
    add("--curve", choices=(POLYNOMIAL, *CURVES), help="(default polynomial)")
    add("--formula", metavar="TEXT", help="your own curve, as in 'a*exp(-k*x) + c'")
    add("--baseline", action=BooleanOptionalAction, help="add a constant to a built-in curve")
    add("--degree", type=int, metavar="N", help="of a polynomial: 0 to 12 (default 1)")
    add("--sigma", type=float, metavar="S", help="σ, in y's units (default automatic)")
    add("--ridge", type=float, default=0.0, metavar="L", help="λ (default 0)")
    add(
        "--losses",
        default=",".join(DEFAULT_LOSSES),
        metavar="A,B",
        help=f"any of {', '.join(LOSSES)} (default: {', '.join(DEFAULT_LOSSES)})",
    )

    add = parser.add_argument_group("results").add_argument
    add("--read-back", type=float, metavar="Y", help="give the x for each y", **many)
    add("--export", type=Path, metavar="FILE", help="the table with its fits, as .xlsx or .csv")
    add("--report", type=Path, metavar="FILE", help="a report, as .html or .pdf")
    add("--log-x", action=BooleanOptionalAction, help="a logarithmic x axis in the report")
    add("--log-y", action="store_true", help="a logarithmic y axis in the report")
    add_table_flags(parser)


def run(arguments: Namespace, progress: Progress) -> Output:
    check_tables(arguments.export)
    check_report(arguments.report)
    check_overwriting([arguments.export, arguments.report], [arguments.file])
    settings, opened = _settings(arguments), source(arguments.file)
    table = open_table(opened, table_options(arguments), progress)
    y, *replicates = arguments.y or [None]
    columns = Columns(arguments.x, y, arguments.also, arguments.by, arguments.label, replicates)
    data = Dataset.read(opened, table, columns)
    usual = settings.curve in CURVES and CURVES[settings.curve].log_axis
    view = ViewOptions(
        "welsch" if "welsch" in settings.losses else settings.losses[-1],
        log_x=usual if arguments.log_x is None else arguments.log_x,
        log_y=arguments.log_y,
    )
    scene = CurveScene(data, data.points, settings, view).leaving_out(arguments.leave_out)
    if missing := set(arguments.leave_out) - set(scene.left_out_rows):
        raise InputError(f"Row {min(missing)} cannot be left out: it is not one of the points.")
    groups = fit_groups(scene, progress)
    output = fit_output(groups, arguments.read_back)
    if is_document(arguments.report):
        write_report(fit_report(groups), arguments.report, progress)
    elif arguments.report:
        export_fits(groups, arguments.report, progress)
    if arguments.export:
        export_fits(groups, arguments.export, progress)
    return output


def _settings(arguments: Namespace) -> Settings:
    if arguments.formula is not None and arguments.curve:
        raise InputError("Give --curve or --formula, not both.")
    curve = arguments.curve or (POLYNOMIAL if arguments.formula is None else FORMULA)
    if arguments.degree is not None and curve != POLYNOMIAL:
        raise InputError("Only a polynomial has a --degree.")
    if arguments.baseline is not None and (curve not in CURVES or CURVES[curve].baseline is None):
        raise InputError("A baseline can be chosen for exponential, power, saturation and peak.")
    losses = tuple(name.strip().lower() for name in arguments.losses.split(","))
    degree = 1 if arguments.degree is None else arguments.degree
    own = curve, arguments.baseline, arguments.formula or ""
    return Settings(degree, arguments.sigma, arguments.ridge, losses, *own)
