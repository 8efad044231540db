"""The groups that the search confirms, with their figures from all the cases."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.features.counting import NOT_KNOWN
from reportgen.analysis.features.figures import InputInDataset, steady, steady_estimate
from reportgen.analysis.features.search import GrossErrorSearcher, Group, Searcher
from reportgen.analysis.value import Prices
from reportgen.config.models import SCALE_TOPS, Model
from reportgen.config.volume import Volume
from reportgen.core.cases import Floats
from reportgen.core.estimate import wilson
from reportgen.data.aggregation.inputs import InputCounter, Table
from reportgen.data.aggregation.joint_bands import joint_bands
from reportgen.results.features import Search, WeakSpot
from reportgen.results.result import FEWEST_TO_JUDGE

MOST_SPOTS = 3


@dataclass(frozen=True, eq=False)
class SpotFinder:
    counter: InputCounter
    inputs: Mapping[str, InputInDataset]
    model: Model
    has_cutoff: bool
    volume: Volume | None
    class_scale: Floats
    smallest: int

    def find(self) -> tuple[list[WeakSpot], Search | None]:
        """There is no search without scores, both outcomes and an input that varies."""
        selections = {name: options for name, banded in self.inputs.items() if (options := banded.shown.selections())}
        if not (self.model.score and selections):
            return [], None
        sizes = self.inputs[next(iter(selections))].counts.cases[:, :NOT_KNOWN].sum(axis=0)
        if sizes.min() < FEWEST_TO_JUDGE:
            return [], None
        codes = {name: (self._code(name), len(self.inputs[name].shown.cells)) for name in selections}
        rows = joint_bands(self.counter, codes, [round(size) for size in sizes])
        task = rows, selections, self.class_scale, self._probabilities(rows.score), self.model.positive_when == "high"
        searcher = Searcher(*task)
        detectable = searcher.detectable_share()
        searchers = [GrossErrorSearcher(*task), searcher] if searcher.may_hide_a_group() else [searcher]
        spots: list[WeakSpot] = []
        while searchers and len(spots) < MOST_SPOTS:
            counted = ((group, self._counted(group)) for group in searchers[0].confirmed())
            best = next(
                ((group, table) for group, table in counted if self._discloses_nobody(group, table, spots)), None
            )
            if best is None:
                del searchers[0]
                continue
            spots.append(self._spot(*best))
            for remaining in searchers:
                remaining.accept(best[0])
        return spots, Search(searcher.groups_tried, detectable and steady(detectable, 2), rows.is_sample)

    def _probabilities(self, scores: Floats) -> Floats | None:
        if not self.model.is_probability:
            return None
        shares = scores / SCALE_TOPS[self.model.scale]
        return shares if self.model.positive_when == "high" else 1 - shares

    def _code(self, name: str, within: range | None = None) -> str:
        """SQL for a row's band of an input or, given some bands, for whether it is among them."""
        scheme = self.inputs[name].counts.scheme
        bands = self.inputs[name].shown.band_of_cell(scheme.blank + 1)
        codes = bands if within is None else [int(band in within) for band in bands]
        return scheme.code(self.counter.dialect, self.counter.columns[name], codes)

    def _counted(self, group: Group) -> Table:
        return self.counter.by_condition(
            {name: self._code(name, selection.bands) for name, selection in group.selections.items()}
        )

    def _discloses_nobody(self, group: Group, table: Table, earlier: list[WeakSpot]) -> bool:
        """The bands give the totals of each condition, so each of the four corners of a pair can be worked out.

        So can what is left of a corner after earlier spots in the same inputs.
        """
        corner = 2 * table["met0"] + table.get("met1", table["met0"])
        sizes = np.bincount(corner.astype(np.int64), table["count"], 4)
        is_occupied = bool(sizes[-1])
        for spot in earlier:
            if {condition.column for condition in spot.conditions} <= set(group.selections):
                sizes = np.append(sizes, sizes - spot.rows)
        return is_occupied and not ((sizes > 0) & (sizes < self.smallest)).any()

    def _spot(self, group: Group, table: Table) -> WeakSpot:
        inside = (table["met0"] == 1) & (table.get("met1", table["met0"]) == 1)
        outcome = table["outcome"].astype(np.int64)
        scale = self.class_scale[outcome]
        weight = table.get("weight", table["count"]) * scale
        mass, share = weight[inside].sum(), weight[inside].sum() / weight.sum()
        predicted = self._probabilities((table["score"] * scale)[inside].sum() / mass)
        cost = None
        if self.volume and self.volume.value and self.has_cutoff:
            prices = Prices.of_flagging(self.volume.value)
            worth = prices.fixed[outcome] * weight + prices.per_amount[outcome] * table.get("amount", 0) * scale
            lost = np.where(outcome == 1, worth, -worth)[inside & (table["flagged"] != outcome)]
            cost = steady(lost.sum() * self.volume.cases / weight.sum(), 8)
        return WeakSpot(
            conditions=[selection.condition for selection in group.selections.values()],
            rows=round(table["count"][inside].sum()),
            positives=round(table["count"][inside] @ outcome[inside]),
            share=steady(share),
            observed=steady_estimate(wilson(weight[inside] @ outcome[inside] / mass, group.size)),
            expected=steady(group.expected, 4),
            predicted=None if predicted is None else steady(float(predicted), 8),
            p_value=steady(group.p_value, 2),
            amount=steady(table["amount"][inside].sum(), 8) if "amount" in table else None,
            cases_at_volume=steady(share * self.volume.cases, 8) if self.volume else None,
            cost_of_mistakes=cost,
        )
