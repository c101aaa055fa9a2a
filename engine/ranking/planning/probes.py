"""Easy questions. They tell little about the items, and the most about a judge."""

from collections import Counter

import numpy as np

from noisescope.engine.ranking.planning.beliefs import ItemBeliefs
from noisescope.engine.ranking.planning.dealer import Dealer
from noisescope.engine.ranking.planning.questions import Pool

_MOST_KEPT = 3000
_SHOWINGS = 3  # Of one item to one judge. More would let a single taste decide their verdict.


class Probes:
    """Every judge gets them in the same order, the easiest first, and so meets the others there."""

    def __init__(self, pool: Pool, items: ItemBeliefs) -> None:
        found = pool.questions(pool.far_apart())
        ease = np.abs(found.gaps) - np.sqrt(found.variances)
        ease[items.groups[found.first] != items.groups[found.second]] = 0
        order = np.argsort(-ease, kind="stable")[:_MOST_KEPT]
        found = found.take(order[ease[order] > 0])
        pairs = zip(found.first.tolist(), found.second.tolist(), strict=True)
        self._easiest = list(zip(found.numbers.tolist(), pairs, strict=True))
        self._given: Counter[int] = Counter()

    def deal(self, dealer: Dealer, judge: int, share: float) -> None:
        """Until they are that share of all the judge's votes, or none is left."""
        wanted = round(share * (dealer.votes_of(judge) + dealer.owed[judge])) - self._given[judge]
        for showings in (_SHOWINGS, np.inf):
            for number, items in self._easiest:
                if wanted <= 0 or judge not in dealer.owed:
                    return
                if not dealer.has_had(judge, number) and dealer.times_seen(judge, items) < showings:
                    dealer.give(judge, number, items, is_probe=True)
                    self._given[judge] += 1
                    wanted -= 1
