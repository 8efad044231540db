"""How far outcomes lie from what the scores lead one to expect, and whether a group's gap could be chance."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from reportgen.core.cases import UNDATED, Codes, Floats
from reportgen.core.distributions import t_critical
from reportgen.metrics.dependence import FEWEST_DATES
from reportgen.metrics.monotone import rising_rates

Mask = NDArray[np.bool_]

_KNOTS = (0, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99, 1)
_STEPS = 2000
_TINY = 1e-9
_SLIGHT_PULL, _FIRM_PULL = 0.02, 10.0
"""The precision of a normal prior on each coefficient, in log odds."""


def logit(share: Floats) -> Floats:
    share = np.clip(share, _TINY, 1 - _TINY)
    log_odds: Floats = np.log(share / (1 - share))
    return log_odds


def expit(log_odds: Floats) -> Floats:
    share: Floats = 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
    return share


@dataclass(frozen=True, eq=False)
class ScoreSteps:
    """The scores in many small steps, and a basis of broken lines over those."""

    step: Codes
    places: Floats
    """Each step's mean score, as log odds."""
    basis: Floats

    @classmethod
    def of(cls, score: Floats, is_probability: bool) -> "ScoreSteps":
        """Probabilities run from 0 to 1. Other scores are taken by their rank, since their scale means nothing."""
        values, inverse, counts = np.unique(score, return_inverse=True, return_counts=True)
        rank = (np.cumsum(counts) - counts / 2) / len(score)
        _, step_of_value = np.unique((rank * _STEPS).astype(np.int64), return_inverse=True)
        totals = np.bincount(step_of_value, counts * logit(values if is_probability else rank))
        places = totals / np.bincount(step_of_value, counts)
        step = step_of_value[inverse]
        knots = np.unique(np.quantile(places[step], _KNOTS, method="nearest"))
        return cls(step, places, np.column_stack([np.interp(places, knots, unit) for unit in np.eye(len(knots))]))

    def fitted(self, outcome: Floats, weight: Floats) -> Floats:
        """Each group's chance of a positive, from a logistic regression on the broken lines."""
        mass, positives = self._totals(outcome, weight * len(weight) / weight.sum())
        overall = np.full(len(mass), logit(positives.sum() / mass.sum()))
        return expit(_fitted_log_odds(self.basis, mass, positives, overall, _SLIGHT_PULL))[self.step]

    def extrapolated(self, outcome: Floats, cases: Floats) -> Floats:
        """As `fitted`, but following a straight line in the log odds at scores that few of these cases have."""
        mass, positives = self._totals(outcome, cases)
        overall = np.full(len(mass), logit(positives.sum() / mass.sum()))
        straight = np.column_stack([np.ones(len(mass)), self.places - np.average(self.places, weights=mass)])
        line = _fitted_log_odds(straight, mass, positives, overall, _SLIGHT_PULL)
        return expit(_fitted_log_odds(self.basis, mass, positives, line, _FIRM_PULL))[self.step]

    def levelled(self, outcome: Floats, weight: Floats) -> Floats:
        """The probabilities themselves, with their odds multiplied so that they are right on average."""
        mass, positives = self._totals(outcome, weight * len(weight) / weight.sum())
        return expit(_fitted_log_odds(np.ones((len(mass), 1)), mass, positives, self.places, _SLIGHT_PULL))[self.step]

    def monotone(self, outcome: Floats, weight: Floats, high_is_positive: bool) -> Floats:
        """The closest chances that never fall as the score gets more positive."""
        order = slice(None, None, 1 if high_is_positive else -1)
        mass, positives = (totals[order] for totals in self._totals(outcome, weight))
        return rising_rates(positives, mass)[order][self.step]

    def _totals(self, outcome: Floats, weight: Floats) -> tuple[Floats, Floats]:
        """The weight of all cases and of the positives, by step."""
        mass, positives = (np.bincount(self.step, values, len(self.basis)) for values in (weight, weight * outcome))
        return mass.astype(np.float64), positives.astype(np.float64)


def _fitted_log_odds(basis: Floats, mass: Floats, positives: Floats, offset: Floats, pull: float) -> Floats:
    """A ridge logistic regression. The pull towards the offset keeps it finite where all cases have one outcome."""
    heights = np.zeros(basis.shape[1])
    for _ in range(50):
        chance = expit(offset + basis @ heights)
        slope = np.einsum("sk,s->k", basis, positives - mass * chance) - pull * heights
        curvature = np.einsum("sj,sk->jk", basis * (mass * chance * (1 - chance))[:, None], basis)
        move = np.linalg.solve(curvature + pull * np.eye(len(heights)), slope)
        heights += move / max(np.abs(move).max() / 2, 1)
        if np.abs(move).max() < 1e-9:
            break
    return offset + basis @ heights


def signed_root_deviance(mass: Floats, observed: Floats, expected: Floats, variance: Floats) -> Floats:
    """A gap as a normal deviate. Unlike gap / standard error, it holds far into the tails at very low or high rates."""
    mass = np.maximum(mass, 1e-300)
    seen, due = np.clip(observed / mass, _TINY, 1 - _TINY), np.clip(expected / mass, _TINY, 1 - _TINY)
    size = due * (1 - due) * mass**2 / np.maximum(variance, 1e-300)
    divergence = seen * np.log(seen / due) + (1 - seen) * np.log((1 - seen) / (1 - due))
    deviate: Floats = np.sign(seen - due) * np.sqrt(2 * size * np.maximum(divergence, 0))
    return deviate


class Residuals:
    """Groups of cases against their expected outcomes. Those with no weight take no part."""

    def __init__(self, outcome: Floats, chance: Floats, weight: Floats, weight_squared: Floats) -> None:
        self.outcome, self.chance, self.weight, self.weight_squared = outcome, chance, weight, weight_squared
        self.cases_per_weight = float(weight.sum() / weight_squared.sum())
        self.gap = weight * (outcome - chance)
        self.information = weight * chance * (1 - chance)
        # Weights may depend on the outcome, so the variance that is due is reckoned with each outcome's usual weight.
        self._is_positive = outcome == 1
        self._usual_weights = self._class_weights(np.ones(len(outcome), dtype=bool))
        self.variance = self._variances(self._usual_weights, slice(None))
        self._units: list[_Units] = []

    def allow_for(self, day: Codes | None, cluster: Codes | None) -> None:
        if day is not None and len(np.unique(day[day != UNDATED])) >= FEWEST_DATES:
            alone = day.max() + 1 + np.arange(len(day))
            self._units.append(_Units(self, np.unique(np.where(day == UNDATED, alone, day), return_inverse=True)[1]))
        if cluster is not None and cluster.any():
            self._units.append(_Units(self, cluster))

    def _class_weights(self, members: Mask) -> Floats:
        classes = self._is_positive[members]
        squares, weights = (np.bincount(classes, values[members], 2) for values in (self.weight_squared, self.weight))
        return squares / np.maximum(weights, 1e-300)

    def _variances(self, class_weights: Floats, members: Mask | slice) -> Floats:
        chance = self.chance[members]
        variances: Floats = self.information[members] * (chance * class_weights[0] + (1 - chance) * class_weights[1])
        return variances

    def variance_of(self, members: Mask, alpha: float) -> tuple[float, float]:
        """The variance of a group's gap: for independent cases, and with what days and clusters add at this level."""
        group_weights = self._class_weights(members)
        heaviness = self.weight_squared[members].sum() / (
            self.weight[members] @ self._usual_weights[self._is_positive[members].astype(np.int64)]
        )
        inside = float(self._variances(np.maximum(group_weights, self._usual_weights * heaviness), members).sum())
        share = float(self.information[members].sum() / self.information.sum())
        # The expected outcomes were fitted to all cases, so the gap is a contrast between the group and the rest.
        independent = inside * (1 - share) ** 2 + float(self.variance[~members].sum()) * share**2
        contrast = members.astype(np.float64) - share
        added = [units.added_variance(contrast, members, alpha) for units in self._units]
        return independent, independent + sum(added)


class _Units:
    """Days or clusters, whose cases err together."""

    def __init__(self, residuals: Residuals, codes: Codes) -> None:
        self._residuals, self._codes = residuals, codes
        gap, information = self._totals(residuals.gap), self._totals(residuals.information)
        self._case_squares = residuals.weight_squared * (residuals.chance * (1 - residuals.chance)) ** 2
        chance_squares = residuals.weight_squared @ (residuals.outcome - residuals.chance) ** 2
        pairs = float((information**2).sum() - self._case_squares.sum())
        excess = float((gap**2).sum() - chance_squares)
        self._effect_variance = max(excess, 0) / pairs if pairs > 1e-9 * self._case_squares.sum() else 0.0
        self._freedom = _freedom(information)

    def _totals(self, values: Floats) -> Floats:
        return np.bincount(self._codes, values).astype(np.float64, copy=False)

    def added_variance(self, contrast: Floats, members: Mask, alpha: float) -> float:
        """The larger of two estimates, each widened as Student's t would widen it.

        One is from how the group's own gap varies between units. A group that lies in a few units shows little of
        that, so the other takes its units to differ as much as all units do.
        """
        residuals, squared = self._residuals, contrast**2
        loading = self._totals(residuals.information * contrast)
        from_all = self._effect_variance * float((loading**2).sum() - self._case_squares @ squared)

        gap, information = self._totals(residuals.gap * contrast), self._totals(residuals.information * squared)
        effect = float(gap.sum() / information.sum())
        errors = residuals.outcome - residuals.chance - effect * contrast * residuals.chance * (1 - residuals.chance)
        freedom = _freedom(self._totals(residuals.information * members))
        between = float(((gap - effect * information) ** 2).sum()) * (freedom + 1) / freedom
        from_group = between - float(residuals.weight_squared @ (squared * errors**2))
        return max(from_all * _widened(alpha, self._freedom), from_group * _widened(alpha, freedom), 0.0)


def _freedom(sizes: Floats) -> float:
    """Units of unequal size count as fewer."""
    return max(round(float(sizes.sum() ** 2 / (sizes**2).sum())) - 1, 2)


def _widened(alpha: float, freedom: float) -> float:
    return (t_critical(freedom, alpha / 2) / NormalDist().inv_cdf(alpha / 2)) ** 2
