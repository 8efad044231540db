"""What a period's change comes to in cases and money, and how much of it the mix of segments explains."""

from collections.abc import Callable
from dataclasses import replace

from reportgen.conclusions.monitoring_kinds import LEAST_MIX_CHANGE
from reportgen.core.estimate import Estimate, difference
from reportgen.data.spelling import fold
from reportgen.results.history import Mix, MixLevel, Record
from reportgen.results.periods import Cost, MixChange
from reportgen.results.result import Result
from reportgen.results.volume import Projection

_LEAST_COMPARED = 0.25


def cost(result: Result, base: dict[str, Estimate], cases: int | None) -> Cost | None:
    """`base` holds the baseline's metrics. With no stated volume, the cases are the period's own."""
    recall, false_rate = base.get("recall"), base.get("false_positive_rate")
    rate = result.at_stated_rate("positive_rate").value
    if not (recall and false_rate and rate and rate < 1) or recall.value is None or false_rate.value is None:
        return None
    cases = cases or result.rows
    missed = difference(recall, result.metrics["recall"]).times(cases * rate)
    false_flags = difference(result.metrics["false_positive_rate"], false_rate).times(cases * (1 - rate))
    counted = Cost(missed, false_flags, None, positives=cases * rate)
    base_rate = base["positive_rate"].value if "positive_rate" in base else None
    if base_rate is not None:
        counted = replace(
            counted,
            baseline_positives=cases * base_rate,
            baseline_caught=cases * base_rate * recall.value,
            baseline_false_flags=cases * (1 - base_rate) * false_rate.value,
        )
    return _priced(counted, result.volume)


def _priced(counted: Cost, prices: Projection | None) -> Cost:
    if not prices or prices.gain_per_positive is None or prices.gain_per_negative is None:
        return counted
    per_catch, per_false_flag = prices.gain_per_positive, prices.gain_per_negative
    change = difference(counted.extra_missed.times(-per_catch), counted.extra_false_flags.times(-per_false_flag))
    baseline_gain = None
    if counted.baseline_caught is not None and counted.baseline_false_flags is not None:
        baseline_gain = counted.baseline_caught * per_catch + counted.baseline_false_flags * per_false_flag
    return replace(counted, value_change=change, gain=prices.gain, baseline_gain=baseline_gain)


def mix_changes(record: Record, result: Result | None, base_mix: Mix, base: Result | None) -> list[MixChange]:
    """One for each column whose mix has changed."""
    changes = []
    for column, levels in record.mix.items():
        now = {fold(level): part for level, part in levels.items()}
        before = {fold(level): part for level, part in base_mix.get(column, {}).items()}
        shares = {
            level: tuple(side[fold(level)].share if fold(level) in side else 0.0 for side in (before, now))
            for level in (*base_mix.get(column, {}), *levels)
        }
        moved = {fold(level): abs(after - earlier) for level, (earlier, after) in shares.items()}
        if not before or sum(moved.values()) / 2 < LEAST_MIX_CHANGE:
            continue
        # Of two levels that moved alike, the one that grew is the news.
        level = max(shares, key=lambda name: (round(moved[fold(name)], 9), shares[name][1] - shares[name][0]))
        explains = _of_flag_rate(before, now)
        if result and base:
            explains |= _of_performance(column, now, result, base)
        changes.append(MixChange(column, level, shares[level][0], shares[level][1], explains))
    return changes


def _explained(total: float, changes: list[tuple[float, float]], all_weight: float) -> float | None:
    """One minus the share of a change that is found within levels (Kitagawa, 1955), from their weights and changes."""
    compared = sum(weight for weight, _ in changes)
    if not total or compared < _LEAST_COMPARED * all_weight or not compared:
        return None
    within = sum(weight * change for weight, change in changes) / compared
    return min(max(1 - within / total, 0.0), 1.0)


def _of_flag_rate(before: dict[str, MixLevel], now: dict[str, MixLevel]) -> dict[str, float]:
    earlier, after = (sum(part.share * (part.flag_rate or 0) for part in side.values()) for side in (before, now))
    changes = [
        (part.share, (part.flag_rate or 0) - (before[level].flag_rate or 0))
        for level, part in now.items()
        if level in before
    ]
    share = _explained(after - earlier, changes, 1)
    return {} if share is None else {"flag_rate": share}


def _of_performance(column: str, mix: dict[str, MixLevel], result: Result, base: Result) -> dict[str, float]:
    def rate(part: Result, key: str) -> float:
        return part.at_stated_rate(key).value or 0

    # Each level counts in proportion to its cases in the figure's denominator.
    weights: dict[str, Callable[[Result], float]] = {
        "accuracy" if result.matrix else result.headline: lambda part: (
            1 if result.matrix else rate(part, "positive_rate")
        ),
        "positive_rate": lambda part: 1,
        "recall": lambda part: rate(part, "positive_rate"),
        "precision": lambda part: rate(part, "flag_rate"),
    }
    before = {fold(level): part for level, part in base.segments.get(column, {}).items()}
    now = {fold(level): part for level, part in result.segments.get(column, {}).items() if fold(level) in mix}
    explains = {}
    for key, weight_of in weights.items():
        if result.at_stated_rate(key).value is None or base.at_stated_rate(key).value is None:
            continue
        weighted = {level: mix[level].share * weight_of(part) for level, part in now.items()}
        changes = [
            (weighted[level], rate(part, key) - rate(before[level], key))
            for level, part in now.items()
            if level in before and None not in (part.at_stated_rate(key).value, before[level].at_stated_rate(key).value)
        ]
        share = _explained(rate(result, key) - rate(base, key), changes, sum(weighted.values()))
        if share is not None:
            explains[key] = share
    return explains
