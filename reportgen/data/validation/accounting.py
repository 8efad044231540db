"""Checked rows -> the account of what became of them, and of how much evidence they hold."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from reportgen.core.cases import Account, Input, ScoreCode
from reportgen.core.errors import InputError, Problem
from reportgen.data.sql import group
from reportgen.data.validation.checking import KEPT, REASONS, Checked, exclusion
from reportgen.data.validation.codes import undeclared_code
from reportgen.data.validation.joins import Joined
from reportgen.data.validation.mixtures import mixtures_in


def account_of(checked: Checked, joined: Joined, inputs: list[Input], where: Mapping[str, Sequence[str]]) -> Account:
    config = checked.config
    rows: Counter[str | None] = Counter({"filtered": checked.main.filtered})
    cases: Counter[str | None] = Counter()
    excluded_positives = 0
    for reason, outcome, row_count, case_count in _by_reason_and_outcome(checked):
        rows[exclusion(config, reason, outcome)] += row_count
        cases[exclusion(config, reason, outcome)] += round(case_count)
        if exclusion(config, reason, outcome) in ("no_score", "blank_score") and outcome == 1 and not config.classes:
            excluded_positives += round(case_count)
    reasons = ("filtered", "blank_outcome", *REASONS)
    excluded_cases = {reason: cases[reason] for reason in reasons if cases[reason]}
    days = checked.levels.get("the_day")
    cluster = next((need for need in checked.needs if need.role == "cluster"), None)
    rows_by_outcome = list((checked.rows_by_outcome or {}).values())
    return Account(
        read=rows.total(),
        used=rows[None],
        excluded={reason: rows[reason] for reason in reasons if rows[reason]},
        excluded_positives=excluded_positives,
        inputs=inputs,
        first_date=days[0] if days else None,
        last_date=days[-1] if days else None,
        positive_label=checked.positive_label,
        unmatched=joined.unmatched,
        absent=joined.absent,
        where=_public_filters(checked, where, rows[None]),
        excluded_cases=excluded_cases if "the_count" in checked.values else None,
        effective_cases=_effective_cases(checked) if "the_weight" in checked.values and config.outcome else [],
        cluster_column=cluster.column if cluster else None,
        clusters=_clusters(checked) if cluster else None,
        score_codes=_score_codes(checked),
        mixtures=[] if "the_period" in checked.values else mixtures_in(checked.main, rows_by_outcome),
    )


def _by_reason_and_outcome(checked: Checked) -> list[tuple[Any, ...]]:
    """The rows and the cases of each. If every row is one case and is kept, the checks have counted them."""
    if checked.rows_by_outcome and checked.keeps_every_row and "the_count" not in checked.values:
        return [(KEPT, outcome, rows, rows) for outcome, rows in checked.rows_by_outcome.items()]
    keys = ("reason", "the_outcome")
    return checked.engine.rows(group(keys, ["count(*)", checked.cases], checked.relation(*keys, kept_only=False)))


def _public_filters(checked: Checked, where: Mapping[str, Sequence[str]], used: int) -> dict[str, list[str]]:
    """Values that name a sample are stored. Those that name cases, or pick only a few rows each, are not."""
    columns, smallest = checked.config.columns, checked.config.settings.smallest_level
    return {
        column: [] if column in (columns.id, columns.cluster) or used < smallest * len(values) else list(values)
        for column, values in where.items()
    }


def require_rows(name: str, account: Account) -> None:
    """Raises InputError if nothing is left to evaluate."""
    if account.used + account.excluded.get("blank_outcome", 0):
        return
    faults = {"no_score": "a no_score code", "filtered": "a value that where leaves out"}
    reasons = " or ".join(faults.get(reason, f"a {reason.replace('_', ' ')}") for reason in account.excluded)
    text = f"no row is left, because each has {reasons}." if reasons else "it has a header, but no rows of data."
    raise InputError(Problem(name, "", f"{text} Check that it is the right data."))


def _effective_cases(checked: Checked) -> list[float]:
    """Kish's effective sample size for each outcome. It is rounded, because engines add in any order."""
    times_count = " * the_count" if "the_count" in checked.values else ""
    sums = [f"sum(the_weight{times_count})", f"sum(the_weight * the_weight{times_count})"]
    sizes = [0.0] * (len(checked.config.classes) or 2)
    for outcome, total, squares in checked.engine.rows(group(["the_outcome"], sums, checked.used_rows())):
        sizes[outcome] = float(f"{total**2 / squares:.6g}")
    return sizes


def _clusters(checked: Checked) -> int:
    clusters = group(["the_cluster"], [], checked.used_rows("the_cluster"))
    return int(checked.engine.rows(f"select count(*) from ({clusters}) as clusters")[0][0])


def _score_codes(checked: Checked) -> dict[str, ScoreCode]:
    """On the other scales a code is out of range, and has been refused. `no_score: []` says that there is none."""
    codes = {}
    for need, spread in checked.spreads.items():
        if need.role != "score" or need.model is None or spread.low is None or spread.high is None:
            continue
        if checked.config.models[need.model].no_score == []:
            continue
        rows = checked.relation(need.alias)
        if code := undeclared_code(checked.engine, rows, need.alias, checked.cases, spread.low, spread.high):
            codes[need.model] = code
    return codes
