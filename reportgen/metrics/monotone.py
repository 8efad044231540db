"""The positive rate at each score, assuming only that a more positive score is never less risky."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.cases import Floats
from reportgen.core.tally import Tally
from reportgen.metrics.variance import dot

_BANDS = 200
"""So many bands hold equal shares of the cases, and as many again equal shares of each outcome."""


def rising_rates(positives: Floats, mass: Floats) -> Floats:
    """Isotonic regression by pooling adjacent violators. scipy's is slow to import."""
    pools: list[tuple[float, float, int]] = []
    for pool_positives, pool_mass in zip(positives.tolist(), mass.tolist(), strict=True):
        pool = pool_positives, pool_mass, 1
        while pools and pools[-1][0] * pool[1] >= pool[0] * pools[-1][1]:
            earlier = pools.pop()
            pool = earlier[0] + pool[0], earlier[1] + pool[1], earlier[2] + pool[2]
        pools.append(pool)
    pooled_positives, pooled_mass, lengths = np.array(pools).T
    return np.repeat(pooled_positives / pooled_mass, lengths.astype(np.int64))


@dataclass(frozen=True, eq=False)
class RateByScore:
    """Bands run from the most positive score to the least, as a tally does."""

    last_scores: Floats
    rates: Floats

    @classmethod
    def of(cls, tally: Tally) -> "RateByScore":
        shares = np.linspace(0, 1, _BANDS + 1)
        totals = tally.flagged, tally.true_positives, tally.false_positives
        steps = np.unique([np.searchsorted(running, shares * running[-1]) for running in totals])
        positives, mass = (np.diff(running[steps])[::-1] for running in (tally.true_positives, tally.flagged))
        return cls(tally.scores[steps[1:] - 1], rising_rates(positives, mass)[::-1])

    def expected_rate(self, part: Tally) -> float:
        """The positive rate that the scores of some of the cases imply."""
        sign = -1 if part.high_is_positive else 1
        ends = np.searchsorted(sign * part.scores, sign * self.last_scores[:-1], side="right")
        steps = np.r_[0, ends, len(part.scores)]
        return dot(np.diff(part.flagged[steps]), self.rates) / part.total
