"""Files of one pattern that hold the same cases, where no id says so.

Honest files share rows by chance, and most of their rows if the scores are coarse. So equal rows alone prove nothing,
and each test here looks for an agreement that chance would not give.
"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.cases import UNKNOWN
from reportgen.core.errors import Problem
from reportgen.data.parsing.staging import FILE, Staged
from reportgen.data.sql import select
from reportgen.data.validation.repeats import whole_rows

MAX_ROWS_COMPARED = 16_000_000
"""Beyond this, rows are sampled by their hash, so that a row and its copy stay together."""
MAX_ROWS_READ_AGAIN = 250_000

_MAX_OTHER_COLUMNS = 10
_COARSE_REPEAT_RATE = 0.05
_FALSE_ALARM = 1e-6
_FALSE_ALARM_IF_SORTED = 0.01
_DISTINCT_IN_A_COPY = 10
_FEWEST_CHANGES, _MOST_CHANGES = 2, 30
_MAX_PLACES_VERIFIED = 100

# A row's key is one 64-bit number: the hash of all but its outcome, then room for its file, then its outcome.
_OUTCOME_BITS, _FILE_BITS = 8, 13
_HASH_SHIFT = _OUTCOME_BITS + _FILE_BITS
_OUTCOME_MASK, _FILE_MASK = (1 << _OUTCOME_BITS) - 1, (1 << _FILE_BITS) - 1

Keys = NDArray[np.uint64]


@dataclass(frozen=True)
class _Rows:
    """Every row's key, in the order of the files. File i has the positions from `bounds[i]` up to `bounds[i + 1]`."""

    keys: Keys
    files: NDArray[Any]
    bounds: NDArray[np.intp]

    @property
    def file_count(self) -> int:
        return len(self.bounds) - 1

    def of_file(self, file: int) -> Keys:
        return self.keys[self.bounds[file] : self.bounds[file + 1]]


@dataclass(frozen=True)
class _Overlap:
    """The positions of a row and of its copy in another file, and how many such rows were seen."""

    original: int
    copy: int
    rows: int


def check_copied_files(staged: Staged, values: Mapping[str, str], problems: list[Problem]) -> None:
    """`values` is SQL for each used column's meaning, so that the format of a file does not matter."""
    if len(staged.casts) < 2:
        return
    problem, is_coarse = _first_overlap(staged, values)
    if problem is None and is_coarse and is_cheap_to_read_again(staged):
        # Columns that the config does not use, such as an account number, may show what coarse scores cannot.
        rows, aliases = whole_rows(staged, _MAX_OTHER_COLUMNS)
        if aliases:
            relation = staged.engine.keep(f"(select * from {rows} where {staged.selection}) as selected")
            problem, _ = _first_overlap(
                replace(staged, relation=relation), {**values, **{name: name for name in aliases}}
            )
    if problem:
        problems.append(problem)


def is_cheap_to_read_again(staged: Staged) -> bool:
    return staged.count() <= MAX_ROWS_READ_AGAIN and not any(cast.table.is_workbook for cast in staged.casts)


def _first_overlap(staged: Staged, values: Mapping[str, str]) -> tuple[Problem | None, bool]:
    """The problem, if there is one, and whether rows repeat by chance so often that an overlap could hide."""
    row_hash = f"hash({', '.join(sql for alias, sql in values.items() if alias != 'the_outcome')})"
    key = f"(({row_hash} >> {_HASH_SHIFT}) * {1 << _HASH_SHIFT} + cast({values['the_outcome']} + 1 as ubigint))"
    one_in = math.ceil(staged.count() / MAX_ROWS_COMPARED)
    compared = f"{staged.relation} where {row_hash} % {one_in} = 0" if one_in > 1 else staged.relation
    keys, files = staged.engine.columns(f"select {key} as row_key, {FILE} from {compared}", 2)
    rows = _Rows(keys, files, np.searchsorted(files, np.arange(len(staged.casts) + 1)))
    if len(keys) < 2:
        return None, False
    ordered = np.sort(keys | (files.astype(np.uint64) << _OUTCOME_BITS))
    repeat_rate = float(np.mean(ordered[1:] == ordered[:-1]))
    overlap = _whole_copy(rows) or _shared_stretch(rows, repeat_rate)
    # A table of counts holds each kind of row once, so its equal rows are always in different files.
    if overlap is None and "the_count" not in values:
        overlap = _excess_of_twins(rows, ordered)
    if overlap is None:
        return None, repeat_rate > _COARSE_REPEAT_RATE
    original_file, original_row = _located(staged, compared, rows, overlap.original)
    copy_file, copy_row = _located(staged, compared, rows, overlap.copy)
    shared = f"about {overlap.rows * one_in:,}" if one_in > 1 else f"{overlap.rows:,}"
    text = (
        f"this row repeats row {original_row} of {original_file}. The two files share {shared} rows, too many for "
        "chance, so cases would be counted again. Narrow the pattern, or remove the repeats. If they are different "
        "cases, name the column that tells them apart as columns.id or columns.date."
    )
    return Problem(copy_file, f"row {copy_row}", text), False


def _whole_copy(rows: _Rows) -> _Overlap | None:
    first_with: dict[tuple[int, int], int] = {}
    for file in range(rows.file_count):
        keys = rows.of_file(file)
        earlier = first_with.setdefault((len(keys), int(keys.sum())), file)
        if earlier != file and len(keys) and _is_copy(keys, rows.of_file(earlier), math.comb(rows.file_count, 2)):
            original = rows.bounds[earlier] + np.argmax(rows.of_file(earlier) == keys[0])
            return _Overlap(int(original), int(rows.bounds[file]), len(keys))
    return None


def _is_copy(keys: Keys, same_keys: Keys, pairs_of_files: int) -> bool:
    """Whether two files with the same rows are beyond chance: in any order if the rows are varied, or else in one."""
    counts = np.unique(keys, return_counts=True)[1]
    if len(counts) >= _DISTINCT_IN_A_COPY:
        return True
    if not np.array_equal(keys, same_keys):
        return False
    log_chance = float(np.sum(counts * np.log(counts / len(keys))))
    if np.count_nonzero(keys[1:] != keys[:-1]) >= len(counts):
        return pairs_of_files * math.exp(log_chance) < _FALSE_ALARM
    # Sorted files agree in their order as soon as they agree in their counts, which has the multinomial probability.
    log_orders = math.lgamma(len(keys) + 1) - sum(math.lgamma(count + 1) for count in counts)
    return pairs_of_files * math.exp(log_chance + log_orders) < _FALSE_ALARM_IF_SORTED


def _shared_stretch(rows: _Rows, repeat_rate: float) -> _Overlap | None:
    """A file that starts inside another and follows it row for row until one ends, as rolling exports do.

    Evidence is counted in changes from one row to the next, since sorted files agree over long runs of equal rows.
    The more often rows repeat within a file, the more changes it takes.
    """
    needed = _FEWEST_CHANGES
    if repeat_rate > 0:
        by_chance = math.log(_FALSE_ALARM / rows.file_count**2) / math.log(min(repeat_rate, 0.9))
        needed = min(max(math.ceil(by_chance), _FEWEST_CHANGES), _MOST_CHANGES)
    for file in reversed(range(rows.file_count)):
        keys = rows.of_file(file)
        changes = np.flatnonzero(keys[1:] != keys[:-1])[:needed]
        if len(changes) < needed:
            continue
        places = np.flatnonzero(rows.keys == keys[0])
        places = places[rows.files[places] != file]
        places = places[places + changes[-1] + 1 < rows.bounds[rows.files[places] + 1]]
        for change in changes:
            places = places[(rows.keys[places + change] == keys[change])]
            places = places[(rows.keys[places + change + 1] == keys[change + 1])]
        for place in places[:_MAX_PLACES_VERIFIED]:
            length = min(len(keys), rows.bounds[rows.files[place] + 1] - place)
            if np.array_equal(keys[:length], rows.keys[place : place + length]):
                return _Overlap(int(place), int(rows.bounds[file]), int(length))
    return None


def _excess_of_twins(rows: _Rows, ordered: Keys) -> _Overlap | None:
    """A sign test on twins: the rows that, outcome apart, occur exactly twice.

    Whatever two files are drawn from, twins by chance are at least as likely to be in one file as one in each.
    """
    hashes = ordered >> _HASH_SHIFT
    as_next = np.concatenate([[False], hashes[1:] == hashes[:-1], [False]])
    twins = np.flatnonzero(as_next[1:-1] & ~as_next[:-2] & ~as_next[2:])
    first, second = ordered[twins], ordered[twins + 1]
    first_file, second_file = ((keys >> _OUTCOME_BITS & _FILE_MASK).astype(np.intp) for keys in (first, second))
    first_outcome, second_outcome = ((keys & _OUTCOME_MASK).astype(np.intp) - 1 for keys in (first, second))
    conflicting = (first_outcome != second_outcome) & (first_outcome != UNKNOWN) & (second_outcome != UNKNOWN)
    pairs = first_file * rows.file_count + second_file

    def counted(chosen: NDArray[Any]) -> Counter[tuple[int, int]]:
        codes, counts = np.unique(chosen, return_counts=True)
        return Counter({divmod(int(code), rows.file_count): int(n) for code, n in zip(codes, counts, strict=True)})

    agreeing_twins = counted(pairs[~conflicting])
    rising = counted(pairs[conflicting & (first_outcome < second_outcome)])
    falling = counted(pairs[conflicting & (first_outcome > second_outcome)])
    for (a, b), shared in agreeing_twins.most_common():
        together = agreeing_twins[a, a] + agreeing_twins[b, b]
        if not _is_excess(shared, together, _FALSE_ALARM / rows.file_count**2):
            continue
        # Ranks, or a daily timetable, also come once in each file. But their outcomes differ in both directions,
        # whereas those of a copy agree, or change one way as they mature.
        both_ways = rising[a, b] > 0 and falling[a, b] > 0
        if both_ways and _is_excess(rising[a, b] + falling[a, b], rising[a, a] + rising[b, b], 0.05):
            continue
        twin_hashes = first[(pairs == a * rows.file_count + b) & ~conflicting] >> _HASH_SHIFT
        in_a, in_b = rows.of_file(a) >> _HASH_SHIFT, rows.of_file(b) >> _HASH_SHIFT
        copy = np.argmax(np.isin(in_b, twin_hashes))
        return _Overlap(int(rows.bounds[a] + np.argmax(in_a == in_b[copy])), int(rows.bounds[b] + copy), shared)
    return None


def _is_excess(split: int, together: int, level: float) -> bool:
    """Whether more twins are split between the two files than a fair coin would split, by Chernoff's bound."""
    if split <= together:
        return False
    evidence = sum(count * math.log(2 * count / (split + together)) for count in (split, together) if count)
    return evidence > -math.log(level)


def _located(staged: Staged, compared: str, rows: _Rows, position: int) -> tuple[str, int]:
    """The file and row that the user sees, for a position among the compared rows."""
    engine, file = staged.engine, int(rows.files[position])
    cast = staged.casts[file]
    rowid = engine.rows(f"select rowid from {compared} limit 1 offset {position}")[0][0]
    rows_before = staged.count(f"{FILE} = {file} and rowid < {rowid}")
    relation = select({"place": cast.place, **cast.values}, cast.table.relation)
    place = engine.rows(f"select place from {relation} where {staged.selection} limit 1 offset {rows_before}")[0][0]
    assert cast.table.locate is not None
    return cast.table.name, cast.table.locate([place])[0]
