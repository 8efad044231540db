"""The Source that callers get, and the steps that lead to it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property

from reportgen.config import Config
from reportgen.core.cases import PERIOD, Account, Cases, Day, FeatureCounts, IdSample
from reportgen.core.errors import InputError, Problem
from reportgen.core.progress import Progress
from reportgen.data.aggregation import in_memory, trends
from reportgen.data.aggregation.fetching import fetch_whole
from reportgen.data.aggregation.grouping import Grouper
from reportgen.data.column_specs import column_specs
from reportgen.data.engines.duckdb_engine import DuckDBEngine
from reportgen.data.opening import is_remote, open_rows
from reportgen.data.overlap import sample_ids
from reportgen.data.parsing.dates import PeriodUnit
from reportgen.data.validation.accounting import account_of, require_rows
from reportgen.data.validation.checking import Checked, check

MAX_ROWS_IN_MEMORY = 15_000_000


@dataclass(frozen=True)
class CheckedSource:
    """See `cases.Source`."""

    account: Account
    checked: Checked
    rows: Cases | Grouper
    ids: IdSample | None
    is_detached: bool = False

    @property
    def group_columns(self) -> list[str]:
        return [need.column for need in self.checked.needs if need.role == "group"]

    @property
    def dates(self) -> list[str]:
        return self.checked.levels.get("the_day", [])

    @property
    def is_grouped(self) -> bool:
        return isinstance(self.rows, Grouper)

    def cases(
        self, models: Sequence[str], by: Sequence[str] = (), cuts: Mapping[str, Sequence[float]] | None = None
    ) -> Cases:
        return self.rows if isinstance(self.rows, Cases) else self.rows.cases(models, by, cuts or {})

    def auc_error(self, model: str) -> float:
        return 0.0 if isinstance(self.rows, Cases) else self.rows.auc_error(model)

    def days(self) -> dict[str, Day]:
        return self._days

    @cached_property
    def _days(self) -> dict[str, Day]:
        checked = self.checked
        if isinstance(self.rows, Cases) and PERIOD in self.rows.groups and checked.keeps_every_row:
            return in_memory.days(self.rows, checked.levels["the_day"], bool(checked.config.outcome))
        return trends.days(checked)

    def feature_deciles(
        self, column: str, periods: Collection[str] | None = None, without: Sequence[float] = ()
    ) -> list[float] | None:
        return trends.feature_deciles(self.checked, column, periods, without)

    def feature_counts(self, column: str, edges: Sequence[float] | None, by_day: bool = False) -> FeatureCounts:
        model = trends.counted_column(self.checked, column, is_banded=edges is not None).model
        if isinstance(self.rows, Cases) and PERIOD in self.rows.groups and model in self.rows.scores:
            periods = self.checked.levels["the_day" if by_day else "the_period"]
            return in_memory.score_counts(self.rows, model, edges or [], periods, by_day)
        return trends.feature_counts(self.checked, column, edges, by_day)


@contextmanager
def open_source(
    config: Config,
    name: str,
    period: PeriodUnit | None,
    features: Sequence[str],
    earlier_files: Collection[str],
    progress: Progress,
) -> Iterator[CheckedSource]:
    if period and not config.columns.date:
        text = "is missing, but periods need it. Name the column, such as columns: {date: scored_on}."
        raise InputError(config.origin.problem(("columns", "date"), text))
    problems: list[Problem] = []
    with ExitStack() as stack:
        progress(f"Reading {name}")
        opened = open_rows(
            config,
            name,
            column_specs(config, name, bool(period), features),
            bool(period),
            earlier_files,
            stack,
            problems,
        )
        progress(f"Checking {name}")
        dataset = config.datasets[name]
        checked, joined = check(config, dataset, opened, period, problems)
        account = account_of(checked, joined, opened.inputs(), dataset.where)
        ids = None
        if period is None:
            require_rows(checked.main.name, account)
            if len(config.datasets) > 1:
                ids = sample_ids(checked, account.used, not any(map(is_remote, config.datasets.values())))
        staged_rows = account.read - checked.main.filtered
        kept_rows = account.used + account.excluded.get("blank_outcome", 0)
        if not isinstance(checked.engine, DuckDBEngine) or staged_rows > MAX_ROWS_IN_MEMORY:
            yield CheckedSource(account, checked, Grouper(checked, kept_rows, progress), ids)
            return
        is_detached = not (features or config.features or (period and config.classes))
        source = CheckedSource(account, checked, fetch_whole(checked, staged_rows, kept_rows, period), ids, is_detached)
        if is_detached:
            if period:
                source.days()
            stack.close()  # Nothing more will be asked of DuckDB, so its memory can go to the evaluation.
        yield source
