"""Staged rows -> checked rows: every check, and then one relation of numbers and codes. The same in every engine."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import date

from reportgen.config import Config
from reportgen.config.sources import Dataset
from reportgen.core.cases import UNKNOWN
from reportgen.core.errors import InputError, Problem
from reportgen.data.column_specs import ID, SCORES, ColumnSpec
from reportgen.data.opening import Opened
from reportgen.data.parsing import labels
from reportgen.data.parsing.dates import PeriodUnit, period_of
from reportgen.data.parsing.levels import Coding, Spellings, days_of, fault_at, levels_of, spellings_of
from reportgen.data.parsing.staging import LABELS, Staged
from reportgen.data.sql import Engine, first_of, select
from reportgen.data.validation import confidence
from reportgen.data.validation.accents import check_accents
from reportgen.data.validation.copies import check_copied_files
from reportgen.data.validation.doubling import check_doubled_files
from reportgen.data.validation.folds import check_one_fold_each
from reportgen.data.validation.joins import Joined, check_ids, join
from reportgen.data.validation.ranges import Spread, check_numbers, within_range
from reportgen.data.validation.repeats import check_copied_rows, ids_repeat
from reportgen.data.validation.survey import Survey, survey
from reportgen.data.validation.tallied import split_by_outcome

MAX_PERIODS = 1_000

REASONS = ("zero_count", "zero_weight", "no_score", "blank_score")
"""Why a row is left out. The column `reason` holds the position of the first that applies, or KEPT."""
KEPT = -1


@dataclass
class Checked:
    """Rows that passed every check. `values` is SQL over `rows` for each column, by alias, as a number."""

    config: Config
    main: Staged
    rows: str
    needs: list[ColumnSpec]
    values: dict[str, str] = field(default_factory=dict)
    spreads: dict[ColumnSpec, Spread] = field(default_factory=dict)
    levels: dict[str, list[str]] = field(default_factory=dict)
    """The names of the codes in the group columns, `the_period` and `the_day`, by alias."""
    positive_label: str | None = None
    rows_by_outcome: Counter[int] | None = None
    """By the outcome's code, if the checks have already counted them."""

    @property
    def engine(self) -> Engine:
        return self.main.engine

    @property
    def keeps_every_row(self) -> bool:
        """Whether the checks have ruled out every reason to leave a row out."""
        return self.values["reason"] == str(KEPT)

    def relation(self, *aliases: str, kept_only: bool = True, reused: Collection[ColumnSpec] = ()) -> str:
        """These columns, and those for count, weight and amount. The query will name the `reused` ones many times."""
        names = [*aliases, *(mass for mass in ("the_count", "the_weight", "the_amount") if mass in self.values)]
        some_left_out = kept_only and not self.keeps_every_row
        rows = f"{self.rows} where {self.values['reason']} = {KEPT}" if some_left_out else self.rows
        columns = {name: self.values.get(name, name) for name in names}
        barrier = self.engine.dialect.barrier
        if barrier and any(self.main.casts[0].columns[need].kind in ("text", "printed") for need in reused):
            columns["barrier"] = barrier
        return select(columns, rows)

    def used_rows(self, *aliases: str) -> str:
        """The same of the rows whose outcome is known, ending in a condition that can be added to."""
        known = f"the_outcome <> {UNKNOWN}" if self.config.outcome else "1 = 1"
        return f"{self.relation('the_outcome', *aliases)} where {known}"

    @property
    def cases(self) -> str:
        """SQL for the number of cases in a group of rows."""
        return "sum(the_count)" if "the_count" in self.values else "count(*)"

    def add(self, alias: str, need: ColumnSpec, coding: Coding, otherwise: int = 0) -> None:
        self.values[alias] = self.main.lookup(need, coding.codes, otherwise)
        self.levels[alias] = coding.names


def check(
    config: Config, dataset: Dataset, opened: Opened, period: PeriodUnit | None, problems: list[Problem]
) -> tuple[Checked, Joined]:
    """Raises InputError with these problems and all that it finds."""
    main = opened.parts[0]
    homes = {need: staged for staged in opened.parts for need in staged.needs}
    checked = Checked(config, main, main.relation, list(homes))
    surveyed = survey(main)
    for staged in opened.parts:
        checked.spreads |= check_numbers(config, staged, problems, surveyed.ends if staged is main else None)
    for need, spread in checked.spreads.items():
        value = within_range(need, spread)
        # A column with no blanks has no NaN either, so later queries need not look for it.
        checked.values[need.alias] = homes[need].key(need) if value == need.alias and not spread.blanks else value
    _read_texts(checked, dataset, homes, surveyed, period, problems)
    _check_clusters(main, problems)
    joined = _joined(opened.parts, config.blank_scores == "stop", period is None, problems)
    if len(opened.parts) == 1 and not problems:
        _count_each_case_once(checked, problems)
    if problems:
        raise InputError(*problems)
    checked.rows = joined.relation
    if config.outcome and config.outcome.out_of:
        _read_counts(checked, problems)
    checked.values["reason"] = _reason(checked)
    _read_confidences(checked, problems)
    if problems:
        raise InputError(*problems)
    return checked, joined


def _read_texts(
    checked: Checked,
    dataset: Dataset,
    homes: dict[ColumnSpec, Staged],
    surveyed: Survey,
    period: PeriodUnit | None,
    problems: list[Problem],
) -> None:
    texts = {
        need: spellings
        for need, staged in homes.items()
        if need.role in LABELS
        and (spellings := spellings_of(staged, need, problems, surveyed.spellings.get(need))) is not None
    }
    _read_labels(checked, dataset, homes, texts, problems)
    for need, spellings in texts.items():
        if need.role == "group":
            checked.add(need.alias, need, levels_of(spellings))
            if dataset.encoding is None:
                check_accents(checked.main, need, spellings, problems)
        elif need.role == "date":
            days = days_of(checked.main, need, spellings, dataset.date_format, period, problems)
            _read_dates(checked, need, days, period, problems)


def _read_labels(
    checked: Checked,
    dataset: Dataset,
    homes: dict[ColumnSpec, Staged],
    texts: dict[ColumnSpec, Spellings],
    problems: list[Problem],
) -> None:
    config = checked.config
    meaning = labels.declared_meaning(config) if config.classes or config.outcome is None else None
    checked.values["the_outcome"] = str(UNKNOWN)
    # The outcome comes first, since predictions are read by it.
    for need, spellings in sorted(texts.items(), key=lambda item: item[0].role != "outcome"):
        home = homes[need]
        if need.role == "outcome" and (meaning := labels.outcome_meaning(config, home, need, spellings, problems)):
            codes = labels.codes_of(spellings, meaning)
            code = home.lookup(need, codes, UNKNOWN)
            if home is checked.main:
                checked.rows_by_outcome = Counter()
                for spelling, rows in spellings.items():
                    checked.rows_by_outcome[codes[spelling]] += rows
            absent_is_negative = dataset.outcomes and dataset.outcomes.absent == "negative"
            checked.values[need.alias] = first_of([(f"{need.alias} is null", 0)] if absent_is_negative else [], code)
            checked.positive_label = None if config.classes else meaning.positive
        elif need.role == "prediction" and meaning:
            predicted = labels.prediction_meaning(config, home, need, spellings, meaning, problems)
            checked.values[need.alias] = home.lookup(need, labels.codes_of(spellings, predicted), UNKNOWN)


def _read_dates(
    checked: Checked, need: ColumnSpec, days: dict[str, date], period: PeriodUnit | None, problems: list[Problem]
) -> None:
    named = {"the_day": {text: day.isoformat() for text, day in days.items()}}
    if period:
        named["the_period"] = {text: period_of(day, period) for text, day in days.items()}
    for alias, names in named.items():
        positions = {name: position for position, name in enumerate(sorted(set(names.values())))}
        coding = Coding({text: positions[name] for text, name in names.items()}, list(positions))
        checked.add(alias, need, coding, otherwise=UNKNOWN)
    if (count := len(checked.levels.get("the_period", []))) > MAX_PERIODS:
        text = f"its dates fall in {count:,} {period}s, and the limit is {MAX_PERIODS:,}. Leave out the oldest data."
        problems.append(checked.main.problem(need, text))


def _check_clusters(main: Staged, problems: list[Problem]) -> None:
    for need in main.needs:
        if need.role == "cluster":
            blanks = main.count(f"{need.alias} = ''")
            text = "stands where the cluster should be. Fill it in, with a value of its own if the case stands alone."
            problems += fault_at(main, need, {"": blanks}, [""] if blanks else [], text)


def _joined(parts: list[Staged], scores_required: bool, must_meet: bool, problems: list[Problem]) -> Joined:
    main, *sides = parts
    ids = [(staged, need) for staged in parts for need in staged.needs if need.role == "id"] if sides else []
    id_problems: list[Problem] = []
    for staged, need in ids:
        check_ids(staged, need, id_problems)
    problems += id_problems
    if len(ids) < len(parts) or id_problems:
        return Joined(main.relation)
    return join(main, sides, ids[0][1], scores_required, must_meet, problems)


def _count_each_case_once(checked: Checked, problems: list[Problem]) -> None:
    """Refuse copies. The different rows of one id become a cluster, unless the config names another."""
    main = checked.main
    meanings = {alias: sql for alias, sql in checked.values.items() if alias != "the_period"}
    # A constant cannot be grouped by.
    meanings = {alias: sql if not sql.lstrip("-").isdigit() else f"({sql} + 0)" for alias, sql in meanings.items()}
    meanings |= {need.alias: need.alias for need in main.needs if need.role in ("id", "cluster", "category")}
    id_need = next((need for need in main.needs if need.role == "id"), None)
    has_clusters = any(need.role == "cluster" for need in main.needs)
    if id_need is None:
        check_copied_files(main, meanings, problems)
        # The rows of a cluster may well be equal, and the intervals allow for that.
        if not (problems or has_clusters):
            check_doubled_files(main, meanings, problems)
    elif ids_repeat(main, id_need, problems):
        check_one_fold_each(main, problems)
        if not problems:
            check_copied_rows(main, id_need, meanings, problems)
        # An unused column, such as the time of the export, cannot make two files' rows for one id and day differ.
        if "the_day" in meanings and not problems:
            check_copied_files(main, meanings, problems)
        if not has_clusters:
            checked.needs.append(replace(id_need, role="cluster", alias="the_cluster"))
            checked.values["the_cluster"] = ID


def _read_counts(checked: Checked, problems: list[Problem]) -> None:
    """From here on, a table of counts is rows with an outcome and a count, which may be 0."""
    checked.rows = split_by_outcome(checked.main, problems)
    counts = [need for need in checked.needs if need.role == "count"]
    checked.needs = [need for need in checked.needs if need not in counts or need.alias == "the_count"]
    checked.spreads |= {need: replace(checked.spreads[need], low=0) for need in counts}
    checked.values["the_outcome"] = "the_outcome"
    checked.positive_label = "1"


def _read_confidences(checked: Checked, problems: list[Problem]) -> None:
    """From here on, a model with a confidence is a score like any other."""
    for name, model in checked.config.models.items():
        if model.confidence:
            score, label = (need for need in checked.needs if need.model == name)
            decision = checked.values[label.alias]
            chance = confidence.probability_of_positive(
                checked.engine.dialect, model, checked.values[score.alias], decision
            )
            checked.values[score.alias] = chance
            rows = select({"chance": score.alias, "decision": label.alias}, checked.relation(score.alias, label.alias))
            problems += confidence.decision_faults(checked.engine, checked.main.name, score, model, rows)
            checked.needs.remove(label)


def _reason(checked: Checked) -> str:
    conditions: dict[str, list[str]] = {reason: [] for reason in REASONS}
    for need in checked.needs:
        if need.role in ("count", "weight") and checked.spreads[need].low == 0:
            conditions[f"zero_{need.role}"].append(f"{need.alias} = 0")
        if need.no_score:
            conditions["no_score"].append(f"{need.no_score_alias} = 1")
        if need.model and checked.config.blank_scores == "exclude":
            is_blank = f"{need.alias} is null" if need.role in SCORES else f"{checked.values[need.alias]} = {UNKNOWN}"
            conditions["blank_score"].append(is_blank)
    return first_of([(" or ".join(any_of), code) for code, any_of in enumerate(conditions.values()) if any_of], KEPT)


def exclusion(config: Config, reason: int, outcome: int) -> str | None:
    """Why a row with these codes is not among those used, if it is not."""
    if reason != KEPT:
        return REASONS[reason]
    return "blank_outcome" if outcome == UNKNOWN and config.outcome else None
