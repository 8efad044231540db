"""CSV and its relatives."""

import csv
import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from reportgen.config.sources import SEPARATORS, File
from reportgen.core.errors import InputError, Problem
from reportgen.data.engines.duckdb_engine import DuckDBEngine
from reportgen.data.readers import grids
from reportgen.data.readers.grids import Row
from reportgen.data.readers.text import TextFile
from reportgen.data.sql import first_of, in_quotes
from reportgen.data.tables import Table

_TAIL_BYTES = 1 << 16
_SCAN_BYTES = 1 << 18
_RAGGED_SHOWN = 5
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 20, 5_000
_ANY_SEPARATOR = re.compile(f"[{''.join(SEPARATORS.values())}]")


def read_delimited(
    duck: DuckDBEngine, file: TextFile, settings: File, wanted: Collection[str], careful: bool
) -> Table | None:
    """The file's table, or None if it is empty. With care it is slower, but mends or names any odd line."""
    lines = list(islice(file.lines(), grids.HEAD_ROWS + (settings.header_row or 0)))
    separator = settings.separator or _separator(file.name, lines, wanted, settings.header_row)
    head = list(_rows(file.name, lines, separator))
    if not head:
        return None
    header_line, header = grids.find_header(file.name, head, wanted, settings.header_row)
    head = [row for row in head if row[0] > header_line]
    width = _width(header, head)
    names = grids.with_unnamed([*header, *[""] * width][:width], wanted)
    telling = grids.telling_cells(names, wanted)
    skip = header_line + sum(cell.count("\n") for cell in header)

    def body(strict: bool = False) -> Iterator[Row]:
        return _rows(file.name, islice(file.lines(), skip, None), separator, skip, strict)

    def locate(positions: Sequence[int]) -> list[int]:
        filled = (line for line, cells in body() if not grids.is_empty(cells[i] for i in telling if i < len(cells)))
        return [line for position, line in enumerate(islice(filled, positions[-1]), 1) if position in positions]

    def relation_over(path: Path) -> str:
        quotes, blank_starts = _oddities(path, separator)
        # Looking for empty rows makes DuckDB read columns that nothing else needs.
        rows = grids.csv_relation(path, separator, width, telling if quotes or blank_starts else [], parallel=True)
        return _stopping_at_runaways(rows, separator, width) if quotes else rows

    path = file.path
    if careful or skip != 1 or not file.is_plain:
        # A copy has one kind of line end, and can do without empty rows of the wrong width.
        empty = f"[ \t\x1a{re.escape(separator)}]+" if careful else None
        path = file.copy(duck.scratch(), skip, f"{grids.STAND_IN_HEADER}\n", empty)
    relation = relation_over(path)
    if settings.footer_rows or (careful and not duck.can_read(relation)):
        rows = grids.without_footer(body(strict=True), settings.footer_rows or 0)
        grids.write_rows(_even(file.name, rows, separator, width), path := duck.scratch(), separator)
        relation = grids.csv_relation(path, separator, width, telling)
    if settings.footer_rows is None and (from_end := grids.total_among(_tail(path, separator, header), head)):
        raise grids.total_error(file.name, deque(body(), from_end)[0], from_end)
    return Table(file.name, grids.text_columns(names), relation, locate, separator, file.encoding)


def _separator(name: str, lines: Sequence[str], wanted: Collection[str], header_row: int | None) -> str:
    """One of those in the header line, so that decimal commas and free text cannot mislead."""
    if not lines:
        return ","
    rough = [(number, _ANY_SEPARATOR.split(line.replace('"', ""))) for number, line in enumerate(lines, 1)]
    start = grids.find_header(name, rough, wanted, header_row or None)[0] - 1
    sample = [line[:_SAMPLE_CHARACTERS] for line in lines[start : start + _SAMPLE_LINES]]

    def fit(separator: str) -> tuple[int, int, int]:
        """A name may hold another separator. Ours gives the wanted names, divides the rows and parts their numbers."""
        header, *rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in sample)
        numbers = sum(grids.looks_like_number(cell) for cells in rows for cell in cells)
        return grids.hits(header, wanted), sum(len(cells) > 1 for cells in rows), numbers

    return max((separator for separator in SEPARATORS.values() if separator in sample[0]), key=fit, default=",")


def _rows(name: str, lines: Iterable[str], separator: str, skipped: int = 0, strict: bool = False) -> Iterator[Row]:
    """The rows that are not empty, each with the line that it starts on."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = skipped + 1
    try:
        for cells in reader:
            if not grids.is_empty(cells):
                yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        text = 'a quote mark is left open, or stands inside a quoted cell. Close it, or write it twice ("").'
        if "limit" in str(error):
            text = f"a cell has over {csv.field_size_limit():,} characters. Shorten it, or close the quote mark."
        raise InputError(Problem(name, f"row {line}", text)) from None


def _width(header: Sequence[str], head: Sequence[Row]) -> int:
    """The number of cells in a row. Some programs end every row, or only the header, with a separator."""
    named = max((position + 1 for position, name in enumerate(header) if name.strip()), default=1)
    usual = Counter(len(cells) for _, cells in head).most_common(1)[0][0] if head else 0
    surplus_is_empty = all(grids.is_empty(cells[len(header) :]) for _, cells in head)
    return usual if named <= usual <= grids.MAX_COLUMNS and surplus_is_empty else len(header)


def _even(name: str, rows: Iterable[Row], separator: str, width: int) -> Iterator[Sequence[str]]:
    """The cells of each row, ending in an error if any row is ragged."""
    ragged: list[Row] = []
    last = 0
    for last, cells in rows:
        if len(cells) == width:
            if "\n" in "".join(cells) and _swallows_rows(cells, separator):
                text = "a quoted cell runs on over what look like other rows. Remove the stray quote marks."
                raise InputError(Problem(name, f"row {last}", text))
            yield cells
        else:
            ragged.append((last, cells))
            if len(ragged) > _RAGGED_SHOWN:
                break
    problems = []
    for line, cells in ragged[:_RAGGED_SHOWN]:
        fix = "Put quotes round a cell that holds the separator." if len(cells) > width else "Add the missing cells."
        if len(ragged) > _RAGGED_SHOWN:
            fix += " More rows are like this: check separator and header_row on the dataset."
        elif ragged[-1][0] == last:
            fix += f" If the file ends in notes or totals, set footer_rows: {len(ragged)} on the dataset."
        text = f"it has {len(cells)} cell{'s' * (len(cells) != 1)}, but the header has {width}. {fix}"
        problems.append(Problem(name, f"row {line}", text))
    if problems:
        raise InputError(*problems)


def _oddities(path: Path, separator: str) -> tuple[bool, bool]:
    """Whether the file has quote marks, and whether a line may start with an empty cell, as an empty row does."""
    blank_starts = False
    with path.open("rb") as file:
        while block := file.read(_SCAN_BYTES) + file.peek(1)[:1]:
            if b'"' in block:
                return True, True
            codes = np.frombuffer(block, np.uint8)
            ends, blank = codes[:-1] == ord("\n"), (codes[1:] <= ord(" ")) | (codes[1:] == ord(separator))
            # A block with no newline may have lines that end in a carriage return alone.
            blank_starts = blank_starts or not ends.any() or bool((ends & blank).any())
    return False, blank_starts


def _stopping_at_runaways(relation: str, separator: str, width: int) -> str:
    """Two stray quote marks in a column make one valid cell of the rows between. Fail if one may have."""
    row = f"concat({', '.join(f'cell{position}' for position in range(width))})"
    crowded = f"len(string_split({row}, {in_quotes(separator)})) >= {width}"
    passes = first_of([(f"not contains({row}, '\n')", True), (crowded, "error('runaway quote')")], True)
    return f"(select * from {relation} where {passes}) as closed"


def _swallows_rows(cells: Sequence[str], separator: str) -> bool:
    """Whether the row, with its quote marks ignored, is several whole rows that have numbers in the same place."""
    rows = [line.split(separator) for line in separator.join(cells).split("\n") if line]
    if len(rows) < 2 or any(len(row) != len(cells) for row in rows):
        return False
    return any(all(re.fullmatch("[-0-9.,%]+", cell) for cell in column) for column in zip(*rows, strict=True))


def _tail(path: Path, separator: str, header: Sequence[str]) -> list[list[str]]:
    """The cells of the last few rows of a UTF-8 file."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        lines = [line.decode(errors="replace") for line in file.read().splitlines()]
    rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in reversed(lines))
    filled = (cells for cells in rows if not grids.is_empty(cells) and cells != header)
    return [*islice(filled, grids.TAIL_ROWS)][::-1]
