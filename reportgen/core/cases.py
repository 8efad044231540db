"""Checked columns, and the account of the rows they came from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.integer[Any]]

UNKNOWN = -1
UNDATED = 0
BLANK_LEVEL = "(blank)"
PERIOD = " period"
"""The group that holds each row's period. No column can have this name, since theirs are trimmed."""
ALL_PERIODS = "all"
_TOTALS = ("count", "weight", "weight_squared", "amount", "amount_squared")


@dataclass(frozen=True)
class Levels:
    """A column of categories: `names[codes[row]]` is the row's level."""

    codes: Codes
    names: list[str]


@dataclass(frozen=True, eq=False)
class CellShares:
    """For rows that each span many dates or clusters: how each cell of similar rows is spread over those groups.

    A cell's groups and their shares of its mass lie from `starts[cell]` up to `starts[cell + 1]`.
    """

    starts: Codes
    group: Codes
    share: Floats
    concentration: Floats
    """For each cell, the sum of its counted cases' squared shares: 1/n for n equally weighted cases."""
    every: int = 1
    """One in this many groups was counted."""
    run: int = 1
    """How many neighbouring dates each group stands for."""

    def spread(self, by_cell: Floats) -> Floats:
        """Totals by cell as totals by group. Missing cells at the end have none."""
        lengths = np.diff(self.starts[: len(by_cell) + 1])
        end = self.starts[len(lengths)]
        shares = np.repeat(by_cell[: len(lengths)], lengths) * self.share[:end]
        return np.bincount(self.group[:end], shares, UNDATED + 1).astype(np.float64, copy=False)

    def only(self, row_cells: Codes) -> tuple[Codes, "CellShares"]:
        """These rows' cells numbered again from 0, and their shares, so that work on a small part stays small."""
        cells, renumbered = np.unique(row_cells, return_inverse=True)
        lengths = self.starts[cells + 1] - self.starts[cells]
        starts = np.cumulative_sum(lengths, include_initial=True)
        entries = np.repeat(self.starts[cells] - starts[:-1], lengths) + np.arange(starts[-1])
        kept = replace(self, starts=starts, group=self.group[entries], share=self.share[entries])
        return renumbered, replace(kept, concentration=self.concentration[cells])

    def between(self, first: int, last: int) -> tuple[Floats, "CellShares"]:
        """The part of each cell that lies in this run of groups, and how that part is spread over them."""
        cells = np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))
        inside = self.share * ((self.group >= first) & (self.group <= last))
        parts = np.bincount(cells, inside, len(self.starts) - 1).astype(np.float64, copy=False)
        divisors = np.where(parts > 0, parts, 1)
        return parts, replace(self, share=inside / divisors[cells], concentration=self.concentration / divisors)


@dataclass(frozen=True, eq=False)
class Cases:
    """Rows of checked data. A row is one case, or with `count` several that are alike."""

    outcome: Codes
    """1 for positive and 0 for negative, or the position of the class; UNKNOWN where it is blank."""
    scores: dict[str, Floats] = field(default_factory=dict)
    """By model, in the column's own units and direction. Yes/no decisions are 1 and 0."""
    predictions: dict[str, Codes] = field(default_factory=dict)
    """With several classes: by model, the position of the predicted class."""
    probabilities: dict[str, Floats] = field(default_factory=dict)
    """With several classes: by model, one column for each class."""
    groups: dict[str, Levels] = field(default_factory=dict)
    count: Floats | None = None
    """How many cases the row stands for, at least 1."""
    weight: Floats | None = None
    """The sum of the weights of the row's cases, above 0."""
    weight_squared: Floats | None = None
    """The sum of their squared weights. Present whenever `weight` is."""
    amount: Floats | None = None
    """The sum over the row's cases of weight times amount."""
    amount_squared: Floats | None = None
    """The sum of the squares of those products. Present whenever `amount` is."""
    cluster: Codes | None = None
    """Small whole numbers from 0, the same for related rows. With `cluster_shares` it is the row's cell."""
    day: Codes | None = None
    """The row's date, numbered from 1, or UNDATED. With `day_shares` it is the row's cell."""
    day_shares: CellShares | None = None
    cluster_shares: CellShares | None = None

    def __len__(self) -> int:
        return len(self.outcome)

    @property
    def size(self) -> int:
        """The number of cases."""
        return len(self) if self.count is None else round(self.count.sum())

    @property
    def mass(self) -> Floats | None:
        """What each row adds to a total, or None when every row adds 1."""
        return self.count if self.weight is None else self.weight

    @property
    def mass_squared(self) -> Floats | None:
        """What each row adds to the variance of a total, or None when every row adds 1."""
        return self.count if self.weight is None else self.weight_squared

    def take(self, rows: NDArray[Any]) -> "Cases":
        """The rows picked by a mask or by position."""
        taken = Cases(*(_picked(getattr(self, column.name), rows) for column in fields(self)))
        if taken.day is not None and taken.day_shares and len(taken):
            cell, shares = taken.day_shares.only(taken.day)
            taken = replace(taken, day=cell, day_shares=shares)
        if taken.cluster is not None and taken.cluster_shares and len(taken):
            cell, shares = taken.cluster_shares.only(taken.cluster)
            taken = replace(taken, cluster=cell, cluster_shares=shares)
        return taken

    def dated(self, first: int, last: int) -> "Cases":
        """The cases in this run of dates. A row that spans many dates keeps the part that its cell has in the run."""
        assert self.day is not None
        if not self.day_shares:
            return self.take(np.flatnonzero((self.day >= first) & (self.day <= last)))
        parts, shares = self.day_shares.between(first, last)
        kept = parts[self.day]
        totals = {name: total * kept for name in _TOTALS if (total := getattr(self, name)) is not None}
        return replace(self, day_shares=shares, **totals).take(kept > 0)

    def known(self) -> "Cases":
        """The rows whose outcome is known."""
        known = self.outcome != UNKNOWN
        return self if known.all() else self.take(known)


def _picked(column: Any, rows: NDArray[Any]) -> Any:
    if isinstance(column, dict):
        return {name: _picked(item, rows) for name, item in column.items()}
    if isinstance(column, Levels):
        return Levels(_picked(column.codes, rows), column.names)
    if not isinstance(column, np.ndarray):
        return column
    return column[rows] if rows.dtype == np.bool_ else column.take(rows, axis=0)


@dataclass(frozen=True)
class Input:
    """A file or table that was read. The name holds no folder above the config's, and no secret."""

    name: str
    sha256: str | None = None
    bytes: int | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class ScoreCode:
    """A value at one end of a score's range that is evidently a code, such as 9999, and was ranked as a score."""

    value: float
    cases: int


@dataclass(frozen=True)
class Mixture:
    """A column which shows that rows were pooled that do not belong in one test."""

    kind: Literal["training_rows", "stacked_models", "confidence"]
    column: str
    parts: int
    share: float | None = None
    """The share of the rows that are marked as training rows."""
    model: str | None = None
    """For a confidence: the model whose score means a different class under each of the column's two values."""


@dataclass(frozen=True)
class Account:
    """What became of every row: `read` = `used` + the sum of `excluded`."""

    read: int
    used: int
    excluded: dict[str, int] = field(default_factory=dict)
    """Rows by reason: filtered, blank_outcome, blank_score, no_score, zero_count, zero_weight."""
    excluded_positives: int = 0
    """How many of the excluded cases are known to be positive, not counting those that were filtered out."""
    inputs: list[Input] = field(default_factory=list)
    first_date: str | None = None
    last_date: str | None = None
    positive_label: str | None = None
    """The label taken as positive, as the config or else the data spells it."""
    unmatched: dict[str, int] = field(default_factory=dict)
    """By joined file, its rows whose id is not in the main data."""
    absent: dict[str, int] = field(default_factory=dict)
    """By joined file, the main data's rows whose id is not in it."""
    where: dict[str, list[str]] = field(default_factory=dict)
    """The values that rows were selected by, for each column. Those that could name cases are not stored."""
    excluded_cases: dict[str, int] | None = None
    """With `columns.count`, the cases that the excluded rows stand for, by reason. Filtered rows are not counted."""
    effective_cases: list[float] = field(default_factory=list)
    """With weights, Kish's effective sample size of the negatives and the positives, or of each class."""
    cluster_column: str | None = None
    """The column that ties related cases together: `columns.cluster`, or else `columns.id` if ids repeat."""
    clusters: int | None = None
    """The number of its values among the rows that were used."""
    score_codes: dict[str, ScoreCode] = field(default_factory=dict)
    """By model, a code that `no_score` does not declare."""
    mixtures: list[Mixture] = field(default_factory=list)


@dataclass(frozen=True)
class Day:
    """What became of one day's cases. A row with a count stands for that many. Each case has at most one reason."""

    read: int
    blank_score: int = 0
    blank_outcome: int = 0
    other_excluded: int = 0


@dataclass(frozen=True, eq=False)
class FeatureCounts:
    """A feature's cases, with a row for each period and a column for each band. The last band is BLANK_LEVEL."""

    periods: list[str]
    """Those that have rows, earliest first. A dataset opened with no period has the one ALL_PERIODS."""
    bands: list[str]
    count: Floats
    weight: Floats | None = None
    weight_squared: Floats | None = None
    least: Floats | None = None
    greatest: Floats | None = None
    """A feature's extreme numbers in each period and band, infinite where it has none. They are not given by day."""


@dataclass(frozen=True, eq=False)
class IdSample:
    """A fingerprint of each used row's id, sorted, for all the rows whose fingerprint is under the limit."""

    fingerprints: NDArray[np.int64]
    limit: int


class Source(Protocol):
    """A checked dataset, held in memory or left in the engine that counts it."""

    @property
    def account(self) -> Account: ...

    @property
    def ids(self) -> IdSample | None:
        """Present if the rows have ids, and the config has another dataset that could share them."""
        ...

    @property
    def group_columns(self) -> Sequence[str]:
        """The config's group columns that this dataset has."""
        ...

    @property
    def dates(self) -> Sequence[str]:
        """The ISO days that `Cases.day` numbers, earliest first. There are none without a column of dates."""
        ...

    @property
    def is_grouped(self) -> bool:
        """Whether an engine adds up the rows that are alike."""
        ...

    @property
    def is_detached(self) -> bool:
        """Whether every answer comes from memory, with no engine, so that several threads may ask."""
        ...

    def cases(
        self, models: Sequence[str], by: Sequence[str] = (), cuts: Mapping[str, Sequence[float]] | None = None
    ) -> Cases:
        """Rows with at least these models and group columns, including those whose outcome is not known.

        A source in memory returns the same object every time. An engine groups the rows, and past its limit
        bands the scores: a band takes its least positive score, and never spans one of that model's `cuts`.
        """
        ...

    def auc_error(self, model: str) -> float:
        """The most by which banding can have moved this model's AUC; 0 when its scores are exact."""
        ...

    def days(self) -> dict[str, Day]:
        """By ISO day, earliest first, what became of its cases. Needs a dataset opened with a period.

        Such a dataset also takes PERIOD in `by`. Its levels, earliest first, are named like 2025-10, 2025-W40
        (ISO weeks) or 2025-Q4; a period with no rows has no level. Joined outcomes and scores are already in place.
        """
        ...

    def feature_deciles(
        self, column: str, periods: Collection[str] | None = None, without: Sequence[float] = ()
    ) -> list[float] | None:
        """The least value, nine deciles (R's type 7) and greatest of an opened feature, over these periods or all.

        The values in `without` are left out.
        None if it holds categories: it has text, or is also a group column. Empty if those periods have no numbers.
        Counts are honoured and weights are not. Here and in `feature_counts`, rows whose outcome is not known
        take part, and rows that are excluded for another reason do not.
        """
        ...

    def feature_counts(self, column: str, edges: Sequence[float] | None, by_day: bool = False) -> FeatureCounts:
        """A feature's cases by period and band: (a, b] between the edges with open ends, or with None its categories.

        `by_day` gives a row for each ISO day in place of each period. With edges, a model's column serves too.
        Raises InputError if there are edges and a cell is not a number, or if there are too many categories.
        """
        ...
