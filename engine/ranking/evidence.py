"""The evidence behind one judge's verdict."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from noisescope.engine.arrays import Floats, Ints, Mask, dot
from noisescope.engine.phrases import counted
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.ranking import columns
from noisescope.engine.ranking.advice import Advice, advise
from noisescope.engine.ranking.audit import Audit
from noisescope.engine.ranking.files.merge import file_labels
from noisescope.engine.ranking.outside import softened
from noisescope.engine.ranking.quality import estimate_quality
from noisescope.engine.ranking.settings import Settings
from noisescope.engine.ranking.votes import Votes
from noisescope.engine.tables.names import MISSING

MOST_SURPRISES = 8
MOST_PERIODS = 12


@dataclass(frozen=True)
class Surprise:
    """A vote that a typical judge would rarely cast, and what others said about the same pair."""

    winner: str
    loser: str
    chance: float
    agreed: float
    opposed: float
    tied: float
    same_task: bool  # The counts are from this very task, not just this pair of items.
    place: str
    details: tuple[tuple[str, str], ...]

    @property
    def others(self) -> str:
        counts = ((self.opposed, "opposed"), (self.agreed, "agreed"), (self.tied, "tied"))
        said = ", ".join(f"{count:,g} {verb}" for count, verb in counts if count)
        return (said + " (same task)" * self.same_task) or "None saw this pair"


@dataclass(frozen=True)
class Period:
    label: str
    votes: float
    quality: float
    low: float
    high: float


@dataclass(frozen=True)
class Evidence:
    judge: int
    advice: Advice
    plain_facts: tuple[str, ...]
    expert_facts: tuple[str, ...]
    infit: float | None
    surprises: tuple[Surprise, ...]
    periods: tuple[Period, ...]

    @property
    def facts(self) -> tuple[str, ...]:
        return self.plain_facts + self.expert_facts


def judge_evidence(audit: Audit, judge: int, progress: Progress = UNWATCHED) -> Evidence:
    votes, graded = audit.votes, audit.grades.graded
    own = votes.judge == judge
    chance = expit(softened(1.0, graded.gap, graded.variance))  # That a typical judge picks left.
    compared = votes.decisive & (np.abs(graded.gap) > 1e-3)
    infit = _infit(votes, chance, own & compared)
    plain = (*_record(audit, judge, own, compared), *_habits(audit, judge, own))
    expert = (*([_infit_sentence(infit)] if infit is not None else []), *_weight(audit, judge))
    surprises = _surprises(audit, chance, own)
    periods = _periods(audit, np.flatnonzero(own & votes.decisive), progress)
    return Evidence(judge, advise(audit.grades, judge), plain, expert, infit, surprises, periods)


def _share(votes: Votes, hits: Mask, among: Mask) -> float | None:
    total = float(votes.count[among].sum())
    return float(votes.count[hits & among].sum()) / total if total else None


def _against(others: float | None) -> str:
    return "" if others is None else f"; the others, {others:.0%}"


def _record(audit: Audit, judge: int, own: Mask, compared: Mask) -> list[str]:
    votes, grades, facts = audit.votes, audit.grades, []
    agrees = (grades.graded.gap > 0) == (votes.outcome == 1)
    if (agreement := _share(votes, agrees, own & compared)) is not None:
        others = _against(_share(votes, agrees, ~own & compared))
        facts.append(
            f"Agreed with the ranking made from everyone else's votes in {agreement:.0%} of "
            f"votes{others}."
        )
    if checked := grades.accuracy.checked[judge]:
        right = grades.accuracy.right[judge]
        others = _against(
            grades.accuracy.others[judge] if grades.accuracy.checked.sum() > checked else None
        )
        facts.append(
            f"Got {right:,g} of {checked:,g} known answers right ({right / checked:.0%}){others}."
        )
    return facts


def _habits(audit: Audit, judge: int, own: Mask) -> list[str]:
    votes, sides, facts = audit.votes, audit.grades.sides, []
    if shown := sides.votes[judge]:
        left, rest = sides.left[judge], sides.votes.sum() - shown
        others = _against((sides.left.sum() - left) / rest if rest else None)
        facts.append(
            f"Chose the left item in {left:,g} of {shown:,g} votes ({left / shown:.0%}){others}. "
            f"On these pairs, {sides.expected_left[judge] / shown:.0%} would be expected."
        )
    if not votes.decisive.all():
        ties, others = (
            _share(votes, ~votes.decisive, own),
            _against(_share(votes, ~votes.decisive, ~own)),
        )
        facts.append(f"Called a tie in {ties:.0%} of votes{others}.")
    times = columns.seconds(votes)
    timed = np.isfinite(times)
    if (timed & own).any():
        column = next(file.reading.time for file in votes.files if file.reading.time)
        others = (
            f"; the others, {np.median(times[timed & ~own]):,.4g}" if (timed & ~own).any() else ""
        )
        facts.append(f"Median time ({column}): {np.median(times[timed & own]):,.4g}{others}.")
    return facts


def _weight(audit: Audit, judge: int) -> list[str]:
    model, fitted = audit.fit.model, audit.fit.quality[judge]
    if audit.left_out[judge] or not model.weighs_judges or model.key == Settings.model:
        return []
    if not model.fits_gamma:
        return [
            f"In the ranking, {model.label} takes {fitted:.0%} of their votes to be honest (η)."
        ]
    gamma = f"{round(fitted / audit.fit.typical_quality, 2) + 0.0:.2f}".replace("-", "−")
    return [f"In the ranking, {model.label} gives their votes the weight γ = {gamma}."]


def _infit(votes: Votes, chance: Floats, rows: Mask) -> float | None:
    """Rasch infit: squared residuals over the variance that the others' scores predict."""
    weights = votes.count * rows
    expected = dot(weights, chance * (1 - chance))
    return dot(weights, (votes.outcome - chance) ** 2) / expected if expected else None


def _infit_sentence(infit: float) -> str:
    return (
        f"Infit {infit:.2f}, where 1 is as predictable as a typical judge, and higher is "
        "more erratic."
    )


def _surprises(audit: Audit, chance: Floats, own: Mask) -> tuple[Surprise, ...]:
    votes = audit.votes
    likelihood = np.where(votes.outcome == 1, chance, 1 - chance)
    rows = np.flatnonzero(own & votes.decisive & (likelihood < 0.45))
    rows = rows[np.argsort(likelihood[rows].round(9), kind="stable")][:MOST_SURPRISES]
    tasks = columns.labels(votes, lambda file: file.reading.task).codes
    found = []
    for row in rows.tolist():
        ends = votes.left[row], votes.right[row]
        winner, loser = ends if votes.outcome[row] == 1 else ends[::-1]
        forward = (votes.left == winner) & (votes.right == loser)
        others = (forward | (votes.left == loser) & (votes.right == winner)) & ~own
        on_task = others & (tasks == tasks[row]) & (tasks != MISSING)
        among = on_task if on_task.any() else others
        won = np.where(forward, votes.outcome, 1 - votes.outcome)[among]
        agreed, opposed, tied = (
            float(votes.count[among][won == each].sum()) for each in (1, 0, 0.5)
        )
        names = votes.items[winner], votes.items[loser]
        counts = agreed, opposed, tied
        found.append(
            Surprise(
                *names, float(likelihood[row]), *counts, bool(on_task.any()), *_origin(votes, row)
            )
        )
    return tuple(found)


def _origin(votes: Votes, vote: int) -> tuple[str, tuple[tuple[str, str], ...]]:
    """Where a vote stands in its file, and what else that row holds."""
    if not votes.files:
        return f"vote {votes.entry[vote] + 1}", ()
    file, entry = votes.files[votes.file[vote]], votes.entry[vote]
    cells = (
        (name, file.table.text(name)[int(file.place[entry])])
        for name in columns.other_columns(file)
    )
    row = f"row {file.tally.rows[entry]}"
    place = row if len(votes.files) == 1 else f"{file.name}, {row}"
    return place, tuple((name, cell) for name, cell in cells if cell)


def _periods(audit: Audit, rows: Ints, progress: Progress) -> tuple[Period, ...]:
    if len(rows) < 2 or audit.grades.consensus == "none":
        return ()
    labels, part = _split(audit.votes.take(rows))
    graded = replace(audit.grades.graded.take(rows), judge=part)
    quality = estimate_quality(graded, len(labels), progress)
    cast = np.bincount(part, graded.total)
    return tuple(Period(label, float(cast[n]), *quality[n]) for n, label in enumerate(labels))


def _split(votes: Votes) -> tuple[list[str], Ints]:
    """One judge's votes by file, else by date, else into the halves of the file's order."""
    files, part = np.unique(votes.file, return_inverse=True)
    if len(files) > 1:
        names = file_labels(votes.files)
        return [names[index] for index in files], part
    days = columns.days(votes)
    if np.isfinite(days).all():
        dates = np.floor(days).astype(np.int64)
        weeks = (dates - (dates + 3) % 7).astype("datetime64[D]")  # Each week's Monday.
        each_day = dates.astype("datetime64[D]")
        by_month, by_year = each_day.astype("datetime64[M]"), each_day.astype("datetime64[Y]")
        for prefix, starts in (("", each_day), ("Week of ", weeks), ("", by_month), ("", by_year)):
            distinct, part = np.unique(starts, return_inverse=True)
            if 1 < len(distinct) <= MOST_PERIODS:
                return [f"{prefix}{start}" for start in distinct], part
    later = (np.arange(len(votes)) >= len(votes) / 2).astype(np.int64)
    sizes = np.bincount(later)
    return [f"First {counted(sizes[0], 'row')}", f"Last {counted(sizes[1], 'row')}"], later
