"""Rows of cells as people lay them out, with titles above the header and totals below the data."""

import csv
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from reportgen.core.errors import InputError, Problem, quoted
from reportgen.data.engines.duckdb_engine import file_literal
from reportgen.data.readers.text import MAX_LINE
from reportgen.data.spelling import fold, tidy
from reportgen.data.sql import first_of, in_quotes
from reportgen.data.tables import Column

Row = tuple[int, Sequence[str]]
"""The number that the user sees, and the cells."""

HEAD_ROWS = 200
TAIL_ROWS = 5
MAX_COLUMNS = 20_000
STAND_IN_HEADER = "header"
"""The first line of our copies. DuckDB learns the line end from it, and a case's line may have one in quotes."""
_LEADING_COLUMNS = 20

_TOTAL = re.compile(r"((grand|sub) ?)?(totals?|sum|summe|gesamt\w*|totaal|totale|totalt|somme|suma)( ?\(.*\))?:?")
_AVERAGE = re.compile(r"(average|avg|mean|overall|all):?")


def is_empty(cells: Iterable[str]) -> bool:
    return not "".join(cells).strip(" \t\x1a")


def looks_like_number(cell: str) -> bool:
    return re.fullmatch("[-0-9.,% ]+", cell) is not None


def hits(cells: Iterable[str], wanted: Collection[str]) -> int:
    """How many of the wanted names, which are folded, stand in these cells."""
    return len({fold(cell) for cell in cells}.intersection(wanted))


def find_header(name: str, head: Sequence[Row], wanted: Collection[str], header_row: int | None) -> Row:
    """The row that is set, or the first with most of the wanted names, or else the first that is full."""
    header: Row | None
    if header_row == 0:
        header = 0, [""] * len(_first_full(head)[1])
    elif header_row:
        header = next((row for row in head if row[0] == header_row), None)
        if header is None:
            raise InputError(Problem(name, f"row {header_row}", "header_row points here, but the row is empty."))
    else:
        marks = []
        for _, cells in head:
            marks.append(hits(cells, wanted))
            if marks[-1] == len(wanted) > 0:
                break
        named = (row for row, mark in zip(head, marks, strict=False) if mark > max(marks) / 2)
        header = next(named, None) or _first_full(head)
    if len(header[1]) > MAX_COLUMNS:
        text = f"it has {len(header[1]):,} columns, and the limit is {MAX_COLUMNS:,}. Export fewer."
        raise InputError(Problem(name, f"row {header[0]}", text))
    return header


def with_unnamed(header: Sequence[str], wanted: Collection[str]) -> list[str]:
    """A column with no name answers to its place, such as `column 2`. With nothing `wanted`, all of them do."""
    places = [f"column {place}" for place in range(1, len(header) + 1)]
    return [
        place if not name.strip() and (not wanted or place in wanted) else name
        for name, place in zip(header, places, strict=True)
    ]


def _first_full(head: Sequence[Row]) -> Row:
    """If that row has numbers and the one above is nearly full, the header is that one, with a column unnamed."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in head]
    usual = max(sorted(set(filled), reverse=True), key=filled.count)
    first = next(position for position, count in enumerate(filled) if count >= usual)
    has_numbers = any(map(looks_like_number, head[first][1]))
    if not (first and has_numbers):
        return head[first]
    above = head[first - 1][1]
    # R leaves its row numbers unnamed, while a title starts in the first cell.
    is_header = filled[first - 1] > usual / 2 or (not above[0].strip() and len(above) == len(head[first][1]) == usual)
    return head[first - 1] if is_header else head[first]


def total_among(tail: Sequence[Sequence[str]], head: Sequence[Row]) -> int | None:
    """How far from the end a row of totals stands, counting the last row as 1."""
    for position, cells in enumerate(tail):
        column, word = next(((i, fold(cell)) for i, cell in enumerate(cells) if cell.strip()), (0, ""))
        # "Average" may also be a rating, but then other rows have it too.
        is_level = sum(fold(row[column]) == word for _, row in head if len(row) > column) > 1
        if _TOTAL.fullmatch(word) or (_AVERAGE.fullmatch(word) and not is_level and "" in map(str.strip, cells)):
            return len(tail) - position
    return None


def total_error(name: str, row: Row, from_end: int) -> InputError:
    word = next(cell for cell in row[1] if cell.strip())
    text = (
        f"this row starts with {quoted(word)}, so it looks like totals and not like a case. "
        f"Remove it, or set footer_rows: {from_end} on the dataset. If it is a case, set footer_rows: 0."
    )
    return InputError(Problem(name, f"row {row[0]}", text))


def without_footer(rows: Iterable[Row], footer_rows: int) -> Iterator[Row]:
    waiting: deque[Row] = deque()
    for row in rows:
        waiting.append(row)
        if len(waiting) > footer_rows:
            yield waiting.popleft()


def write_rows(rows: Iterable[Sequence[object]], path: Path, separator: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(chain([[STAND_IN_HEADER]], rows))


def text_columns(names: Iterable[str]) -> list[Column]:
    return [Column(tidy(name), f"cell{position}") for position, name in enumerate(names)]


def telling_cells(names: Sequence[str], wanted: Collection[str]) -> list[int]:
    """The cells that say whether a row is empty. Looking at all of a very wide file would double the time."""
    return [position for position, name in enumerate(names) if position < _LEADING_COLUMNS or fold(name) in wanted]


def csv_relation(path: Path, separator: str, width: int, telling: Sequence[int], parallel: bool = False) -> str:
    """The rows of a UTF-8 file as text, less any whose `telling` cells, if given, are all empty.

    Nothing is guessed, and a ragged row is an error.
    """
    columns = ", ".join(f"cell{position}: 'varchar'" for position in range(width))
    # A whole number of longest lines, or DuckDB cannot share the file out. Small buffers keep two threads busy.
    buffer = MAX_LINE * (2 if path.stat().st_size < 100_000_000 else 8)
    # With the usual null string, the empty one, DuckDB lets a row end in surplus empty cells.
    options = (
        f"auto_detect = false, header = true, delim = {in_quotes(separator)}, quote = '\"', escape = '\"', "
        "comment = '', nullstr = '\x1f\x1f', strict_mode = true, hive_partitioning = false, compression = 'none', "
        f"parallel = {parallel}, buffer_size = {buffer}, max_line_size = {MAX_LINE}, columns = {{{columns}}}"
    )
    rows = f"read_csv({file_literal(path)}, {options})"
    if not telling:
        return f"(select * from {rows}) as filled"
    cells = ", ".join(f"cell{position}" for position in telling)
    blank = f"trim(concat({cells}), ' \t\x1a') = ''"
    filled = first_of([(f"cell0 >= '!' or cell{telling[-1]} >= '!'", True), (blank, False)], True)
    return f"(select * from {rows} where {filled}) as filled"
