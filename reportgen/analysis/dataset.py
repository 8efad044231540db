"""Everything that is computed from one dataset."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TypedDict

from reportgen.analysis import classes, fairness, grades, scoring
from reportgen.analysis.comparison import compare
from reportgen.analysis.fairness import ClassScale
from reportgen.analysis.leads import best_on_both_rates
from reportgen.analysis.levels import Partition, partitions, split, with_crossing
from reportgen.analysis.sample import Cutoffs, Sample, tally_of
from reportgen.analysis.segments import callouts, sampling_errors
from reportgen.config import Config
from reportgen.config.crossing import crossed_columns
from reportgen.core.cases import Cases
from reportgen.core.tally import Tally
from reportgen.metrics.contrasts import Error
from reportgen.metrics.monotone import RateByScore
from reportgen.results.datasets import DatasetResult
from reportgen.results.fairness import Fairness, Folded
from reportgen.results.result import Callouts, Result


class _LevelFields(TypedDict):
    """The fields of a Result that hold something for each group column."""

    segments: dict[str, dict[str, Result]]
    callouts: dict[str, Callouts]
    folded: dict[str, Folded]
    fairness: dict[str, Fairness]


def models_with_rows(config: Config) -> list[str]:
    return [name for name in config.models if config.kind(name) != "confusion"]


def of_sample(sample: Sample, cutoffs: Cutoffs, brief: bool = False) -> DatasetResult:
    """`brief` leaves out curves and analyses, and whatever else no criterion asks for."""
    config, names = sample.config, models_with_rows(sample.config)
    by_group = ("impact_ratio", *grades.GRADE_TESTS)
    asked = {config.reviewed, *(rule.model for rule in config.criteria if rule.segment or rule.metric in by_group)}
    present = [name for name in config.groupings if set(crossed_columns(name)) <= set(sample.source.group_columns)]
    columns = {name: present if name in asked or not brief else [] for name in names}
    # A source is asked from one thread only.
    answers = [
        sample.known(sample.all_rows([name], by, {name: [cutoffs[name]]}))
        for name in names
        for by in [[], *map(crossed_columns, columns[name])]
    ]
    most_levels = max((len(levels.names) for cases in answers for levels in cases.groups.values()), default=1)
    parts = {column: _partitions(sample, cutoffs[names[0]], names[0], column) for column in present}

    def of_model(name: str) -> Result:
        cutoff, its_parts = cutoffs[name], {column: parts[column] for column in columns[name]}
        by_score = _rate_by_score(sample, name, cutoff) if its_parts and not brief else None
        of_levels = partial(
            _by_level, sample, name, cutoff, its_parts, _class_scale(sample, name, cutoff), by_score, brief
        )
        of_whole = partial(_whole, sample, name, cutoff, brief)
        if len(names) == 1 and its_parts:
            by_level, whole = sample.side_by_side(of_levels, of_whole, most_levels)
        else:
            # The whole comes after its levels, since its sorted rows are kept and would add to their peak of memory.
            by_level, whole = of_levels(), of_whole()
        if (grade := config.columns.grade) and grade in its_parts:
            known = sample.known(_grouped(sample, name, cutoff, grade))
            whole = _with_grades(config, name, known, grade, its_parts[grade][1], whole)
        return replace(whole, **by_level)

    results = dict(zip(names, sample.in_parallel(of_model, names, most_levels), strict=True))
    compared = not brief or any(rule.beats for rule in config.criteria)
    return DatasetResult(
        rows=results[names[0]].rows,
        positives=results[names[0]].positives,
        models=results,
        comparisons=compare(sample, results, cutoffs) if compared else [],
        account=sample.source.account,
        auc_error={name: error for name in names if (error := sample.source.auc_error(name))},
    )


def with_typed_counts(config: Config, dataset: DatasetResult | None) -> DatasetResult:
    """The judged dataset, with the models that are only counts. All are projected at one positive rate."""
    if dataset and not config.has_cutoff:
        return dataset
    results = dict(dataset.models) if dataset else {}
    for name, model in config.models.items():
        if model.confusion:
            volume, first = config.volume, next(iter(results.values()), None)
            tally = Tally.of_counts(**model.confusion.model_dump())
            rate = first.at_stated_rate("positive_rate").value if first else None
            if volume and rate and rate < 1 and abs(rate - tally.positives / tally.total) > 1e-12:
                volume = volume.model_copy(update={"positive_rate": rate})
            results[name] = scoring.in_full(config, name, tally, 1, volume)
    results = {name: results[name] for name in config.models}
    dataset = dataset or DatasetResult(results[config.reviewed].rows, results[config.reviewed].positives, {})
    compared = {comparison.b for comparison in dataset.comparisons}
    reviewed = {config.reviewed: results[config.reviewed]}
    untested = [name for name in list(results)[1:] if name not in compared]
    ahead = [name for name in untested if best_on_both_rates(reviewed | {name: results[name]}) == [name]]
    return replace(dataset, models=results, best_on_both_rates=best_on_both_rates(results), ahead_untested=ahead)


def _grouped(sample: Sample, model: str, cutoff: float | None, column: str) -> Cases:
    return with_crossing(sample.all_rows([model], crossed_columns(column), {model: [cutoff]}), column)


def _partitions(sample: Sample, cutoff: float | None, model: str, column: str) -> tuple[Partition, Partition]:
    """A column is split in one way for every model and table, so that no two of them can be subtracted."""
    config, cases = sample.config, _grouped(sample, model, cutoff, column)
    by_size = partitions(config, cases, column)
    if column != config.columns.grade:
        return by_size
    high_is_positive = config.models[model].positive_when == "high"
    by_risk = grades.partition(cases, column, model, high_is_positive, config.settings.smallest_level)
    return (by_risk, by_risk) if by_risk.parts else by_size


def _class_scale(sample: Sample, name: str, cutoff: float | None) -> ClassScale:
    """The factors that bring the classes to the stated positive rate."""
    config = sample.config
    if config.classes or not config.volume or config.volume.positive_rate is None:
        return None
    return scoring.real_tally(config, sample.tally(name, cutoff)).class_scale


def _rate_by_score(sample: Sample, name: str, cutoff: float | None) -> RateByScore | None:
    """What stands in for probabilities when the levels of the model under review are judged."""
    config = sample.config
    if name != config.reviewed or config.kind(name) != "score" or config.models[name].is_probability:
        return None
    tally = scoring.real_tally(config, sample.tally(name, cutoff))
    return RateByScore.of(tally) if tally.has_both_classes else None


def _whole(sample: Sample, name: str, cutoff: float | None, brief: bool) -> Result:
    """The result on all cases."""
    config = sample.config
    if config.classes:
        return classes.result(config, name, sample.known(sample.all_rows([name])))
    tally = sample.tally(name, cutoff)
    real = scoring.real_tally(config, tally)
    if not brief:
        return scoring.in_full(config, name, tally, cutoff, config.volume)
    keys = {*scoring.QUICK_KEYS, *(rule.metric for rule in config.criteria)}
    result = scoring.figures(config, name, tally, real, cutoff, keys)
    return scoring.with_money(config, name, tally, real, result, config.volume)


def _by_level(
    sample: Sample,
    name: str,
    cutoff: float | None,
    columns: dict[str, tuple[Partition, Partition]],
    scale: ClassScale,
    by_score: RateByScore | None,
    brief: bool,
) -> _LevelFields:
    config = sample.config
    segments, errors, folded, groups = {}, {}, {}, {}
    for column, parts in columns.items():
        everyone, of_known = _grouped(sample, name, cutoff, column), parts[1]
        known = sample.known(everyone)
        if column in config.segments or column in config.fairness:
            levels = split(known, column, of_known, [name])
            segments[column], errors[column] = _levels(config, name, cutoff, scale, by_score, levels, brief)
            if of_known.folded:
                folded[column] = of_known.folded
        if column in config.fairness and config.has_cutoff:
            groups[column] = fairness.assess(config, name, everyone, column, cutoff, scale, parts)
    tests, least_gap = sum(map(len, segments.values())), config.settings.segment_difference
    called = {column: callouts(segments[column], errors[column], least_gap, tests) for column in segments}
    return _LevelFields(segments=segments, callouts=called, folded=folded, fairness=groups)


def _levels(
    config: Config,
    name: str,
    cutoff: float | None,
    scale: ClassScale,
    by_score: RateByScore | None,
    levels: Iterable[tuple[str, Cases]],
    brief: bool,
) -> tuple[dict[str, Result], dict[str, dict[str, Error]]]:
    """Each level's result and, if the cases are dated, its sampling errors."""
    if config.classes:
        return {level: classes.result(config, name, cases, detail=False) for level, cases in levels}, {}
    keys = {*(scoring.FEWEST_KEYS if brief else scoring.QUICK_KEYS), *(rule.metric for rule in config.criteria)}
    results, errors = {}, {}

    def assess(level: str, cases: Cases) -> None:
        """A function of its own, so that one level's arrays are freed before those of the next are made."""
        tally = tally_of(config, name, cases)
        real = tally.scaled(scale)
        # The tenths of a small level would each hold only a few cases.
        with_gains = not brief and cases.size >= 10 * config.settings.smallest_level
        results[level] = result = scoring.figures(config, name, tally, real, cutoff, keys, with_gains)
        if by_score and real.total:
            results[level] = replace(result, rate_by_scores=by_score.expected_rate(real))
        if cases.day is not None:
            is_calibrated = config.models[name].is_probability and "observed_to_expected" in keys
            chances = scoring.probabilities(config, name, real) if is_calibrated else None
            errors[level] = sampling_errors(tally, tally.steps_to(cutoff), result.headline, chances)

    for level, cases in levels:
        assess(level, cases)
    return results, errors


def _with_grades(config: Config, name: str, cases: Cases, column: str, parts: Partition, result: Result) -> Result:
    """Exact tests need unweighted cases, sampled at the real positive rate."""
    is_plain = cases.weight is None and scoring.is_as_stated(result)
    if not (config.models[name].is_probability and is_plain and parts.parts):
        return result
    rows = grades.assess(
        (grade, scoring.probabilities(config, name, tally_of(config, name, in_grade)))
        for grade, in_grade in split(cases, column, parts, [name])
    )
    calibration = replace(result.calibration, grades=rows) if result.calibration else None
    summary = grades.summary(scoring.probabilities(config, name, tally_of(config, name, cases)), column)
    return replace(result, grades=rows, grade_summary=summary, calibration=calibration)
