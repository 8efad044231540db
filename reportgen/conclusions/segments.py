"""Conclusions on segments: each level against chance, the other levels and the user's limits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.analysis import evidence
from reportgen.analysis.evidence import critical_z, odds_ratio, rarer_side_ratio, z_from
from reportgen.analysis.fairness import is_material
from reportgen.analysis.segments import Contrast, cases_behind, contrasts
from reportgen.conclusions.comparison import recommended_switch
from reportgen.conclusions.gap_size import gap_size
from reportgen.conclusions.kinds import Catalogue, Figure, Kind
from reportgen.core.estimate import Z, difference
from reportgen.results.checks import Check
from reportgen.results.conclusions import Conclusion
from reportgen.results.evaluation import Evaluation
from reportgen.results.result import FEWEST_TO_JUDGE, Result

CATALOGUE = Catalogue("segments", topic="segments", section="segments")

BACKWARDS_WITHIN = CATALOGUE.kind("backwards_within_levels", "serious")
BACKWARDS = CATALOGUE.kind("levels_backwards", "caution")
AT_CHANCE = CATALOGUE.kind("levels_at_chance", "caution")
UNDER_RECALL_LIMIT = CATALOGUE.kind("levels_under_recall_limit", "caution")
MISS_LIMIT = CATALOGUE.kind("levels_miss_limit", "caution")
MISSED = CATALOGUE.kind("levels_missed", "caution")
WEAK = CATALOGUE.kind("weak_levels", "caution")
WRONGLY_FLAGGED = CATALOGUE.kind("levels_wrongly_flagged", "caution")
MISCALIBRATED = CATALOGUE.kind("levels_miscalibrated", "caution")
MISSCORED = CATALOGUE.kind("levels_misscored", "caution")
MAY_MISS_LIMIT = CATALOGUE.kind("levels_may_miss_limit", "unknown", answers="worry")
PARTLY_TESTED = CATALOGUE.kind("levels_partly_tested", "unknown")
UNTESTED = CATALOGUE.kind("levels_untested", "unknown")
RIVAL_WEAKER = CATALOGUE.kind(
    "rival_weaker_in_level", "info", answers="worry", topic="comparison", section="comparison"
)
FAIL_CRITERION = CATALOGUE.kind("levels_fail_criterion", "info")
CAUGHT_LESS = CATALOGUE.kind("levels_caught_less", "info")
FLAGGED_MORE = CATALOGUE.kind("levels_flagged_more", "info")
SOMEWHAT_MISCALIBRATED = CATALOGUE.kind("levels_somewhat_miscalibrated", "info")
ARE_GRADES = CATALOGUE.kind("levels_are_grades", "info")
ALIKE = CATALOGUE.kind("levels_alike", "good")

CATALOGUE.threshold(
    "group_alpha", evidence.FAMILY_ALPHA, "The significance level that a family of tests on groups or bands shares."
)
FEWEST = CATALOGUE.threshold("level_fewest", FEWEST_TO_JUDGE, "The cases of an outcome that a level needs for a test.")
LARGE_ODDS = CATALOGUE.threshold(
    "level_odds", 2, "A level's recall or false-positive rate is a caution when its odds are worse by this factor."
)
LEAST_RECALL_GAP = CATALOGUE.threshold(
    "level_recall_gap", 0.03, "For a caution, a level's recall must also be this much lower."
)
NOTABLE_MISFIT = CATALOGUE.threshold(
    "level_misfit", 1.25, "A level's probabilities are mentioned when they are off by this factor."
)
LARGE_MISFIT = CATALOGUE.threshold(
    "level_large_misfit", 1.5, "A level's probabilities get a caution if they are off by this factor."
)
NEAR_CHANCE = CATALOGUE.threshold(
    "level_near_chance", 0.1, "A level is no better than guessing only if its range ends within this of it."
)
RULED_OUT = CATALOGUE.threshold(
    "level_ruled_out", 0.1, "Levels are called alike only if the data rules out an AUC this far under the others'."
)
RECALL_RULED_OUT = CATALOGUE.threshold(
    "level_recall_ruled_out", 0.2, "To call levels alike, the data must also rule out this gap in recall."
)

_LIMITED = (
    *("auc", "gini", "ks", "recall", "precision", "false_positive_rate", "specificity"),
    *("accuracy", "balanced_accuracy", "observed_to_expected"),
)
"""The metrics for which a limit on all cases also makes sense for a level."""
_MINORITY = 1 / 3
"""A level with less than this share of the cases is the exception, and the other level the rule."""
_METRICS_TESTED = 3
"""Recall, the false-positive rate and calibration share one family of tests."""


@dataclass(frozen=True)
class _Column:
    model: str
    name: str
    whole: Result
    tests: int
    """The levels of all columns."""
    has_fixed_values: bool

    @property
    def levels(self) -> dict[str, Result]:
        return self.whole.segments[self.name]

    def conclusion(self, kind: Kind, metric: str, names: Sequence[str], **figures: Figure) -> Conclusion:
        """About the first of these levels, with the others named after it."""
        value = self.levels[names[0]].at_stated_rate(metric)
        return kind(self.model, self.name, metric=metric, worst=names[0], also=names[1:], value=value, **figures)

    def contrasts(self, metric: str) -> dict[str, Contrast]:
        return contrasts(self.levels, metric, self.whole.callouts[self.name].gap_errors.get(metric))

    def different(self, metric: str) -> dict[str, Contrast]:
        """The levels that clearly differ from the others, those that affect the most cases first."""
        by_level = self.contrasts(metric)
        clear = [item for item in by_level.items() if item[1].is_clear(self.tests * _METRICS_TESTED)]
        return dict(sorted(clear, key=lambda item: -abs(item[1].gap) * item[1].size))

    def rates(self, kind: Kind, metric: str, levels: dict[str, Contrast]) -> Conclusion:
        """A caution on a single level also gives the size of its gap, and what the level gains in return."""
        worst, contrast = next(iter(levels.items()))
        rest = [name for name in self.contrasts(metric) if name != worst]
        figures: dict[str, Figure] = {"others": contrast.others, "other_level": rest[0] if len(rest) == 1 else None}
        if kind.level == "caution":
            is_single = len(levels) == 1
            figures["size"] = self._size(worst) if is_single else None
            figures["in_return"] = self._in_return(worst, metric, contrast.gap) if is_single else None
        return self.conclusion(kind, metric, list(levels), **figures)

    def _size(self, level: str) -> Figure:
        recall = self.contrasts("recall").get(level)
        false_flags = self.contrasts("false_positive_rate").get(level)
        size = gap_size(self.whole, recall, false_flags, self.has_fixed_values)
        return vars(size) if size else None

    def _in_return(self, level: str, metric: str, gap: float) -> Figure:
        """The other error rate, if it clearly differs the same way: the level is then flagged more or less often."""
        other_metric = "false_positive_rate" if metric == "recall" else "recall"
        other = self.contrasts(other_metric).get(level)
        if other is None or other.gap * gap <= 0 or not other.is_clear(tests=1):
            return None
        return {"value": other.value, "others": other.others}


def conclude(evaluation: Evaluation) -> Iterator[Conclusion]:
    model, result, setup = evaluation.reviewed, evaluation.result, evaluation.setup
    if result.verdict == "not_assessable":
        return
    checks = [check for check in evaluation.checks if check.model == model and check.dataset == evaluation.main]
    tests = sum(map(len, result.segments.values()))
    has_fixed_values = not setup.columns.get("amount")
    for name in result.segments:
        column = _Column(model, name, result, tests, has_fixed_values)
        if name == setup.columns.get("grade"):
            if name in setup.segments:
                yield ARE_GRADES(model, name)
            continue
        faults = [*_ranking(column, len(setup.classes)), *_calibration(column), *_against_scores(column)]
        if name in setup.segments:
            faults += _limits(column, checks)
            if not setup.classes:
                faults += [*_recall(column), *_false_flags(column)]
            yield from _without_mirror_image(column, _without_repeats(faults)) or [_nothing_found(column)]
        else:
            yield from faults
    if switch := recommended_switch(evaluation):
        yield from _lost_by_switching(evaluation, switch.b, tests)


def _lost_by_switching(evaluation: Evaluation, rival: str, tests: int) -> Iterator[Conclusion]:
    """The level in which a model that is better overall falls furthest behind the one under review."""
    ours, theirs = evaluation.result, evaluation.judged.models[rival]
    metric = ours.headline if ours.headline == theirs.headline else "balanced_accuracy"
    losses = []
    for column, levels in ours.segments.items():
        for name, level in levels.items():
            now, then = level.metrics[metric], theirs.segments[column][name].metrics[metric]
            gap = difference(now, then)
            if level.verdict == "useful" and (gap.value or 0) >= RULED_OUT and z_from(gap, 0) > critical_z(tests):
                losses.append(
                    RIVAL_WEAKER(rival, column, worst=name, metric=metric, value=then, ours=now.value, loss=gap.value)
                )
    yield from sorted(losses, key=lambda loss: -loss.figures["loss"])[:1]


def _without_repeats(faults: list[Conclusion]) -> list[Conclusion]:
    """A level's metric is spoken of once, by the first of its worst conclusions."""
    kept: dict[tuple[str, str], Conclusion] = {}
    for fault in sorted(faults, key=lambda fault: fault.level not in ("serious", "caution")):
        kept.setdefault((fault.figures["metric"], fault.figures["worst"]), fault)
    return list(kept.values())


def _without_mirror_image(column: _Column, faults: list[Conclusion]) -> list[Conclusion]:
    """Of two levels, more misses in one and more false flags in the other are one finding, seen from each side.

    It is told from the side that costs more, or else that of a level in the minority, or else that of the wider gap.
    """
    pair = [fault for fault in faults if fault.kind in (MISSED.name, WRONGLY_FLAGGED.name)]
    if len(pair) != 2 or pair[0].figures["other_level"] != pair[1].figures["worst"]:
        return faults

    def importance(fault: Conclusion) -> tuple[float, bool, float]:
        size = fault.figures["size"]
        loss = size["cost"] if size and size["cost_is"] == "loss" else 0
        is_minority = column.levels[fault.figures["worst"]].rows < _MINORITY * column.whole.rows
        lower, higher = sorted((fault.figures["value"]["value"], fault.figures["others"]))
        return loss, is_minority, odds_ratio(higher, lower)

    _, mirror_image = sorted(pair, key=importance, reverse=True)
    return [fault for fault in faults if fault is not mirror_image]


def guessing_level(headline: str, classes: int) -> float:
    return 1 / classes if classes and headline != "auc" else 0.5


def _ranking(column: _Column, classes: int) -> Iterator[Conclusion]:
    key = column.whole.headline
    guessing = guessing_level(key, classes)
    largest_first = sorted(column.levels.items(), key=lambda item: -item[1].rows)
    backwards, at_chance, needed = [], [], critical_z(column.tests)
    for name, level in largest_first if column.whole.verdict in ("useful", "perfect") else []:
        estimate = level.metrics[key]
        is_near_chance = level.verdict in ("chance", "backwards") and estimate.below(guessing + NEAR_CHANCE)
        if not is_near_chance:
            continue
        if estimate.below(guessing) and z_from(estimate, guessing) > needed:
            backwards.append(name)
        # Where the whole is barely better than chance, some level will fall short by luck.
        elif z_from(estimate, column.whole.metrics[key].value or 0) > needed:
            at_chance.append(name)
    if backwards:
        share = sum(column.levels[name].rows for name in backwards) / column.whole.rows
        yield column.conclusion(BACKWARDS_WITHIN if share > 0.5 else BACKWARDS, key, backwards, share=share)
    if at_chance:
        yield column.conclusion(AT_CHANCE, key, at_chance)
    called = column.whole.callouts[column.name]
    if weak := [name for name in called.weak if name not in (*backwards, *at_chance)]:
        yield column.conclusion(WEAK, key, weak, others=called.others[weak[0]])


def _is_judged_as_fairness(column: _Column, metric: str) -> bool:
    fairness = column.whole.fairness.get(column.name)
    return fairness is not None and metric in fairness.gaps


def _recall(column: _Column) -> Iterator[Conclusion]:
    different = column.different("recall")
    lower = {name: level for name, level in different.items() if is_material(level.others, level.value)}
    far_lower = {
        name: level
        for name, level in lower.items()
        if odds_ratio(level.others, level.value) >= LARGE_ODDS and -level.gap >= LEAST_RECALL_GAP
    }
    if far_lower and not _is_judged_as_fairness(column, "recall"):
        yield column.rates(MISSED, "recall", far_lower)
    elif lower:
        yield column.rates(CAUGHT_LESS, "recall", lower)


def _false_flags(column: _Column) -> Iterator[Conclusion]:
    """A riskier level gets more flags of both kinds. It is a fault only if they are also less often right."""
    metric, precision = "false_positive_rate", column.whole.at_stated_rate("precision").value or 0
    different = column.different(metric)
    higher = {name: level for name, level in different.items() if is_material(level.value, level.others)}
    far_higher = {
        name: level
        for name, level in higher.items()
        if odds_ratio(level.value, level.others) >= LARGE_ODDS
        and (column.levels[name].at_stated_rate("precision").value or 0) < precision
    }
    if far_higher and not _is_judged_as_fairness(column, metric):
        yield column.rates(WRONGLY_FLAGGED, metric, far_higher)
    elif higher:
        yield column.rates(FLAGGED_MORE, metric, higher)


def _calibration(column: _Column) -> Iterator[Conclusion]:
    """A fault that all levels share belongs to the probabilities as a whole."""
    metric, rates, misfits = "observed_to_expected", {}, {}
    for name, contrast in column.different(metric).items():
        level = column.levels[name]
        observed = level.at_stated_rate("positive_rate").value or 0
        expected = observed / contrast.value
        like_others = min(expected * contrast.others, 1)
        if z_from(level.at_stated_rate(metric), 1) > Z:
            rates[name] = observed, expected
            misfits[name] = min(rarer_side_ratio(observed, expected), rarer_side_ratio(observed, like_others))
    # Where the whole is off by more than a level differs from the rest, the whole is the thing to mend first.
    whole = column.whole.calibration
    shared = rarer_side_ratio(whole.observed, whole.expected) if whole else 1
    for kind, least in ((MISCALIBRATED, max(LARGE_MISFIT, shared)), (SOMEWHAT_MISCALIBRATED, NOTABLE_MISFIT)):
        if names := [name for name, misfit in misfits.items() if misfit >= least]:
            observed, expected = rates[names[0]]
            yield column.conclusion(kind, metric, names, observed=observed, expected=expected)
            return


def _against_scores(column: _Column) -> Iterator[Conclusion]:
    """Calibration for scores that are not probabilities. It needs a ranking that works as a whole."""
    needed, misfits = critical_z(column.tests * _METRICS_TESTED), {}
    for name, level in column.levels.items() if column.whole.verdict == "useful" else ():
        observed, expected = level.at_stated_rate("positive_rate"), level.rate_by_scores
        if expected is None or observed.value is None or z_from(observed, expected) <= needed:
            continue
        # The normal approximation fails where only a handful of the rarer outcome were seen or were due.
        is_enough = max(cases_behind(level, "positive_rate"), level.rows * min(expected, 1 - expected)) >= FEWEST
        if is_enough and (misfit := rarer_side_ratio(observed.value, expected)) >= LARGE_MISFIT:
            misfits[name] = misfit
    if names := sorted(misfits, key=lambda name: -misfits[name]):
        yield column.conclusion(MISSCORED, "positive_rate", names, expected=column.levels[names[0]].rate_by_scores)


def _limits(column: _Column, checks: Sequence[Check]) -> Iterator[Conclusion]:
    """A limit that is met overall can hide a level that misses it."""
    by_level = [check for check in checks if check.segment == column.name and check.metric != "impact_ratio"]
    for metric in dict.fromkeys(check.metric for check in by_level):
        failed = [check.level for check in by_level if check.metric == metric and check.status == "fail"]
        if names := [name for name in dict.fromkeys(failed) if name is not None]:
            yield column.conclusion(FAIL_CRITERION, metric, names)
    for check in checks:
        is_overall = not (check.segment or check.drop_from or check.beats) and check.status in ("pass", "warn")
        if is_overall and check.metric in _LIMITED and all(other.metric != check.metric for other in by_level):
            yield from _against_limit(column, check)


def _against_limit(column: _Column, check: Check) -> Iterator[Conclusion]:
    different = [name for name, level in column.different(check.metric).items() if _is_far_apart(level)]
    limits, strength = {}, {}
    for name, level in column.levels.items():
        estimate = level.at_stated_rate(check.metric)
        if estimate.value is None or cases_behind(level, check.metric) < FEWEST:
            continue
        if check.min is not None and estimate.value < check.min - 1e-12:
            limits[name] = check.min
        elif check.max is not None and estimate.value > check.max + 1e-12:
            limits[name] = check.max
        else:
            continue
        strength[name] = z_from(estimate, limits[name])
    surest_first = sorted(strength, key=lambda name: -strength[name])
    if clear := [name for name in surest_first if name in different or strength[name] > critical_z(column.tests)]:
        is_recall_floor = (
            check.metric == "recall" and column.whole.positives is not None and limits[clear[0]] == check.min
        )
        kind = UNDER_RECALL_LIMIT if is_recall_floor else MISS_LIMIT
        yield column.conclusion(kind, check.metric, clear, limit=limits[clear[0]])
    elif surest_first:
        yield column.conclusion(MAY_MISS_LIMIT, check.metric, surest_first, limit=limits[surest_first[0]])


def _is_far_apart(level: Contrast) -> bool:
    low, high = sorted((level.value, level.others))
    return is_material(high, low) if high <= 1 else high >= low * NOTABLE_MISFIT


def _nothing_found(column: _Column) -> Conclusion:
    """A level is cleared only if its ranges rule out a real weakness."""
    tolerances = {column.whole.headline: RULED_OUT}
    if column.whole.confusion:
        tolerances["recall"] = RECALL_RULED_OUT
    cleared = set(column.levels)
    for metric, tolerance in tolerances.items():
        by_level = column.contrasts(metric)
        cleared &= {name for name, level in by_level.items() if level.gap - Z * level.standard_error > -tolerance}
    if not cleared:
        return UNTESTED(column.model, column.name)
    largest_first = sorted(column.levels, key=lambda name: -column.levels[name].rows)
    if unclear := [name for name in largest_first if name not in cleared]:
        return PARTLY_TESTED(column.model, column.name, unclear=unclear)
    return ALIKE(column.model, column.name, count=len(cleared))
