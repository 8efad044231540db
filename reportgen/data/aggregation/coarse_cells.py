"""Dates and clusters for a table that would be too large if each of its rows were split by them.

The table's rows are gathered into a few coarse cells, and the engine counts each cell's cases by date or by cluster.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.cases import CellShares, Codes, Floats
from reportgen.data.aggregation.counting import count_groups, packed
from reportgen.data.aggregation.fetching import DAY_CODE, with_cluster_codes
from reportgen.data.column_specs import ColumnSpec
from reportgen.data.sql import Dialect, first_of, group
from reportgen.data.validation.checking import Checked

MOST_BANDS = 100
FEWEST_BANDS = 4
FEWEST_RUNS = 30
FEWEST_SAMPLED_CLUSTERS = 1000


@dataclass(frozen=True)
class CoarseCells:
    """Cells of one table's rows. Those of a cell have the same outcome, levels and side of every cut."""

    checked: Checked
    table: Mapping[str, Floats]
    codes: Sequence[str]
    """The aliases of the table's levels and predictions."""
    cuts: Mapping[ColumnSpec, Sequence[float]]
    """The table's scores, each with the cuts that no cell may span."""

    def by_date(self, most_groups: float) -> tuple[Codes, CellShares]:
        """Each row's cell, and the cells' shares by date. Past the limit, runs of neighbouring dates count as one."""
        dates, scores = max(1, len(self.checked.levels["the_day"])), len(self.cuts)
        bands = self._bands(most_groups / dates)
        run = min(math.ceil(dates * bands**scores / most_groups), max(dates // FEWEST_RUNS, 1))
        day = DAY_CODE if run == 1 else f"floor((the_day + {run}) / {run})"
        cells, shares = self._shares(self._keys(bands), day, self._relation("the_day"))
        return cells, replace(shares, run=run)

    def by_cluster(self, most_groups: int, levels: int) -> tuple[Codes, CellShares]:
        """The same by cluster. Past the limit, only every so many clusters are counted."""
        by_cluster = group(["the_cluster"], [], self.checked.relation("the_cluster"))
        clusters = int(self.checked.engine.rows(f"select count(*) from ({by_cluster}) as clusters")[0][0])
        bands = self._bands(most_groups / levels / FEWEST_SAMPLED_CLUSTERS)
        groups = min(self.table["rows"].sum(), clusters * levels * 2 * bands ** len(self.cuts))
        every = min(math.ceil(groups / most_groups), max(clusters // FEWEST_SAMPLED_CLUSTERS, 1))
        relation = with_cluster_codes(self._relation("the_cluster"))
        relation += f" where floor(cluster_code / {every}) * {every} = cluster_code"
        return self._shares(self._keys(bands), f"floor(cluster_code / {every})", relation, every)

    def _bands(self, cells: float) -> int:
        """How many bands of each score make about this many cells."""
        scores = len(self.cuts)
        return min(max(int(cells ** (1 / max(scores, 1))), FEWEST_BANDS if scores <= 2 else 1), MOST_BANDS)

    def _relation(self, alias: str) -> str:
        scores = [score.alias for score in self.cuts]
        return self.checked.relation("the_outcome", alias, *self.codes, *scores, reused=self.cuts)

    def _keys(self, bands: int) -> dict[str, Floats]:
        """The SQL that cells are grouped by, each with its value at the table's rows."""
        table, config = self.table, self.checked.config
        keys = {alias: table[alias] for alias in ("the_outcome", *self.codes)}
        for score in self.cuts:
            if len(edges := self._edges(score, bands)):
                band = _band_sql(self.checked.engine.dialect, score.alias, edges)
                keys[band] = np.searchsorted(edges, table[score.alias], side="right").astype(np.float64)
        for model in config.models if config.classes else ():
            if columns := [score.alias for score in self.cuts if score.model == model]:
                keys[_likeliest_sql(columns)] = np.argmax([table[column] for column in columns], axis=0)
        return keys

    def _edges(self, score: ColumnSpec, bands: int) -> Floats:
        """Where each coarse band but the first starts. No edge parts a row of the table, and each cut has an edge."""
        starts, position = np.unique(self.table.get(f"{score.alias}_min", self.table[score.alias]), return_inverse=True)
        if len(starts) <= bands:
            return starts[1:]
        # The positives have an equal say, so that a rare class is finely banded too.
        mass = _masses(self.table)[0]
        weights = mass / mass.sum()
        if (positives := mass * (self.table["the_outcome"] == 1)).any():
            weights += positives / positives.sum()
        reached = np.round(np.cumsum(np.bincount(position, weights / weights.sum())), 9)
        evenly = np.searchsorted(reached, np.arange(1, bands) / bands)
        high_is_positive = self.checked.config.models[score.model or ""].positive_when == "high"
        at_cuts = np.searchsorted(starts, self.cuts[score], side="left" if high_is_positive else "right")
        firsts = np.unique(np.r_[evenly, at_cuts])
        edges: Floats = starts[firsts[firsts < len(starts)]]
        return edges

    def _shares(self, keys: dict[str, Floats], unit: str, relation: str, every: int = 1) -> tuple[Codes, CellShares]:
        """`unit` is the SQL for the date or the cluster."""
        expected_rows = round(self.table["rows"].sum()) if every == 1 else None
        counted = count_groups(self.checked, {key: key for key in keys} | {"unit": unit}, relation, expected_rows)
        row_cell, counted_cell = _cell_numbers(list(keys.values()), [counted[key] for key in keys])
        cell_mass = np.bincount(row_cell, _masses(self.table)[0])
        mass, squares = _masses(counted)
        order = np.argsort(counted_cell, kind="stable")
        shares = CellShares(
            starts=np.searchsorted(counted_cell[order], np.arange(len(cell_mass) + 1)),
            group=counted["unit"][order].astype(np.int32),
            share=(mass / cell_mass[counted_cell])[order],
            concentration=np.bincount(counted_cell, squares, len(cell_mass)) / cell_mass**2,
            every=every,
        )
        return row_cell.astype(np.int32), shares


def _masses(table: Mapping[str, Floats]) -> tuple[Floats, Floats]:
    """Each group's sum of weights, and of squared weights."""
    return table.get("weight", table["count"]), table.get("weight_squared", table["count"])


def _cell_numbers(row_keys: Sequence[Floats], counted_keys: Sequence[Floats]) -> list[Codes]:
    """Numbers the combinations of keys alike in two tables."""
    keys = [np.concatenate(pair) for pair in zip(row_keys, counted_keys, strict=True)]
    cell = np.unique(packed(keys[::-1]), return_inverse=True)[1]
    return list(np.split(cell, [len(row_keys[0])]))


def _band_sql(dialect: Dialect, score: str, edges: Floats, first: int = 0) -> str:
    """SQL for the number of edges that a score has reached."""
    if not len(edges):
        return str(first)
    middle = len(edges) // 2
    below = _band_sql(dialect, score, edges[:middle], first)
    above = _band_sql(dialect, score, edges[middle + 1 :], first + middle + 1)
    return f"case when {score} < {dialect.number(edges[middle])} then {below} else {above} end"


def _likeliest_sql(probabilities: Sequence[str]) -> str:
    """SQL for the position of the most probable class, or the first among equals."""
    branches = [
        (" and ".join(f"{column} >= {later}" for later in probabilities[position + 1 :]), position)
        for position, column in enumerate(probabilities[:-1])
    ]
    return first_of(branches, len(probabilities) - 1)
