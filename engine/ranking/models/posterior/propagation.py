"""Expectation propagation: replace each vote by the Gaussians that move the beliefs as it does."""

from collections.abc import Iterator
from copy import copy, deepcopy
from functools import partial

import numpy as np

from noisescope.engine.arrays import Floats, keep_freed_memory
from noisescope.engine.cores import side_by_side
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.models.posterior import judges
from noisescope.engine.ranking.models.posterior.design import Design
from noisescope.engine.ranking.models.posterior.gaussian import Gaussian
from noisescope.engine.ranking.models.posterior.items import ItemBeliefs
from noisescope.engine.ranking.models.posterior.likelihood import Moments, TiltedMoments

_BLOCK = 2**15  # Entries at a time: temporaries of this size stay in the processor's cache.
_MOST_SWEEPS = 300
_FIRST_STEP, _LEAST_STEP = 0.9, 0.3
SETTLED = 5e-3  # The most that a sweep may still move a score or a γ, in standard errors.


class Propagation:
    """Each entry has a *site* for its gap, one for its judge's γ, and one for their lean.

    A belief is the prior times the sites. A vote's *cavity* is the belief without its own site.
    """

    def __init__(self, design: Design, progress: Progress) -> None:
        keep_freed_memory()
        self.design = design
        entries, n_judges = len(design.cell), design.n_judges
        self.items = ItemBeliefs(design, progress)
        self.qualities = judges.Qualities(n_judges)
        self.leans = judges.SideBiases(design) if design.side.any() else None
        self.widths = judges.TieWidths(design) if design.count[design.sign == 0].any() else None
        self.gap_sites, self._gamma_sites = Gaussian.flat(entries), Gaussian.flat(entries)
        self._lean_sites = Gaussian.flat(entries if self.leans else 0)
        self._own_copies, self._starts = np.minimum(design.count, 1), range(0, entries, _BLOCK)
        self.moves: list[float] = []

    def resumed_on(self, design: Design, progress: Progress) -> "Propagation":
        """For the same entries with other counts, starting from where this has got to."""
        other = Propagation(design, progress)
        sites = deepcopy((self.gap_sites, self._gamma_sites, self._lean_sites))
        other.gap_sites, other._gamma_sites, other._lean_sites = sites
        other.qualities, other.leans = deepcopy((self.qualities, self.leans))
        if other.widths and self.widths:
            other.widths = deepcopy(self.widths)
        other.items.score_variance = self.items.score_variance
        other.items.task_variance = self.items.task_variance if len(design.shows_effect) else 0.0
        other.items.end_variances = self.items.end_variances
        other._gather(progress)
        return other

    def branch(self) -> "Propagation":
        """A copy on which `settle_items` can be tried."""
        other = copy(self)
        other.items, other.gap_sites = copy(self.items), deepcopy(self.gap_sites)
        return other

    def settle_items(self, progress: Progress) -> None:
        """After a change to the items' prior, with the judges held."""
        design, items = self.design, self.items
        items.absorb(items.cells, progress)
        for _ in range(2):
            cells = items.cell_beliefs()
            for rows, tilted in self._tilted_moments(cells, self._own_copies, self._starts):
                self.gap_sites[rows].move_towards(tilted.gap_sites(), 1.0)
            items.absorb((self.gap_sites**design.count).products(design.cell), progress)

    @property
    def settled(self) -> bool:
        return self.moves[-1] < SETTLED

    def run(self, progress: Progress) -> "Propagation":
        before = self._estimates()[0]
        while len(self.moves) < _MOST_SWEEPS:
            self._sweep(progress)
            now, errors = self._estimates()
            self.moves.append(float(np.abs((now - before) / errors).max()))
            before = now
            if self.settled:
                break
        self.items.absorb(self.items.cells, progress, tolerance=1e-6)
        return self

    def _estimates(self) -> tuple[Floats, Floats]:
        """Scores and γ with their standard errors, free of the scale that they trade."""
        items, gamma = self.items, self.qualities.beliefs
        values = np.concatenate([items.scores, gamma.mean])
        variances = 1 / items.precisions + np.sum(items.drift_errors() ** 2, axis=1)
        return values, np.sqrt(np.concatenate([variances, gamma.variance]))

    def _sweep(self, progress: Progress) -> None:
        design, cells = self.design, self.items.cell_beliefs()
        # Steps shorten whenever a sweep has moved things further than the one before.
        setbacks = np.count_nonzero(np.diff(self.moves[1:]) > 0)
        step = max(_FIRST_STEP * 0.85**setbacks, _LEAST_STEP) if self.moves else 1.0
        by_width = np.zeros(len(design.cell) if self.widths else 0)

        def update(starts: range) -> None:
            for rows, tilted in self._tilted_moments(cells, self._own_copies, starts):
                progress.check()
                self.gap_sites[rows].move_towards(tilted.gap_sites(), step)
                if self.moves:
                    self._gamma_sites[rows].move_towards(tilted.gamma_sites(), step)
                if self.leans:
                    self._lean_sites[rows].move_towards(tilted.lean_sites(), step)
                if self.widths:
                    by_width[rows] = tilted.by_width

        even, odd = (partial(update, self._starts[first::2]) for first in (0, 1))
        side_by_side(even, odd, len(design.cell))
        if self.moves:
            self.items.learn(cells)
        if self.widths:
            self.widths.learn(by_width, design, step)
        self._gather(progress)

    def _gather(self, progress: Progress) -> None:
        design = self.design

        def by_judge(sites: Gaussian) -> Gaussian:
            return (sites**design.count).products(design.judge, design.n_judges)

        of_judges, of_cells = side_by_side(
            lambda: by_judge(self._gamma_sites),
            lambda: (self.gap_sites**design.count).products(design.cell),
            len(design.cell),
        )
        size = self.qualities.learn(of_judges, design)
        self._gamma_sites.divide_by(size)
        # Scores take up the change of scale, but for the share that their own step has made.
        stretch = size ** float(1 - self.items.determined().mean() ** 2)
        self.gap_sites.divide_by(1 / stretch)
        of_cells.divide_by(1 / stretch)
        self.items.multiply_by(stretch)
        self.items.absorb(of_cells, progress)
        if self.leans:
            self.leans.learn(by_judge(self._lean_sites), design)

    def _tilted_moments(
        self, cells: Gaussian, own: Floats, starts: range
    ) -> Iterator[tuple[slice, TiltedMoments]]:
        """The entries in blocks, under the beliefs without `own` copies of their sites."""
        design, qualities = self.design, self.qualities.beliefs
        leans = self.leans.beliefs if self.leans else None
        widths = self.widths.values if self.widths else None
        for start in starts:
            rows = slice(start, start + _BLOCK)
            judge, copies = design.judge[rows], own[rows]
            gap = Moments.of(cells[design.cell[rows]] / self.gap_sites[rows] ** copies)
            gamma = Moments.of(qualities[judge] / self._gamma_sites[rows] ** copies)
            lean = Moments.of(leans[judge] / self._lean_sites[rows] ** copies) if leans else None
            width = None if widths is None else widths[judge]
            yield rows, TiltedMoments(gap, gamma, lean, width, design.sign[rows], design.side[rows])

    def chances(self) -> Floats:
        """That each vote's judge picks its winner, if they are shown the same again."""
        cells, none = self.items.cell_beliefs(), np.zeros(len(self.design.cell))
        blocks = self._tilted_moments(cells, none, self._starts)
        of_entries: Floats = np.exp(np.concatenate([tilted.win.log_chance for _, tilted in blocks]))
        return of_entries[self.design.entry]
