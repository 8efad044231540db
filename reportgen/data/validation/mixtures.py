"""Rows that do not belong in one test: training and test rows, several models' rows, or scores for either class.

The column that shows this is seldom in the config, so the files' other columns are looked at.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

from reportgen.config.models import SCALE_TOPS
from reportgen.core.cases import Mixture
from reportgen.data import naming
from reportgen.data.column_specs import NUMBERS, ColumnSpec
from reportgen.data.engines.duckdb_engine import DuckDBEngine
from reportgen.data.naming import DEVELOPMENT, HELD_OUT, TRAINING, is_part, words_in
from reportgen.data.parsing.labels import PLAIN, key_of
from reportgen.data.parsing.staging import Staged
from reportgen.data.spelling import MISSING, fold
from reportgen.data.sql import select, union
from reportgen.data.tables import Table
from reportgen.data.validation.stacking import MAX_MODELS, may_be_stacked, stacking_column

_CLEAR = 2.5
"""In standard errors."""
_FIRST_ROWS = 200
_MAX_COLUMNS = 200
_FEWEST_ROWS_OF_A_MODEL = 10
_MAX_IDS_TRIED = 3
_ROWS_CHEAP_TO_READ_AGAIN = 20_000
_CELLS_CHEAP_TO_SCAN = 1_000_000
_HINTS = naming.MODEL | TRAINING | HELD_OUT | naming.word_set("split set subset sample partition dataset role")


def mixtures_in(staged: Staged, rows_by_outcome: Collection[int]) -> list[Mixture]:
    if not isinstance(staged.engine, DuckDBEngine) or not staged.casts:
        return []
    names = _other_columns(staged)
    if not names:
        return []
    high_scores, size, first_table = _never_under_half(staged), staged.count(), staged.casts[0].table
    is_costly = first_table.with_every_column and size > _ROWS_CHEAP_TO_READ_AGAIN
    cells_in_all = (size + staged.filtered) * len(first_table.columns)
    is_suspect = may_be_stacked(staged, rows_by_outcome, not is_costly and cells_in_all <= _CELLS_CHEAP_TO_SCAN)
    if is_costly and not (is_suspect or high_scores or any(words_in(name) & _HINTS for name in names)):
        return []
    tables = [cast.table.with_every_column() if cast.table.with_every_column else cast.table for cast in staged.casts]
    cells = ", ".join(_text(staged, tables[0], name) for name in names)
    first_rows = staged.engine.rows(f"select {cells} from {tables[0].relation} limit {_FIRST_ROWS}")
    ids = [name for name in names if words_in(name) & naming.ID and not words_in(name) & naming.MODEL]
    mixtures: list[Mixture] = []
    first_values = {
        name: {cell for cell in first_cells if cell.strip()}
        for name, first_cells in zip(names, zip(*first_rows, strict=True), strict=False)
    }
    for name, values in first_values.items():
        if not 0 < len(values) <= MAX_MODELS:
            continue
        if naming.names_parts(values) or is_part(name, TRAINING | HELD_OUT):
            mixtures += _training_rows(staged, tables, name)
        elif naming.names_models(name, values) or words_in(name) & naming.RUN:
            mixtures += _stacked_models(staged, tables, name, next(iter(ids), None))
        elif len(values) <= 2 and high_scores and not any(mixture.model for mixture in mixtures):
            mixtures += _confidences(staged, tables, name, high_scores)
    if is_suspect and not any(mixture.kind == "stacked_models" for mixture in mixtures):
        mixtures += _stacked_under_any_name(staged, tables, first_values, ids)
    return mixtures


def _never_under_half(staged: Staged) -> list[ColumnSpec]:
    """The scores that could be the confidence in one of two classes."""
    scores = [need for need in staged.needs if need.role in SCALE_TOPS and need.key[-1] == "score"]
    if not scores or not any(need.role == "outcome" for need in staged.needs):
        return []
    lows = staged.engine.rows(f"select {', '.join(f'min({need.alias})' for need in scores)} from {staged.relation}")[0]
    return [need for need, low in zip(scores, lows, strict=True) if (low or 0) >= SCALE_TOPS[need.role] / 2]


def _confidences(staged: Staged, tables: Sequence[Table], name: str, scores: Sequence[ColumnSpec]) -> Iterator[Mixture]:
    """A higher confidence means one outcome under one predicted class, and the other outcome under the other."""
    is_known = f"not {staged.engine.dialect.is_in('lower(trim(the_outcome))', ['', *MISSING])}"
    is_usual = f"cast(the_outcome = (select mode(the_outcome) from {staged.relation} where {is_known}) as integer)"
    rows = _rows(staged, tables, part=name)
    for need in scores:
        evidence = f"corr({need.alias}, {is_usual}) * sqrt(count({need.alias}))"
        parts = staged.engine.rows(f"select {evidence} from {rows} and {is_known} group by part order by 1 limit 3")
        if len(parts) == 2 and (parts[0][0] or 0) < -_CLEAR and (parts[1][0] or 0) > _CLEAR:
            yield Mixture("confidence", name, parts=2, model=need.model)


def _other_columns(staged: Staged) -> list[str]:
    """Those that every file has, less the ones that are read as numbers, labels or dates."""
    roles = (*NUMBERS, "outcome", "prediction", "date")
    taken = {fold(need.column) for need in staged.needs if need.role in roles and need.role != "feature"}
    folded = [{fold(column.name) for column in cast.table.columns} for cast in staged.casts]
    shared = set.intersection(*folded) - taken - {""}
    return [column.name for column in staged.casts[0].table.columns if fold(column.name) in shared][:_MAX_COLUMNS]


def _text(staged: Staged, table: Table, name: str) -> str:
    column = next(column for column in table.columns if fold(column.name) == fold(name))
    return f"substr(coalesce({column.as_text(staged.engine.dialect)}, ''), 1, 100)"


def _rows(staged: Staged, tables: Sequence[Table], **columns: str) -> str:
    """The selected rows, with these further columns by alias."""
    parts = [
        select(
            {**cast.values, **{alias: _text(staged, table, name) for alias, name in columns.items()}}, table.relation
        )
        for cast, table in zip(staged.casts, tables, strict=True)
    ]
    return f"{union(parts)} where {staged.selection}"


def _training_rows(staged: Staged, tables: Sequence[Table], name: str) -> Iterator[Mixture]:
    query = f"select part, count(*) from {_rows(staged, tables, part=name)} and trim(part) <> '' group by 1 limit 50"
    rows = dict(staged.engine.rows(query))
    if set(map(fold, rows)) == {"dev", "test"}:
        return  # In text classification, both are held out.
    if naming.names_parts(rows):
        fitted_on = TRAINING if any(is_part(value, TRAINING) for value in rows) else DEVELOPMENT
        training = sum(count for value, count in rows.items() if is_part(value, fitted_on))
    elif set(map(key_of, rows)) == PLAIN.keys() and {"is", "in", "for", "set", "train", "holdout"} & words_in(name):
        # A column that is only called "test" or "training" may be about the case, such as a medical test.
        mark = "1" if is_part(name, TRAINING) else "0"
        training = sum(count for value, count in rows.items() if key_of(value) == mark)
    else:
        return
    if 0 < training < sum(rows.values()):
        yield Mixture("training_rows", name, parts=len(rows), share=training / sum(rows.values()))


def _stacked_models(staged: Staged, tables: Sequence[Table], name: str, id_name: str | None) -> Iterator[Mixture]:
    """Each model has the same cases: the same ids, or without any the same number of each outcome."""
    has_outcome = any(need.role == "outcome" for need in staged.needs)
    outcomes = "sum(hash(the_outcome))" if has_outcome else "0"
    query = f"select count(*), {outcomes} from {_rows(staged, tables, part=name)} group by part limit {MAX_MODELS + 1}"
    parts = staged.engine.rows(query)
    if not 1 < len(parts) <= MAX_MODELS or min(parts)[0] < _FEWEST_ROWS_OF_A_MODEL:
        return
    is_stacked = has_outcome and len(set(parts)) == 1
    if id_name:
        rows = _rows(staged, tables, part=name, case_id=id_name)
        counts = "count(*), count(distinct case_id), count(distinct (case_id, part))"
        total, cases, pairs = staged.engine.rows(f"select {counts} from {rows}")[0]
        if cases == total:
            return
        is_stacked = is_stacked or (pairs == total and total > 0.9 * cases * len(parts))
    if is_stacked:
        yield Mixture("stacked_models", name, parts=len(parts))


def _stacked_under_any_name(
    staged: Staged, tables: Sequence[Table], first_values: Mapping[str, set[str]], ids: Sequence[str]
) -> Iterator[Mixture]:
    """A column with few values in the first rows may name the models, and one with many may name the cases."""
    few = [name for name, values in first_values.items() if len(values) <= MAX_MODELS]
    many = sorted(first_values.keys() - few, key=lambda name: (name not in ids, -len(first_values[name]), name))
    parts = {f"part{position}": name for position, name in enumerate(few)}
    case_ids = {f"case_id{position}": name for position, name in enumerate(many[:_MAX_IDS_TRIED])}
    rows = _rows(staged, tables, **parts, **case_ids)
    if parts and (stacked := stacking_column(staged, rows, list(parts), list(case_ids))):
        alias, models = stacked
        yield Mixture("stacked_models", parts[alias], parts=models)
