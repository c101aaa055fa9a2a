"""Which item of each pair goes on the left."""

from collections import defaultdict

import numpy as np

from noisescope.engine.arrays import Ints, Mask
from noisescope.engine.ranking.planning.questions import Questions

_PASSES = 4


def turned(questions: Questions, judge: Ints, is_probe: Mask, is_fixed: Mask) -> Mask:
    """Where the second item goes on the left.

    Each item and each question is on either side about equally often. So is the likelier winner,
    for each judge, among their probes and among the rest: always picking one side earns nothing.
    """
    ways = np.zeros(len(judge), np.int64).tolist()
    leans: defaultdict[object, int] = defaultdict(int)
    columns = questions.first, questions.second, questions.numbers, judge, is_probe
    tallies = [
        ((first, 1), (second, -1), (("pair", number), 1), ((who, probe), favourite))
        for first, second, number, who, probe, favourite in zip(
            *(column.tolist() for column in (*columns, np.sign(questions.gaps))), strict=True
        )
    ]
    for _ in range(_PASSES):
        for vote, (own, fixed) in enumerate(zip(tallies, is_fixed.tolist(), strict=True)):
            was = ways[vote]
            lean = sum(sign * (leans[key] - was * sign) for key, sign in own)
            # Where it makes no odds, turning lets a later vote mend what none could alone.
            ways[vote] = way = 1 if fixed or lean < 0 else -1 if lean else -was or (-1) ** vote
            for key, sign in own if way != was else ():
                leans[key] += (way - was) * sign
    return np.array(ways) < 0
