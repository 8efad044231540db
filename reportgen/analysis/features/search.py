"""The search of single inputs and pairs for groups whose outcomes differ from what their scores lead one to expect."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import NormalDist

import numpy as np

from reportgen.analysis.features.banding import Selection
from reportgen.analysis.features.limits import GROSS_ODDS, LARGEST_SHARE, MATERIAL_ODDS, SMALLEST_SHARE
from reportgen.analysis.features.residuals import Mask, Residuals, ScoreSteps, expit, logit, signed_root_deviance
from reportgen.core.cases import Floats
from reportgen.core.estimate import ALPHA
from reportgen.data.aggregation.joint_bands import JointBands

_MOST_OVERLAP = 0.5
_MOST_TESTED = 40
_TRIES_PER_TABLE = 3
_Z_OF_POWER = 1.28
_MOST_EXTRAPOLATION_ERROR = 10
"""In log odds. It is exceeded where the other cases all have one score, and so say nothing of the group's."""
_LEAST_CHANCE = 0.05
"""As a share of the overall rate of that outcome."""

Columns = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Group:
    """A group that passed the test."""

    selections: dict[str, Selection]
    members: Mask
    deviate: float
    p_value: float
    expected: float
    """The positive rate of the other cases, at this group's scores."""
    size: float
    """How many independent cases would show its positive rate as precisely."""


class Searcher:
    """Half of the chance of a false alarm is shared among all single conditions, and half among all pairs."""

    _ALPHA, _ODDS_AGAINST_OTHERS = ALPHA, MATERIAL_ODDS

    def __init__(
        self,
        rows: JointBands,
        selections: Mapping[str, Sequence[Selection]],
        class_scale: Floats,
        predicted: Floats | None,
        high_is_positive: bool,
    ) -> None:
        """`predicted` is each row's probability of a positive, if the scores are probabilities."""
        self._rows, self._selections = rows, selections
        scale = class_scale[rows.outcome.astype(np.int64)]
        self._weight, self._weight_squared = rows.weight * scale, rows.weight_squared * scale**2
        self._predicted, self._high_is_positive = predicted, high_is_positive
        self._steps = ScoreSteps.of(
            rows.score if predicted is None else predicted, is_probability=predicted is not None
        )
        self._matrices = {
            name: _membership(options, int(rows.bands[name].max())) for name, options in selections.items()
        }
        self._tables: list[Columns] = [*((name,) for name in selections), *combinations(selections, 2)]
        counts = [len(options) for options in selections.values()]
        self._family = {1: sum(counts), 2: (sum(counts) ** 2 - sum(count**2 for count in counts)) // 2}
        self._accepted: list[Group] = []
        self._is_first_round = True
        self._residuals = self._fit()

    @property
    def groups_tried(self) -> int:
        return sum(self._family.values())

    def _alpha(self, columns: int) -> float:
        return self._ALPHA / 2 / max(self._family[columns], 1)

    def _critical(self, columns: int) -> float:
        return -NormalDist().inv_cdf(self._alpha(columns) / 2)

    def _fit(self) -> Residuals:
        """Groups already accepted are left out, or their gap would show again in every group that overlaps them."""
        kept = np.ones(len(self._weight), dtype=bool)
        for group in self._accepted:
            kept &= ~group.members
        weight = self._weight * kept
        residuals = Residuals(self._rows.outcome, self._chances(weight), weight, self._weight_squared * kept)
        residuals.allow_for(self._rows.day, self._rows.cluster)
        return residuals

    def _chances(self, weight: Floats) -> Floats:
        return self._steps.fitted(self._rows.outcome, weight)

    def _claimed(self, weight: Floats) -> Floats:
        """Probabilities claim their own values, and other scores only their order."""
        if self._predicted is None:
            return self._steps.monotone(self._rows.outcome, weight, self._high_is_positive)
        return self._steps.levelled(self._rows.outcome, weight)

    def may_hide_a_group(self) -> bool:
        """Whether the fit has bent far from what the scores claim, as it does to follow a group with its own scores."""
        bend = logit(self._residuals.chance) - logit(self._claimed(self._weight))
        is_far = np.abs(bend) > math.log(GROSS_ODDS) * 2 / 3
        return bool(self._weight[is_far].sum() >= SMALLEST_SHARE * self._weight.sum())

    def accept(self, group: Group) -> None:
        self._accepted.append(group)
        self._residuals = self._fit()

    def detectable_share(self) -> float | None:
        """Where doubled odds would be found nine times in ten, at the design effect of a typical input."""
        residuals, columns = self._residuals, 2 if self._family[2] else 1
        effects = []
        for name, options in list(self._selections.items())[:10]:
            members = self._members({name: options[0]})
            if 0 < residuals.weight[members].sum() < residuals.weight.sum():
                independent, variance = residuals.variance_of(members, self._alpha(columns))
                effects.append(variance / independent)
        information = residuals.information.sum() ** 2 / residuals.variance.sum() / np.median(effects or [1])
        share = ((self._critical(columns) + _Z_OF_POWER) / math.log(2)) ** 2 / float(information)
        return max(share, SMALLEST_SHARE) if share < LARGEST_SHARE / 2 else None

    def confirmed(self) -> list[Group]:
        """The groups that pass the full test, strongest first. A pair must beat a single input by its larger search."""
        promising = [candidate for columns in self._tables for candidate in self._promising(columns)]
        promising.sort(key=lambda candidate: -self._merit(*candidate))
        if self._is_first_round:
            # Later rounds look again only where the first saw something.
            self._is_first_round = False
            self._tables = list(dict.fromkeys(tuple(selections) for _, selections in promising))
        singles = [selections for _, selections in promising if len(selections) == 1]
        pairs = [selections for _, selections in promising if len(selections) == 2]
        groups = filter(None, map(self._tested, [*singles[:_MOST_TESTED], *pairs[:_MOST_TESTED]]))
        return sorted(groups, key=lambda group: -self._merit(group.deviate, group.selections))

    def _merit(self, deviate: float, selections: Mapping[str, Selection]) -> float:
        return round(deviate**2 - 2 * math.log(self._family[len(selections)]), 6)

    def _promising(self, columns: Columns) -> Iterator[tuple[float, dict[str, Selection]]]:
        """The best groups of one input or pair, if they would pass for independent cases. No others can pass."""
        residuals, matrices = self._residuals, [self._matrices[name] for name in columns]
        shape = [matrix.shape[1] for matrix in matrices]
        codes = self._rows.bands[columns[0]].astype(np.intp)
        if len(columns) == 2:
            codes = codes * shape[1] + self._rows.bands[columns[1]]

        def totals(values: Floats) -> Floats:
            table = matrices[0] @ np.bincount(codes, values, math.prod(shape)).reshape(shape)
            return table if len(columns) == 1 else table @ matrices[1].T

        gap, variance = totals(residuals.gap), totals(residuals.variance)
        variance = variance * (1 - variance / residuals.variance.sum())
        critical = self._critical(len(columns))
        # The deviance is never much above the plain ratio, which is quicker.
        if not (gap**2 > (0.7 * critical) ** 2 * variance.clip(1e-300)).any():
            return
        mass, observed = totals(residuals.weight), totals(residuals.weight * residuals.outcome)
        deviates = np.abs(signed_root_deviance(mass, observed, observed - gap, variance))
        share = mass / self._weight.sum()
        odds = np.abs(logit(observed / mass.clip(1e-300)) - logit((observed - gap) / mass.clip(1e-300)))
        is_material = (
            (share >= SMALLEST_SHARE) & (share <= LARGEST_SHARE) & (odds > 0.6 * math.log(MATERIAL_ODDS) * (1 - share))
        )
        deviates = np.where(is_material, deviates.round(6), 0)
        for place in np.argsort(-deviates, axis=None, kind="stable")[:_TRIES_PER_TABLE]:
            if deviates.flat[place] >= critical:
                picks = zip(columns, np.unravel_index(place, deviates.shape), strict=True)
                yield float(deviates.flat[place]), {name: self._selections[name][pick] for name, pick in picks}

    def _members(self, selections: Mapping[str, Selection]) -> Mask:
        members = np.ones(len(self._weight), dtype=bool)
        for name, selection in selections.items():
            members &= (self._rows.bands[name] >= selection.bands.start) & (
                self._rows.bands[name] < selection.bands.stop
            )
        return members

    def _tested(self, selections: dict[str, Selection]) -> Group | None:
        residuals, members = self._residuals, self._members(selections)
        mass, gap = residuals.weight[members].sum(), residuals.gap[members].sum()
        if not residuals.weight[~members].any():
            return None
        if any(self._repeats(earlier, selections, members, gap) for earlier in self._accepted):
            return None
        observed = residuals.weight[members] @ residuals.outcome[members]
        variance = residuals.variance_of(members, self._alpha(len(selections)))[1]
        deviate = float(signed_root_deviance(mass, observed, observed - gap, np.array(variance)))
        if abs(deviate) < self._critical(len(selections)):
            return None
        chance = self._chance_elsewhere(members)
        if not self._is_material(members, chance, direction=math.copysign(1, deviate)):
            return None
        p_value = math.erfc(abs(deviate) / math.sqrt(2)) * ALPHA / self._alpha(len(selections))
        expected = float(np.average(chance, weights=self._weight[members]))
        return Group(selections, members, deviate, p_value, expected, self._size(members))

    def _size(self, members: Mask) -> float:
        weight = self._weight[members]
        independent, variance = self._residuals.variance_of(members, ALPHA)
        return float(weight.sum() ** 2 / self._weight_squared[members].sum() * independent / variance)

    def _chance_elsewhere(self, members: Mask) -> Floats:
        """The members' chances, by a fit to the other cases alone."""
        residuals = self._residuals
        cases = residuals.weight * ~members * residuals.cases_per_weight
        return self._steps.extrapolated(self._rows.outcome, cases)[members]

    def _is_material(self, members: Mask, chance: Floats, direction: float) -> bool:
        """A group that the model predicts well is no weak spot, even if the model is wrong everywhere else."""
        error = self._extrapolation_error(members)
        if error > _MOST_EXTRAPOLATION_ERROR:
            return False
        weight = self._weight[members]
        observed = weight @ self._rows.outcome[members]
        baselines = [(chance, math.log(self._ODDS_AGAINST_OTHERS) + error)]
        if self._predicted is not None:
            baselines.append((self._predicted[members], math.log(MATERIAL_ODDS)))
        limits = [weight @ expit(logit(baseline) + direction * gap) for baseline, gap in baselines]
        return all(direction * (observed - limit) >= 0 for limit in limits)

    def _extrapolation_error(self, members: Mask) -> float:
        """Two standard errors, in log odds, of carrying the other cases' line to the group's scores."""
        places = self._steps.places[self._steps.step]
        information = self._residuals.information * ~members * self._residuals.cases_per_weight
        centre = np.average(places, weights=information)
        distance = np.average(places[members], weights=self._weight[members]) - centre
        return 2 * abs(float(distance)) / math.sqrt(max(float(information @ (places - centre) ** 2), 1e-9))

    def _repeats(self, earlier: Group, selections: Mapping[str, Selection], members: Mask, gap: float) -> bool:
        """Whether it is mostly the same cases as an earlier group, or lies just beside it with a gap the same way."""
        sizes = self._weight[members].sum(), self._weight[earlier.members].sum()
        if self._weight[members & earlier.members].sum() > _MOST_OVERLAP * min(sizes):
            return True
        shared = [name for name in selections if name in earlier.selections]
        is_beside = all(_touch(selections[name], earlier.selections[name]) for name in shared)
        return len(shared) == len(earlier.selections) and is_beside and gap * earlier.deviate > 0


class GrossErrorSearcher(Searcher):
    """Tests against what the scores claim, for groups that are so misjudged that no other case scores alike.

    Such errors are plain to see, so this search adds next to nothing to the chance of a false alarm.
    """

    _ALPHA, _ODDS_AGAINST_OTHERS = ALPHA / 1000, GROSS_ODDS

    def _chances(self, weight: Floats) -> Floats:
        """Kept away from 0 and 1, or a single case would refute a probability that was only rounded."""
        rate = np.average(self._rows.outcome, weights=weight)
        return self._claimed(weight).clip(rate * _LEAST_CHANCE, 1 - (1 - rate) * _LEAST_CHANCE)

    def _is_material(self, members: Mask, chance: Floats, direction: float) -> bool:
        """Most of the gap must remain without those bounds, or a group that is rightly called safe would fail."""
        residuals = self._residuals
        unbounded = residuals.weight[members] @ (self._rows.outcome - self._claimed(residuals.weight))[members]
        is_real = direction * unbounded >= abs(residuals.gap[members].sum()) / 2
        return bool(is_real) and super()._is_material(members, chance, direction)


def _touch(first: Selection, second: Selection) -> bool:
    if not (first.condition.is_range and second.condition.is_range):
        return first.bands == second.bands
    return first.bands.start <= second.bands.stop and second.bands.start <= first.bands.stop


def _membership(selections: Sequence[Selection], last_band: int) -> Floats:
    """A row for each selection, with 1 for each of its bands."""
    return np.array(
        [[band in selection.bands for band in range(last_band + 1)] for selection in selections], dtype=float
    )
