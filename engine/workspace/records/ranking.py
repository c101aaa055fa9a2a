"""What the Judges tab stores."""

from noisescope.engine.archive.records import Record, converted, renamed
from noisescope.engine.ranking import rounds, simulation, study
from noisescope.engine.ranking.data import known_answers
from noisescope.engine.ranking.files import contents, reading, sheets, vote_file
from noisescope.engine.ranking.groups import splits
from noisescope.engine.ranking.labels import labelling
from noisescope.engine.ranking.marks import marking
from noisescope.engine.ranking.models import settings
from noisescope.engine.ranking.snapshot import JudgesSnapshot

RECORDS: dict[type, Record] = {
    JudgesSnapshot: Record(
        "judges",
        renamed("normalised", "earlier_scale"),
        converted("earlier_scale", lambda normalised: "normalised" if normalised else ""),
    ),
    study.Study: Record("judges.study", renamed("recipe", "simulation")),
    study.Decision: Record("judges.decision"),
    settings.Settings: Record("judges.settings"),
    vote_file.VoteFile: Record("judges.file"),
    reading.Reading: Record("judges.reading"),
    known_answers.KnownAnswers: Record("judges.known"),
    known_answers.TaskAnswer: Record("judges.task-answer"),
    labelling.Labelling: Record("judges.labelling"),
    contents.ItemFolder: Record("judges.folder"),
    contents.Item: Record("judges.item"),
    rounds.Collecting: Record("judges.collecting"),
    rounds.Round: Record("judges.round"),
    sheets.NamedSheet: Record("judges.sheet"),
    marking.Marking: Record("judges.marking"),
    splits.Variable: Record("judges.variable"),
    simulation.CrowdSettings: Record("judges.crowd"),
    simulation.PaperCrowdSettings: Record("judges.paper-crowd"),
}
