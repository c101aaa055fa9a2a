"""The whole analysis of a set of votes: a ranking, and a grade for every judge."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from noisescope.engine.arrays import Ints, Mask, dot
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import listed, quoted
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.ranking.contests import Contests
from noisescope.engine.ranking.fit import Fit, fit_model
from noisescope.engine.ranking.grades import Grades, grade_judges
from noisescope.engine.ranking.known import Known
from noisescope.engine.ranking.models import MODELS
from noisescope.engine.ranking.settings import Settings
from noisescope.engine.ranking.standings import Standings, ranks
from noisescope.engine.ranking.votes import Votes


@dataclass(frozen=True, eq=False)
class Audit:
    votes: Votes
    settings: Settings
    known: Known | None
    left_out: Mask
    trusted: Mask
    used: Mask  # The votes behind the ranking.
    fit: Fit
    standings: Standings
    grades: Grades
    plain_ranks: Ints  # Under BTL, where every vote counts the same.
    ranks_without_flagged: Ints | None

    @property
    def counted_votes(self) -> Votes:
        """The votes of the judges who are not left out, ties included."""
        return self.votes.take(~self.left_out[self.votes.judge])

    @property
    def contests(self) -> Contests:
        """What the ranking was fitted to, before any dominant judge was weighed down."""
        return Contests.of(self.votes.take(self.used))

    @property
    def votes_used(self) -> float:
        return float(self.votes.count[self.used].sum())


def audit_votes(
    votes: Votes,
    settings: Settings | None = None,
    *,
    leave_out: Collection[str] = (),
    trust: Collection[str] = (),
    known: Known | None = None,
    progress: Progress = UNWATCHED,
) -> Audit:
    """Rank the items and grade the judges.

    Judges in `leave_out` are still graded, but their votes count for nothing. Those in `trust`
    settle which way is up, where otherwise the majority would.
    """
    settings = settings or Settings()
    _check(votes, settings, [*leave_out, *trust], known)
    left_out, trusted = votes.marks_judges(leave_out), votes.marks_judges(trust)
    counting = ~left_out[votes.judge]
    used = counting & votes.decisive if settings.ties == "drop" else counting
    if not used.any():
        why = "every vote is a tie, and ties are dropped" if counting.any() else "all are left out"
        raise InputError(f"No votes are left to rank by: {why}.")

    progress.report("Fitting the ranking", 0.1)
    contests = Contests.of(votes.take(used))
    fit = reference = fit_model(contests, settings, progress=progress)
    progress.report("Grading the judges", 0.45)
    has_ties = not votes.decisive[used].all()
    if has_ties or replace(settings, ties="half") != Settings():
        decisive = Contests.of(votes.take(counting & votes.decisive)) if has_ties else contests
        reference = fit_model(decisive, Settings(), progress=progress)
    grades = grade_judges(votes, reference, trusted & ~left_out, known, progress)
    direction = -1 if grades.turned else 1
    if (
        fit.model.reverses_judges
        and grades.anchored
        and direction * dot(fit.scores, reference.scores) < 0
    ):
        fit = fit.turned_round()

    progress.report("Checking how firm the ranking is", 0.8)
    plain = fit
    if settings.model != "btl":
        plain = fit_model(
            contests.pooled, Settings("btl", priors=settings.priors), progress=progress
        )
    without = _without(contests, grades.flagged & ~left_out, fit, settings, progress)
    plain_ranks = ranks(plain.scores, contests.groups)
    return Audit(
        votes=votes,
        settings=settings,
        known=known,
        left_out=left_out,
        trusted=trusted,
        used=used,
        fit=fit,
        standings=Standings.of(fit),
        grades=grades,
        plain_ranks=plain_ranks,
        ranks_without_flagged=without,
    )


def _check(votes: Votes, settings: Settings, named: list[str], known: Known | None) -> None:
    if settings.model not in MODELS:
        raise InputError(
            f"There is no model {quoted(settings.model)}. Choose from {listed([*MODELS])}."
        )
    if strangers := sorted(set(named) - set(votes.judges)):
        raise InputError(f"No judge is called {listed([quoted(name) for name in strangers])}.")
    if known is not None and not known.places_in(votes):
        raise InputError(
            f"{known.name} names none of the items in the votes, such as {quoted(votes.items[0])}."
        )


def _without(
    contests: Contests, judges: Mask, fit: Fit, settings: Settings, progress: Progress
) -> Ints | None:
    """The ranks once some judges' votes are set aside; None if that is nobody or everybody."""
    rest = contests.take(~judges[contests.judge])
    if len(rest) in (0, len(contests)):
        return None
    scores = fit_model(rest, settings, fit.prior, progress).scores
    return ranks(scores, contests.groups)
