"""The same cases under each value of a column, whatever it is called, as when several models' rows are stacked.

Different cases can have the same number of each outcome, as stratified samples do. They do not have the same
irregular sequence of outcomes.
"""

import math
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from reportgen.data.parsing.staging import Staged
from reportgen.data.validation.copies import Keys
from reportgen.data.validation.doubling import first_keys, starts_again

MAX_MODELS = 30
_FEWEST_RUNS, _FEWEST_RUN_LENGTHS = 10, 4
_OUTCOME = "hash(the_outcome)"


def may_be_stacked(staged: Staged, rows_by_outcome: Collection[int], is_cheap_to_read: bool) -> bool:
    """Whether the staged outcomes give reason to read the other columns. With an id or a cluster, repeats are expected.

    Unless that is cheap, the models must seem to come one after another, or to take turns case by case.
    """
    divisor, size = math.gcd(*rows_by_outcome), sum(rows_by_outcome)
    if divisor < 2 or any(need.role in ("id", "cluster", "count") for need in staged.needs):
        return False
    if is_cheap_to_read:
        return True
    first = first_keys(staged, _OUTCOME, 0, size)
    takes_turns = np.gcd.reduce(_run_lengths(first)[:-1], initial=0) > 1
    return bool(takes_turns) or starts_again(staged, _OUTCOME, 0, size, divisor)


def stacking_column(staged: Staged, rows: str, parts: Sequence[str], ids: Sequence[str]) -> tuple[str, int] | None:
    """The first of `parts` that has the same cases under each value, with its number of values.

    `rows` has those columns, and the `ids` by which to match the cases if the order of the rows does not.
    """
    sizes = ", ".join(f"map_values(histogram({part}))" for part in parts)
    dates = [need.alias for need in staged.needs if need.role == "date"]
    for part, rows_by_value in zip(parts, staged.engine.rows(f"select {sizes} from {rows}")[0], strict=True):
        if not 1 < len(rows_by_value) <= MAX_MODELS or len(set(rows_by_value)) > 1:
            continue
        for matched_by in [[], *([case_id] for case_id in ids)]:
            order = "".join(f" order by length({case_id}), {case_id}, the_outcome" for case_id in matched_by)
            columns = f"hash({part}), {_OUTCOME}, hash({', '.join(['the_outcome', *dates, *matched_by])})"
            values, outcomes, cases = staged.engine.columns(f"select {columns} from {rows}{order}", 3)
            places = np.argsort(values, kind="stable").reshape(len(rows_by_value), -1)
            first_cases = cases[places[0]]
            if matched_by and len(np.unique(first_cases)) < len(first_cases):
                continue  # It is no id. Samples that were matched on it, as on age, would agree too.
            if (cases[places] == first_cases).all() and _is_irregular(outcomes[places[0]]):
                return part, len(rows_by_value)
    return None


def _is_irregular(outcomes: Keys) -> bool:
    """Sorted or alternating outcomes would be alike for different cases too."""
    lengths = _run_lengths(outcomes)
    return len(lengths) >= _FEWEST_RUNS and len(np.unique(lengths)) >= _FEWEST_RUN_LENGTHS


def _run_lengths(keys: Keys) -> NDArray[np.intp]:
    return np.diff(np.flatnonzero(keys[1:] != keys[:-1]), prepend=-1, append=len(keys) - 1)
