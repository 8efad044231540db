"""What identifies a case, so that each is counted once."""

import re
from collections.abc import Sequence

from reportgen.core.errors import ReportgenError
from reportgen.data import naming
from reportgen.starter import names
from reportgen.starter.answers import NONE, Answers
from reportgen.starter.context import ways_to_read_as_dates
from reportgen.starter.plan import Plan
from reportgen.starter.sample import Sample
from reportgen.starter.survey import Survey

MAX_STACKED = 30
FEWEST_CASES = 5
_MANY = 30
"""Enough values to serve as clusters, and too many for all to be repeated alike by chance."""


def id_column(columns: Sequence[Sample], answers: Answers) -> Sample | None:
    """The likeliest one, which may yet turn out not to identify the cases."""
    if answers.id:
        return None if answers.id == NONE else answers.column("--id", answers.id, columns)
    varied = [
        column
        for column in columns
        if not column.has_fractions and len(column.filled) >= max(FEWEST_CASES, len(column.cells) / MAX_STACKED)
    ]
    named = [column for column in varied if column.words & naming.ID and not column.words & naming.MODEL]
    numbered = [column for column in varied if column.words & names.ROW_NUMBER - {"column"} and column.is_whole]
    codes = [column for column in varied if len(column.filled) > len(column.cells) / 4 and _holds_codes(column)]
    return max(named or numbered or codes, key=lambda column: len(column.filled), default=None)


def _holds_codes(column: Sample) -> bool:
    if column.is_numeric:
        return bool(column.words) and column.words <= names.CASE_NUMBER
    has_digits = all(re.fullmatch(r"\S*[0-9]\S*", text) for text in column.filled[:50])
    return has_digits and not ways_to_read_as_dates(column, None)


def add_id(survey: Survey, answers: Answers, plan: Plan, case_id: Sample | None) -> None:
    """An id that many different rows share, such as a patient's or a shop's, makes clusters."""
    if case_id and (answers.id or _identifies_cases(survey, plan, case_id)):
        plan.columns["id"] = case_id.name
        return
    _refuse_copies(survey)
    if case_id and case_id.words & naming.ID and len(case_id.filled) >= _MANY and all(map(str.strip, case_id.cells)):
        plan.columns["cluster"] = case_id.name


def case_columns(plan: Plan, case_id: Sample) -> list[str]:
    return [case_id.name, *([plan.columns["repeat"]] if "repeat" in plan.columns else [])]


def _identifies_cases(survey: Survey, plan: Plan, case_id: Sample) -> bool:
    """A column named as an id may repeat, as an account does over months. So may any id, if its rows are copies."""
    rows, cases, different_rows = survey.distinct(case_columns(plan, case_id), _contents(survey))
    is_named = bool(case_id.words & naming.ID)
    if cases == rows or (cases == different_rows and (is_named or _has_fine_scores(survey))):
        return True
    if not is_named:
        return False
    dates = [column.name for column in survey.columns if ways_to_read_as_dates(column, survey.dataset.date_format)]
    return cases > rows / 2 or rows in survey.distinct(*([case_id.name, date] for date in dates))[1:]


def _refuse_copies(survey: Survey) -> None:
    copies = survey.copies_of_every_row(_contents(survey)) if _has_fine_scores(survey) else 1
    if copies > 1:
        raise ReportgenError(
            f"Every row of {survey.name} comes {copies} times, so each case would be counted {copies} times. "
            "Remove the repeats. If they are different cases, add a column that tells them apart, such as an id."
        )


def _contents(survey: Survey) -> list[str]:
    """The columns, less a first one with no name, in which pandas and R number the rows."""
    first, *others = survey.columns
    is_row_number = first.name == "column 1" and first.is_unique and first.is_whole
    return [column.name for column in (others if is_row_number and others else survey.columns)]


def _has_fine_scores(survey: Survey) -> bool:
    return any(column.has_fractions and len(column.values) >= _MANY for column in survey.columns)
