"""What monitoring asks of the engine: the account by day, and the spread of each feature."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from reportgen.core.cases import ALL_PERIODS, BLANK_LEVEL, Day, FeatureCounts
from reportgen.core.errors import InputError, Problem
from reportgen.data.aggregation.fetching import masses
from reportgen.data.column_specs import SCORES, ColumnSpec
from reportgen.data.parsing.levels import levels_of, spellings_of
from reportgen.data.sql import count_if, first_of, group
from reportgen.data.validation.checking import Checked, exclusion
from reportgen.data.validation.ranges import LARGEST

_FEW_VALUES = 20


def days(checked: Checked) -> dict[str, Day]:
    if "the_period" not in checked.values:
        raise ValueError("days() needs a dataset that was opened with a period")
    keys = ("the_day", "reason", "the_outcome")
    counts: defaultdict[int, Counter[str | None]] = defaultdict(Counter)
    for day, reason, outcome, cases in checked.engine.rows(
        group(keys, [checked.cases], checked.relation(*keys, kept_only=False))
    ):
        counts[day][exclusion(checked.config, reason, outcome)] += round(cases)
    return {
        checked.levels["the_day"][day]: Day(
            by_reason.total(),
            by_reason["blank_score"],
            by_reason["blank_outcome"],
            by_reason["zero_weight"] + by_reason["no_score"],
        )
        for day, by_reason in sorted(counts.items())
    }


def feature_deciles(
    checked: Checked, column: str, periods: Collection[str] | None, without: Sequence[float]
) -> list[float] | None:
    need = _need(checked, column, "feature")
    if need is None or not _holds_numbers(checked, need):
        return None
    others = (f"{need.alias} <> {checked.engine.dialect.number(value)}" for value in without)
    chosen = " and ".join([f"{need.alias} is not null", *others])
    if periods is not None:
        codes = [str(code) for code, name in enumerate(_periods(checked)) if name in periods]
        chosen += f" and {_period(checked)} in ({', '.join(codes) or -1})"
    rows = f"{_relation(checked, need.alias)} where {chosen}"
    total = round(checked.engine.rows(f"select {checked.cases} from {rows}")[0][0] or 0)
    if total == 0:
        return []
    # Decile k stands (total - 1) k / 10 places into the sorted cases: between two of them, as a rule.
    places = [divmod((total - 1) * k, 10) for k in range(11)]
    ranks = sorted({min(rank + step, total - 1) for rank, _ in places for step in (0, 1)})
    values = group([f"{need.alias} as value"], [f"{checked.cases} as cases"], rows)
    running = (
        f"select value, sum(cases) over (order by value rows unbounded preceding) as upto from ({values}) as counted"
    )
    picks = ", ".join(f"min(case when upto > {rank} then value end)" for rank in ranks)
    at = dict(zip(ranks, checked.engine.rows(f"select {picks} from ({running}) as running")[0], strict=True))
    return [at[rank] + (at[min(rank + 1, total - 1)] - at[rank]) * tenths / 10 for rank, tenths in places]


def feature_counts(checked: Checked, column: str, edges: Sequence[float] | None, by_day: bool) -> FeatureCounts:
    dialect = checked.engine.dialect
    need = counted_column(checked, column, is_banded=edges is not None)
    if edges is None:
        problems: list[Problem] = []
        spellings = spellings_of(checked.main, need, problems)
        if spellings is None:
            raise InputError(*problems)
        coding = levels_of({**spellings, "": 0})
        names, band = coding.names, dialect.lookup(need.alias, coding.codes, 0)
    else:
        if need.role == "feature":
            _refuse_text(checked, need)
        names = band_names(edges)
        below = [(f"{need.alias} <= {dialect.number(edge)}", code) for code, edge in enumerate(edges)]
        band = first_of([(f"{need.alias} is null", len(edges) + 1), *below], len(edges))
    totals = {name: f"sum({value})" for name, value in masses(checked).items() if name.startswith("weight")}
    totals["count"] = checked.cases
    periods = checked.levels["the_day"] if by_day else _periods(checked)
    time = "the_day" if by_day else _period(checked)
    relation = checked.relation(need.alias, "the_day") if by_day else _relation(checked, need.alias)
    tables = {name: np.zeros((len(periods), len(names))) for name in totals}
    if edges is not None and not by_day:
        for name, extreme, empty in (("least", "min", np.inf), ("greatest", "max", -np.inf)):
            totals[name] = f"{extreme}({need.alias})"
            tables[name] = np.full((len(periods), len(names)), empty)
    keys = [f"{time} as period_code", f"{band} as band_code"]
    for period, code, *sums in checked.engine.rows(group(keys, totals.values(), relation)):
        for table, value in zip(tables.values(), sums, strict=True):
            if value is not None:
                table[period, code] = value
    return FeatureCounts(periods, names, **tables)


def counted_column(checked: Checked, column: str, is_banded: bool) -> ColumnSpec:
    """A column can be opened in several roles. This is the one in which it is counted."""
    roles = ["feature", *SCORES, "prediction"] if is_banded else ["category"]
    need = next(filter(None, (_need(checked, column, role) for role in roles)), None)
    if need is None:
        raise ValueError(f"{column} was not opened as that kind of feature")
    return need


def band_names(edges: Sequence[float]) -> list[str]:
    ends = ["-inf", *(f"{edge:.12g}" for edge in edges), "inf"]
    return [*(f"({low}, {high}]" for low, high in pairwise(ends)), BLANK_LEVEL]


def _need(checked: Checked, column: str, role: str) -> ColumnSpec | None:
    return next((need for need in checked.needs if need.column == column and need.role == role), None)


def _periods(checked: Checked) -> list[str]:
    return checked.levels.get("the_period", [ALL_PERIODS])


def _period(checked: Checked) -> str:
    return "the_period" if "the_period" in checked.values else "0"


def _relation(checked: Checked, alias: str) -> str:
    return checked.relation(alias, *["the_period"] * ("the_period" in checked.values))


def _is_text(checked: Checked, need: ColumnSpec) -> str:
    return f"abs({need.alias}) > {checked.engine.dialect.number(LARGEST)}"


def _holds_numbers(checked: Checked, need: ColumnSpec) -> bool:
    """Text among a few numbers, like 1, 2 and "3+", makes categories. Among many, it is a slip to be mended."""
    spread = checked.spreads[need]
    if spread.low is None or spread.high is None or max(-spread.low, spread.high) <= LARGEST:
        return True
    is_text = _is_text(checked, need)
    totals = f"{count_if(is_text)}, count({need.alias}), count(distinct {need.alias})"
    texts, filled, distinct = checked.engine.rows(f"select {totals} from {checked.rows}")[0]
    if distinct > _FEW_VALUES and texts <= filled / 10:
        _refuse_text(checked, need)
    return False


def _refuse_text(checked: Checked, need: ColumnSpec) -> None:
    spread = checked.spreads[need]
    if max(-(spread.low or 0), spread.high or 0) > LARGEST:
        count = checked.engine.rows(f"select count(*) from {checked.rows} where {_is_text(checked, need)}")[0][0]
        text = "is not a finite number, though this feature holds numbers. Correct it, or leave the cell empty."
        raise InputError(checked.main.fault(need, _is_text(checked, need), count, text))
