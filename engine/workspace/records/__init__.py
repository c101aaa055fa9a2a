"""The workspace's format: the key under which each class is stored, and its migrations.

A class can be renamed freely. To rename or remove a field, or change what its values mean, add a
migration to its record. A field with a default can simply be added.
"""

from noisescope.engine import images, tables
from noisescope.engine.archive import Format
from noisescope.engine.archive.records import Record, renamed
from noisescope.engine.tables.values import names, tally
from noisescope.engine.workspace import contents, courses
from noisescope.engine.workspace.records import ood, ranking, regression, version_1

RECORDS: dict[type, Record] = {
    contents.Workspace: Record("workspace", renamed("scenes", "earlier_scenes")),
    courses.Course: Record("workspace.course"),
    courses.Slide: Record("workspace.scene"),
    contents.Locations: Record("workspace.locations"),
    images.Preprocessing: Record("images.preprocessing"),
    tables.Table: Record("table"),
    tables.TableOptions: Record("table.options"),
    tables.Pasted: Record("table.pasted"),
    names.Coded: Record("table.names"),
    tally.Tally: Record("table.tally"),
    tally.LeftOut: Record("table.left-out"),
    **regression.RECORDS,
    **ranking.RECORDS,
    **ood.RECORDS,
}

FORMAT = Format("noisescope-workspace", RECORDS, [version_1.with_keys])
