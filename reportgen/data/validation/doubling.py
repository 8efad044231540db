"""A file that holds every one of its rows several times, where no id says so.

Honest rows are often equal by chance, but then the numbers of their copies have no common divisor.
"""

import math
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from reportgen.core.errors import Problem
from reportgen.data.column_specs import SCORES
from reportgen.data.engines.duckdb_engine import DuckDBEngine
from reportgen.data.parsing.staging import FILE, Staged
from reportgen.data.validation.copies import MAX_ROWS_COMPARED, Keys, is_cheap_to_read_again
from reportgen.data.validation.repeats import MAX_COMPARED_COLUMNS, located, whole_rows

_ROWS_SAMPLED = 20_000
_FIRST_ROWS = 1_000
_MOST_COPIES_PROBED = 30
_VARIED = 30
"""So many different rows, or changes from one row to the next, do not all come again by chance."""
_SOMEWHAT_VARIED = 10
"""Enough in a table of counts, whose rows seldom agree. Elsewhere it is enough to justify reading a file again."""


def check_doubled_files(staged: Staged, values: Mapping[str, str], problems: list[Problem]) -> None:
    """`values` is SQL for each used column's meaning. Rows that differ in any other column are not copies."""
    if not isinstance(staged.engine, DuckDBEngine) or not staged.casts:
        return
    suspects = _suspects(staged, f"hash({', '.join(values.values())})")
    if not suspects:
        return
    rows, other_aliases = whole_rows(staged, MAX_COMPARED_COLUMNS)
    key = f"hash({', '.join([*values.values(), *other_aliases])})"
    for file, size in suspects.items():
        compared = f"{staged.selection} and {FILE} = {file} and {key} % {math.ceil(size / MAX_ROWS_COMPARED)} = 0"
        keys, places = staged.engine.columns(f"select {key}, place from {rows} where {compared}", 2)
        copies = _copies(keys, _SOMEWHAT_VARIED if "the_count" in values else _VARIED)
        if copies > 1:
            first, second = places[np.flatnonzero(keys == keys[0])[:2]]
            problems.append(_problem(staged, int(first), int(second), copies))
            return


def _suspects(staged: Staged, key: str) -> dict[int, int]:
    """The size of each file that is worth reading in full, judged by the columns in use."""
    file_sql = FILE if len(staged.casts) > 1 else "(0 + 0)"
    one_in = max(math.ceil(staged.count() / _ROWS_SAMPLED), 1)
    # A sample by hash keeps a row with its copies, and nearly always clears a file. Scores are the quickest to hash.
    scores = ", ".join(need.alias for need in staged.needs if need.role in SCORES)
    sampled = _divisors(staged, file_sql, key, f"{f'hash({scores})' if scores else key} % {one_in} = 0")
    uncleared = [str(file) for file in range(len(staged.casts)) if sampled[file][0] != 1]
    if not uncleared:
        return {}
    is_uncleared = f"{file_sql} in ({', '.join(uncleared)})"
    divisors = sampled if one_in == 1 else _divisors(staged, file_sql, key, is_uncleared)
    extents = staged.engine.rows(
        f"select {file_sql}, min(rowid), count(*) from {staged.relation} where {is_uncleared} group by 1 order by 1"
    )
    suspects = {}
    for file, start, size in extents:
        divisor, kinds = divisors[file]
        if divisor > 1 and (
            kinds >= _SOMEWHAT_VARIED
            or is_cheap_to_read_again(staged)
            or starts_again(staged, key, start, size, divisor)
        ):
            suspects[file] = size
    return suspects


def _divisors(staged: Staged, file_sql: str, key: str, condition: str) -> Mapping[int, tuple[int, int]]:
    """By file, the greatest common divisor of the numbers of equal rows, and how many different rows there are."""
    sizes = f"select {file_sql} as file, count(*) as size from {staged.relation} where {condition} group by 1, {key}"
    divisors: defaultdict[int, tuple[int, int]] = defaultdict(lambda: (0, 0))
    for file, size, kinds in staged.engine.rows(f"select file, size, count(*) from ({sizes}) group by 1, 2"):
        divisors[file] = math.gcd(divisors[file][0], size), divisors[file][1] + kinds
    return divisors


def starts_again(staged: Staged, key: str, start: int, size: int, divisor: int) -> bool:
    """Whether these staged rows' first keys come again after a half, a third and so on, as far as `divisor` allows."""
    first = first_keys(staged, key, start, size // divisor)
    return len(set(first)) > 1 and any(
        np.array_equal(first, first_keys(staged, key, start + size // parts, len(first)))
        for parts in range(2, _MOST_COPIES_PROBED + 1)
        if divisor % parts == 0
    )


def first_keys(staged: Staged, key: str, start: int, most: int) -> Keys:
    rows = f"rowid >= {start} and rowid < {start + min(most, _FIRST_ROWS)}"
    return staged.engine.columns(f"select {key} from {staged.relation} where {rows}", 1)[0]


def _copies(keys: Keys, varied: int) -> int:
    """How many times over the rows are there: in any order if most would otherwise be unique, or else in one order.

    Each further copy calls for `varied` more rows, since many copies of a few rows are what a balanced design has.
    """
    counts = np.unique(keys, return_counts=True)[1]
    divisor = int(np.gcd.reduce(counts))
    if divisor < 2:
        return 1
    if len(counts) >= varied * (divisor - 1) and np.mean(counts == divisor) > 0.5:
        return divisor
    # The shortest stretch that repeats is the one to judge, since alternating rows are no evidence however many.
    for copies in (parts for parts in range(divisor, 1, -1) if divisor % parts == 0):
        stretches = keys.reshape(copies, -1)
        if (stretches == stretches[0]).all():
            changes = np.count_nonzero(stretches[0, 1:] != stretches[0, :-1])
            return copies if changes >= varied * (copies - 1) else 1
    return 1


def _problem(staged: Staged, first_place: int, second_place: int, copies: int) -> Problem:
    (name, first_row), (_, second_row) = located(staged, first_place), located(staged, second_place)
    example = f"this row repeats row {first_row}, and " if first_row else ""
    times = "twice" if copies == 2 else f"{copies:,} times"
    text = (
        f"{example}all the rows are there {times}, so each case would be counted {times}. Remove the repeats. "
        "If they are different cases, add a column that tells them apart, such as an id."
    )
    return Problem(name, f"row {second_row}" if second_row else "", text)
