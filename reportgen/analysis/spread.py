"""How a score or a feature is spread over bands, and how far it has moved from a reference's."""

import math
import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from reportgen.analysis.boundaries import cases_above, discreet_edges
from reportgen.analysis.drift import rising
from reportgen.analysis.levels import POOLED
from reportgen.config.features import Feature
from reportgen.core.cases import BLANK_LEVEL, FeatureCounts, Floats, Source
from reportgen.core.estimate import Estimate, wilson
from reportgen.core.tally import Tally
from reportgen.data.spelling import fold
from reportgen.metrics.bands import (
    Banding,
    band_sums,
    banding_of,
    cell_edges,
    homogeneity_p,
    looks_like_code,
    merged,
    psi,
)
from reportgen.metrics.confusion import ALL, Confusion
from reportgen.results.bands import Bands, Shift, Spread

MOST_CATEGORIES = 20
MOST_NEW_CATEGORIES = 5
NEW = "(new values, pooled)"
_LEAVES_POOL_AT = 0.05
_LEAST_NEW_SHARE = 0.01


def own_score_bands(tally: Tally, smallest_level: int, is_exact: bool) -> Bands | None:
    """At the tally's deciles. Unless its scores are exact, each is one case's and stands for those of several."""
    if not tally.total:
        return None
    values, mass = rising(tally)
    cases = np.diff(cases_above(tally))[:: -1 if tally.high_is_positive else 1].round()
    bands = _score_bands(tally, banding_of(values, mass, sum(tally.sizes)))
    return _with_discreet_edges(bands, values, (cases >= smallest_level) & is_exact)


def score_bands(tally: Tally, base: Bands) -> Bands | None:
    """Over the bands of `base`."""
    return _score_bands(tally, _banding(base)) if tally.total else None


def _score_bands(tally: Tally, banding: Banding) -> Bands:
    values, mass = rising(tally)
    sums = [band_sums(values, mass, edges) for edges in banding]
    size = Confusion.at(tally, 0).size(ALL)
    return _number_bands(banding, sums, size or 1.0, has_blank=False)


class Features:
    """Bands a source's features. It asks for each one's counts once, however many periods need them."""

    def __init__(self, source: Source, smallest_level: int, declared: Mapping[str, Feature]) -> None:
        """`declared` holds the bands that the config gives some of them."""
        self._source, self._smallest_level, self._declared = source, smallest_level, declared
        self._counts: dict[str, list[tuple[list[float] | None, FeatureCounts]]] = {}

    def bands(self, column: str, periods: Collection[str] | None = None, base: Bands | None = None) -> Bands | None:
        """A feature in these periods, or in all: over the bands of `base`, or else over its own."""
        declared, banding = self._declared.get(column, Feature()), None
        deciles, codes = (None, []) if base or declared.groups else self._deciles_and_codes(column, periods, declared)
        wanted = None if deciles is None else sorted({*cell_edges([*deciles, *codes]), *(declared.bands or ())})
        if base and base.edges is not None:
            banding = _banding(base)
            wanted = sorted({*banding.edges, *banding.mirrored})
        cells, counts = self._counted(column, wanted)
        rows = _rows(counts, periods)
        cases = counts.count[rows].sum(0)
        if not cases.sum():
            return None
        mass = cases if counts.weight is None else counts.weight[rows].sum(0)
        size = cases.sum() if counts.weight_squared is None else mass.sum() ** 2 / counts.weight_squared[rows].sum()
        if cells is None:
            categories = _Categories(counts.bands[:-1], cases[:-1], mass / mass.sum(), self._smallest_level)
            return categories.over(base, float(size)) if base else categories.commonest(float(size))
        if banding is None:
            is_quantity = ~np.isin([*cells, math.inf], codes)
            usual = Banding.at(deciles or [], cells, mass[:-1] * is_quantity, cases[:-1][is_quantity].sum())
            given = ({*(declared.bands or edges), *cell_edges(codes)} for edges in usual)
            banding = Banding(*map(sorted, given))
        sums = [np.append(merged(cells, mass[:-1], edges), mass[-1]) for edges in banding]
        bands = _number_bands(banding, sums, float(size), has_blank=True)
        if base or declared.bands:
            return bands
        return _with_discreet_edges(bands, *self._values_at_edges(counts, rows, declared))

    def _values_at_edges(
        self, counts: FeatureCounts, rows: list[int], declared: Feature
    ) -> tuple[Floats, NDArray[np.bool_]]:
        """The numbers on either side of each edge, rising, and whether each may be shown."""
        assert counts.least is not None
        assert counts.greatest is not None
        least, greatest = counts.least[rows].min(0), counts.greatest[rows].max(0)
        shared = least[(least == greatest) & (counts.count[rows].sum(0) >= self._smallest_level)]
        values = np.unique([value for value in (*least, *greatest, *declared.special) if math.isfinite(value)])
        return values, np.isin(values, [*shared, *declared.special])

    def _deciles_and_codes(
        self, column: str, periods: Collection[str] | None, declared: Feature
    ) -> tuple[list[float] | None, list[float]]:
        """The deciles leave out the special codes, declared or evident, as those of `build` do."""
        codes = list(declared.special)
        deciles = self._source.feature_deciles(column, periods, codes)
        if not deciles or declared.bands or deciles[0] == deciles[-1]:
            return deciles, codes
        suspects = list(filter(looks_like_code, (deciles[0], deciles[-1])))
        if not suspects:
            return deciles, codes
        cells = cell_edges([*suspects, *codes])
        counts = self.counts(column, cells)
        cases = dict(zip([*cells, math.inf], counts.count[_rows(counts, periods)].sum(0)[:-1], strict=True))
        total = sum(count for value, count in cases.items() if value not in codes)
        # So many cases reach from the end of the range to its first or last percentile.
        codes += [value for value in suspects if cases[value] > math.ceil((total - 1) / 100)]
        return self._source.feature_deciles(column, periods, codes), codes

    def _counted(self, column: str, edges: list[float] | None) -> tuple[list[float] | None, FeatureCounts]:
        """Counts between at least these edges, with the edges that they have."""
        answers = self._counts.setdefault(column, [])
        for cells, counts in answers:
            if (cells is None) == (edges is None) and set(edges or ()) <= set(cells or ()):
                return cells, counts
        answers.append((edges, self.counts(column, edges)))
        return answers[-1]

    def counts(self, column: str, edges: Sequence[float] | None, by_day: bool = False) -> FeatureCounts:
        """The source's, with the categories of each declared group added up."""
        counts, groups = (
            self._source.feature_counts(column, edges, by_day),
            self._declared.get(column, Feature()).groups,
        )
        if edges is not None or not groups:
            return counts
        group_of = {fold(value): group for group, values in groups.items() for value in values}
        grouped = np.array([group_of.get(fold(name), name) for name in counts.bands[:-1]] + [BLANK_LEVEL], dtype=object)
        names = list(dict.fromkeys(grouped))
        tables = (counts.count, counts.weight, counts.weight_squared)
        added = [
            np.column_stack([table[:, grouped == name].sum(1) for name in names])
            for table in tables
            if table is not None
        ]
        return FeatureCounts(counts.periods, names, *added)


def _rows(counts: FeatureCounts, periods: Collection[str] | None) -> list[int]:
    return [row for row, period in enumerate(counts.periods) if periods is None or period in periods]


def _banding(bands: Bands) -> Banding:
    edges = bands.edges or []
    return Banding(edges, bands.mirrored.edges or [] if bands.mirrored else edges)


def _number_bands(banding: Banding, sums: list[Floats], size: float, has_blank: bool) -> Bands:
    usual, mirrored = (
        Bands([*map(str, range(len(edges) + 1)), *[BLANK_LEVEL] * has_blank], edges, (mass / mass.sum()).tolist(), size)
        for edges, mass in zip(banding, sums, strict=True)
    )
    return replace(usual, mirrored=mirrored) if banding.edges != banding.mirrored else usual


def _with_discreet_edges(bands: Bands, values: Floats, is_shared: NDArray[np.bool_]) -> Bands:
    """The same cases in each band. Where two edges meet in one gap, the empty band between them goes."""
    edges = discreet_edges(bands.edges or [], values, is_shared)
    kept = [band for band in range(len(bands.shares)) if not (0 < band < len(edges) and edges[band] == edges[band - 1])]
    distinct = sorted(set(edges))
    return replace(
        bands,
        names=[*bands.names[: len(distinct) + 1], *bands.names[len(edges) + 1 :]],
        edges=distinct,
        shares=[bands.shares[band] for band in kept],
        mirrored=bands.mirrored and _with_discreet_edges(bands.mirrored, values, is_shared),
    )


class _Categories:
    """Spellings that differ in case are one category, since a dataset names a level by its commonest."""

    def __init__(self, names: Sequence[str], cases: Floats, shares: Floats, smallest_level: int) -> None:
        """`shares` ends with that of blanks."""
        order = [i for i in np.argsort(-cases, kind="stable") if cases[i]]
        self._shares = {names[i]: float(shares[i]) for i in order}
        self._nameable = [names[i] for i in order if cases[i] >= smallest_level and names[i] not in (POOLED, NEW)]
        self._blank = float(shares[-1])
        self._seen_once = float(shares[:-1][cases == 1].sum())

    def commonest(self, size: float) -> Bands:
        kept, nameable = self._nameable[:MOST_CATEGORIES], set(self._nameable)
        pooled = {name: share for name, share in self._shares.items() if name not in kept}
        return Bands(
            names=[*kept, POOLED, BLANK_LEVEL],
            edges=None,
            shares=[*(self._shares[name] for name in kept), sum(pooled.values(), 0.0), self._blank],
            size=size,
            pooled={_checksum(name): share if name in nameable else 0.0 for name, share in pooled.items()},
            seen_once=self._seen_once,
        )

    def over(self, base: Bands, size: float) -> Bands:
        """The base's categories, then any that have grown out of its pool or are new."""
        shares = {fold(name): share for name, share in self._shares.items()}
        bands = {name: shares.pop(fold(name), 0.0) for name in base.names[:-2]}
        new = self._new(base, shares)
        stands_out = partial(_stands_out, base, shares, new)
        for name in list(filter(stands_out, self._nameable))[:MOST_NEW_CATEGORIES]:
            bands[name] = shares.pop(fold(name))
        if unnamed := [shares.pop(key) for key in sorted(new) if key in shares and base.shares[-2]]:
            bands[NEW] = sum(unnamed)
        bands |= {POOLED: sum(shares.values(), 0.0), BLANK_LEVEL: self._blank}
        return Bands(list(bands), None, list(bands.values()), size)

    @staticmethod
    def _new(base: Bands, shares: dict[str, float]) -> set[str]:
        """The categories that the base never had, unless they are no more than its long tail gives by chance."""
        if not base.shares[-2]:
            return set(shares)
        unseen = {key for key in shares if base.pooled is not None and _checksum(key) not in base.pooled}
        is_material = sum(shares[key] for key in unseen) > 2 * base.seen_once + _LEAST_NEW_SHARE
        return unseen if is_material else set()


def _stands_out(base: Bands, shares: dict[str, float], new: set[str], name: str) -> bool:
    key = fold(name)
    if key not in shares or key in new:
        return key in new
    return base.pooled is not None and shares[key] >= max(_LEAVES_POOL_AT, 2 * base.pooled.get(_checksum(key), 0))


def _checksum(name: str) -> str:
    """The names of rare categories are never stored."""
    return f"{zlib.crc32(fold(name).encode()):x}"


def fold_into(base: Bands, categories: Sequence[str], mass: Floats) -> Floats:
    """A table with a column for each category, and blanks last, as one with a column for each of the base's bands."""
    places = {fold(name): place for place, name in enumerate(base.names[:-2])}
    pool = len(base.names) - 2
    bands = np.array([*(places.get(fold(name), pool) for name in categories[:-1]), pool + 1])
    return np.column_stack([mass[:, bands == band].sum(axis=1) for band in range(len(base.names))])


def blank_share(bands: Bands) -> Estimate:
    return wilson(bands.shares[-1], bands.size)


def shift(base: Bands | None, now: Bands | None) -> Shift | None:
    """`now` must be over the bands of `base`."""
    if base is None or now is None:
        return None
    known = dict(zip(base.names, base.shares, strict=True))
    for name in (name for name in now.names if name not in known and base.pooled):
        known[name] = (base.pooled or {}).get(_checksum(name), 0.0)
        known[POOLED] = max(round(known[POOLED] - known[name], 12), 0.0)
    before, after = np.array([known.get(name, 0.0) for name in now.names]), np.array(now.shares)
    used = (before > 0) | (after > 0)
    return Shift(
        psi=psi(before, after, (base.size, now.size)),
        by_chance=float(used.sum() - 1) * (1 / base.size + 1 / now.size),
        p_value=homogeneity_p(before * base.size, after * now.size),
        spread=Spread(now.names, now.edges, before.tolist(), now.shares, not (before * after)[used].all()),
        size=now.size,
        mirrored=shift(base.mirrored, now.mirrored),
    )
