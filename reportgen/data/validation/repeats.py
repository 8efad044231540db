"""Ids that occur more than once: a copied row is refused, and different rows of one id are related cases."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from reportgen.core.errors import Problem, quoted
from reportgen.data.column_specs import ID, ColumnSpec
from reportgen.data.parsing.staging import FILE, Staged
from reportgen.data.spelling import MISSING, fold
from reportgen.data.sql import first_repeat, group, select, union
from reportgen.data.tables import Column, Table

MAX_COMPARED_COLUMNS = 200
_PLACES_IN_A_FILE = 10**12
_ROW_NUMBERS = re.compile(r"|unnamed: [0-9]+|__index_level_[0-9]+__")
"""The names under which R and pandas write their row numbers, which do not make two rows different."""


def ids_repeat(staged: Staged, need: ColumnSpec, problems: list[Problem]) -> bool:
    """Whether some id has several rows. Only then is a blank id a problem, since it could be any of them."""
    engine = staged.engine
    if not engine.has_repeats(ID, staged.relation):
        return False
    is_blank = engine.dialect.is_in(f"lower({ID})", ["", *MISSING])
    blanks = staged.count(is_blank)
    if blanks and not engine.has_repeats(ID, f"(select {ID} from {staged.relation} where not {is_blank}) as filled"):
        return False
    if blanks:
        text = "stands where the id should be, and other ids repeat. Fill it in, so that related rows can be told."
        problems.append(staged.fault(need, is_blank, blanks, text))
    return not blanks


def check_copied_rows(staged: Staged, need: ColumnSpec, values: Mapping[str, str], problems: list[Problem]) -> None:
    """Refuse rows that agree in their id and in every other column. `values` is SQL for each used column's meaning."""
    engine = staged.engine
    if not engine.rows(first_repeat(values.values(), staged.relation)):
        return
    # Only now is it worth reading the other columns, one of which may tell the rows apart, as a month would.
    rows, other_aliases = whole_rows(staged, MAX_COMPARED_COLUMNS)
    keys = [f"{sql} as key_{alias}" for alias, sql in values.items()] + other_aliases
    totals = ["count(*) - 1 as surplus", "min(place) as first_place", "max(place) as last_place"]
    copies = f"({group(keys, totals, f'{rows} where {staged.selection}')} having count(*) > 1) as copies"
    columns = f"key_{ID}, first_place, last_place, sum(surplus) over ()"
    first_copy = engine.rows(f"select {columns} from {copies} order by first_place, key_{ID} limit 1")
    if not first_copy:
        return
    repeated_id, first_place, last_place, surplus = first_copy[0]
    (first_file, first_row), (last_file, last_row) = located(staged, first_place), located(staged, last_place)
    original = "another row"
    if first_row:
        original = f"row {first_row}" if first_file == last_file else f"row {first_row} of {first_file}"
    in_all = f" In all, {int(surplus):,} rows repeat another." if surplus > 1 else ""
    text = (
        f"this row, with the id {quoted(repeated_id)}, repeats {original}, so one case would be counted again.{in_all} "
        "Remove the repeats. If they are different cases, add a column that tells them apart, such as the date."
    )
    problems.append(Problem(last_file, f"{f'row {last_row}, ' if last_row else ''}column {need.column}", text))


def whole_rows(staged: Staged, most_columns: int) -> tuple[str, list[str]]:
    """The tables again, with the staged columns, each row's place and the other columns, whose aliases follow."""
    dialect = staged.engine.dialect
    tables = [cast.table.with_every_column() if cast.table.with_every_column else cast.table for cast in staged.casts]
    read_in_full = {fold(need.column) for need in staged.needs if need.role != "date"}  # A date has lost its time.
    others = [_other_columns(table, read_in_full) for table in tables]
    shared = [key for key in others[0] if all(key in columns for columns in others)][:most_columns]
    aliases = [f"other{position}" for position in range(len(shared))]
    parts = []
    for position, (cast, table, columns) in enumerate(zip(staged.casts, tables, others, strict=True)):
        texts = [f"coalesce({dialect.text.format(columns[key].sql)}, '')" for key in shared]
        place = {FILE: str(position), "place": f"{position * _PLACES_IN_A_FILE} + {cast.place}"}
        parts.append(select({**cast.values, **dict(zip(aliases, texts, strict=True)), **place}, table.relation))
    return union(parts), aliases


def _other_columns(table: Table, read_in_full: set[str]) -> dict[Sequence[object], Column]:
    """By name and way of storing, since 0.50 in a text file and 0.5 in a workbook would wrongly differ."""
    names = Counter(fold(column.name) for column in table.columns)
    return {
        (name, column.kind, table.is_workbook): column
        for column in table.columns
        if names[name := fold(column.name)] == 1 and name not in read_in_full and not _ROW_NUMBERS.fullmatch(name)
    }


def located(staged: Staged, place: int) -> tuple[str, int | None]:
    file, position = divmod(int(place), _PLACES_IN_A_FILE)
    table = staged.casts[file].table
    return table.name, table.locate([position])[0] if table.locate else None
