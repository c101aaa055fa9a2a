"""The whole analysis of a set of votes: a ranking, and a grade for every judge."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from noisescope.engine.arrays import Ints, Mask, dot
from noisescope.engine.cores import side_by_side
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import listed, quoted
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.ranking.audit.conduct.copying import Meetings, find_copying
from noisescope.engine.ranking.audit.grading.agreement import Agreement
from noisescope.engine.ranking.audit.grading.chance_flags import chance_flags
from noisescope.engine.ranking.audit.grading.grades import Grades, grade_judges
from noisescope.engine.ranking.audit.reliability import Reliability
from noisescope.engine.ranking.audit.standings import Standings, ranks_under
from noisescope.engine.ranking.data.contests import Contests
from noisescope.engine.ranking.data.known_answers import KnownAnswers
from noisescope.engine.ranking.data.votes import Votes
from noisescope.engine.ranking.models.catalogue import BTL, MODELS
from noisescope.engine.ranking.models.point_estimate.fit import PointEstimate, fit_model
from noisescope.engine.ranking.models.posterior.design import Design
from noisescope.engine.ranking.models.posterior.posterior import Posterior, infer
from noisescope.engine.ranking.models.settings import STARTS, TIES, UPDATES, Settings

# Each judge who is left out or copies is graded in a fit of their own, up to these totals.
_MOST_REFITS, _MOST_REFITTED_VOTES = 30, 1_000_000


@dataclass(frozen=True, eq=False)
class Audit:
    """What `audit_votes` found.

    Attributes
    ----------
    votes : Votes
        Its `items` and `judges` give the order of every array here.
    standings : Standings
        The items' scores, intervals and ranks.
    grades : Grades
        The judges' qualities and verdicts.
    left_out, trusted : ndarray of bool, shape (n_judges,)
    chance_flags : float
        How many flags as many honest judges would get, on the same pairs.
    """

    votes: Votes
    settings: Settings
    known: KnownAnswers | None
    left_out: Mask
    trusted: Mask
    used: Mask  # The votes behind the ranking.
    fit: PointEstimate | Posterior  # Behind the ranking.
    posterior: Posterior  # Behind the grades and the reliability. By default, the same.
    standings: Standings
    grades: Grades
    chance_flags: float
    agreement: Agreement
    reliability: Reliability
    btl_ranks: Ints  # Under BTL, where every vote counts the same.
    ranks_without_flagged: Ints | None

    @property
    def converged(self) -> bool:
        return self.fit.converged and self.posterior.converged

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
    known: KnownAnswers | None = None,
    progress: Progress = UNWATCHED,
) -> Audit:
    """Rank the items and grade the judges.

    Parameters
    ----------
    votes : Votes
    settings : Settings, optional
        How the ranking is fitted. The verdicts do not depend on it.
    leave_out : collection of str, default=()
        Judges who are still graded, but whose votes count for nothing.
    trust : collection of str, default=()
        Judges who settle which way is up, where otherwise the majority would.
    known : KnownAnswers, optional
        From `read_known`, to check each judge's votes against.
    progress : Progress, optional
        Receives reports, and can cancel the work.

    Returns
    -------
    Audit

    Raises
    ------
    InputError
        If a model or a judge is unknown, or no votes are left to rank by.

    References
    ----------
    The default model, GBTL, is from Jin, Xu, Gu and Farnoud (AAAI 2020). docs/methods.md has the
    posterior, the other models and the rules behind the verdicts.
    """
    settings = settings or Settings()
    leave_out, trust = [*map(str, leave_out)], [*map(str, trust)]  # Judges may be given as numbers.
    _check(votes, settings, [*leave_out, *trust], known)
    left_out, trusted = votes.marks_judges(leave_out), votes.marks_judges(trust)
    counting = ~left_out[votes.judge]
    used = counting & votes.decisive if settings.ties == "drop" else counting
    if not used.any():
        why = "every vote is a tie, and ties are dropped" if counting.any() else "all are left out"
        raise InputError(f"No votes are left to rank by: {why}.")

    progress.report("Fitting the ranking", 0.1)
    everyone = Design.of(votes)
    design = everyone.without(left_out)
    posterior, meetings = side_by_side(
        lambda: infer(design, progress), lambda: Meetings.of(design), len(votes)
    )
    copying = find_copying(meetings, posterior)
    if copying.pairs:
        posterior = infer(replace(everyone, counted=copying.counted_once(design)), progress)
    fit: PointEstimate | Posterior = posterior
    if settings.is_point_estimate:
        fit = fit_votes(votes.take(used), settings, progress)
    elif (used != counting).any():
        fit = infer(Design.of(votes.take(used), posterior.design.counted[used]), progress)

    def judges() -> tuple[Grades, float]:
        grades = grade_judges(posterior, trusted, known, copying, progress)
        chance = chance_flags(grades, progress)
        apart = np.flatnonzero(left_out | copying.finding.named).tolist()
        if len(apart) <= np.clip(_MOST_REFITTED_VOTES // len(votes), 1, _MOST_REFITS):
            for judge in apart:
                absent = left_out & (np.arange(len(left_out)) != judge) | copying.partners(judge)
                back = infer(everyone.without(absent), progress)
                own = grade_judges(back, trusted, known, copying, progress)
                grades = grades.with_judge_from(own, judge)
        return grades, chance

    def items() -> tuple[Standings, Reliability, Agreement, Ints]:
        measured = Standings.of(posterior, progress)
        reliability = Reliability.of(posterior, measured, progress)
        btl_ranks = _btl_ranks(fit, votes, used, settings, progress)
        return measured, reliability, Agreement.of(posterior.design), btl_ranks

    progress.report("Grading the judges", 0.45)
    (grades, chance), (measured, reliability, agreement, btl_ranks) = side_by_side(
        judges, items, len(votes)
    )
    if grades.anchored:
        fit = _aligned(fit, posterior.mirrored() if grades.turned else posterior)

    progress.report("Checking how firm the ranking is", 0.8)
    rest = _without(fit, votes, used, grades.flagged & ~left_out, settings, progress)
    groups = fit.contests.groups
    return Audit(
        votes=votes,
        settings=settings,
        known=known,
        left_out=left_out,
        trusted=trusted,
        used=used,
        fit=fit,
        posterior=posterior,
        standings=measured if fit is posterior else Standings.of(fit, progress),
        grades=grades,
        chance_flags=chance,
        agreement=agreement,
        reliability=replace(reliability, value=grades.credence * reliability.value),
        btl_ranks=btl_ranks,
        ranks_without_flagged=ranks_under(_aligned(rest, fit), groups, progress) if rest else None,
    )


def fit_votes(
    votes: Votes, settings: Settings, progress: Progress = UNWATCHED
) -> PointEstimate | Posterior:
    if settings.is_point_estimate:
        return fit_model(Contests.of(votes), settings, progress=progress)
    return infer(Design.of(votes), progress)


def _check(votes: Votes, settings: Settings, named: list[str], known: KnownAnswers | None) -> None:
    if not isinstance(votes, Votes):
        raise InputError(
            f"A {type(votes).__name__} cannot be audited. Make votes of it with read_votes, "
            "Votes.from_frame or Votes.from_arrays."
        )
    if settings.model not in MODELS:
        raise InputError(
            f"There is no model {quoted(settings.model)}. Choose from {listed([*MODELS])}."
        )
    for name, allowed in {"ties": TIES, "updates": UPDATES, "start": STARTS}.items():
        if (value := getattr(settings, name)) not in allowed:
            raise InputError(f"{name} must be one of {listed(allowed)}, not {quoted(str(value))}.")
    if strangers := sorted(set(named) - set(votes.judges)):
        raise InputError(f"No judge is called {listed([quoted(name) for name in strangers])}.")
    if known is not None and known.by_task and not known.pairs:
        if np.isnan(known.outcomes(votes)).all():
            tasks = listed([quoted(task) for task in known.absent_tasks(votes)])
            raise InputError(f"{known.name} answers no task in the votes. It has {tasks}.")
    elif known is not None and not known.places_in(votes):
        raise InputError(
            f"{known.name} names none of the items in the votes, such as {quoted(votes.items[0])}."
        )


def _aligned(
    fit: PointEstimate | Posterior, leader: PointEstimate | Posterior
) -> PointEstimate | Posterior:
    """`fit` or its mirror image, if its model has one, whichever agrees with `leader`."""
    opposed = fit.model.reverses_judges and dot(fit.scores, leader.scores) < 0
    return fit.mirrored() if opposed else fit


def _btl_ranks(
    fit: PointEstimate | Posterior, votes: Votes, used: Mask, settings: Settings, progress: Progress
) -> Ints:
    plain = fit
    if not fit.model.is_plain_btl:
        pairs = Contests.of(votes.take(used)) if isinstance(fit, PointEstimate) else fit.contests
        plain = fit_model(pairs.pooled, Settings(BTL.key, priors=settings.priors), None, progress)
    return ranks_under(plain, fit.contests.groups, progress)


def _without(
    fit: PointEstimate | Posterior,
    votes: Votes,
    used: Mask,
    judges: Mask,
    settings: Settings,
    progress: Progress,
) -> PointEstimate | Posterior | None:
    """The fit once some judges' votes are set aside; None if that is nobody's or everybody's."""
    kept = used & ~judges[votes.judge]
    if (kept == used).all() or not kept.any():
        return None
    if isinstance(fit, Posterior):
        return fit.without(judges, progress)
    return fit_model(Contests.of(votes.take(kept)), settings, fit.prior, progress)
