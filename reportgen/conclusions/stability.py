"""Whether the model under review holds up on the other datasets, earlier and later."""

from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.analysis.drift import change_p
from reportgen.conclusions.kinds import WORRYING, Catalogue
from reportgen.core.estimate import Estimate, Z, difference, holm, p_value, significant
from reportgen.metrics.dependence import FEWEST_DATES
from reportgen.results.conclusions import Conclusion
from reportgen.results.evaluation import Evaluation
from reportgen.results.result import Result

CATALOGUE = Catalogue("stability", topic="stability", section="datasets")
MATERIAL_FALL = CATALOGUE.threshold("material_fall", 0.03, "A fall in AUC between datasets matters from this size.")
MATERIAL_RECALL = CATALOGUE.threshold(
    "material_recall", 0.15, "A fall in recall between datasets matters from this share of the earlier figure."
)
MATERIAL_FACTOR = CATALOGUE.threshold(
    "material_factor",
    1.5,
    "A change in the flag rate or false-positive rate between datasets matters from this factor.",
)
MATERIAL_DRIFT = CATALOGUE.threshold(
    "material_drift", 1.25, "A change in observed / expected between datasets matters from this factor."
)
SMALL_PSI = CATALOGUE.threshold("small_psi", 0.1, "A PSI under this is a small shift in scores.")
LARGE_PSI = CATALOGUE.threshold("large_psi", 0.25, "A PSI over this is a large shift in scores.")
CATALOGUE.threshold("fewest_dates", FEWEST_DATES, "Ranges and tests allow for dates from this many distinct ones.")

FAILS_LATER = CATALOGUE.kind("fails_later", "serious")
FELL_LATER = CATALOGUE.kind("fell_later", "caution")
FELL = CATALOGUE.kind("fell", "caution")
DIPPED = CATALOGUE.kind("dipped", "caution")
CATCHES_FEWER = CATALOGUE.kind("catches_fewer", "caution")
FLAGS_MORE = CATALOGUE.kind("flags_more", "caution")
MORE_FALSE_FLAGS = CATALOGUE.kind("more_false_flags", "caution")
FLAGS_FEWER = CATALOGUE.kind("flags_fewer", "caution")
PROBABILITIES_DRIFTED = CATALOGUE.kind("probabilities_drifted", "caution")
SCORES_MOVED = CATALOGUE.kind("scores_moved", "caution")
CHANGE_UNCLEAR = CATALOGUE.kind("change_unclear", "unknown")
NOT_COMPARABLE = CATALOGUE.kind("not_comparable", "unknown")
SLIPPED = CATALOGUE.kind("slipped", "info")
ROSE = CATALOGUE.kind("rose", "info")
SCORES_SHIFTED = CATALOGUE.kind("scores_shifted", "info")
SHIFT_UNCLEAR = CATALOGUE.kind("shift_unclear", "info")
HOLDS = CATALOGUE.kind("holds", "good")
SCORES_STEADY = CATALOGUE.kind("scores_steady", "good")

_RATES = ("recall", "flag_rate", "false_positive_rate", "observed_to_expected")


@dataclass(frozen=True)
class Change:
    """One figure in two datasets, or in two spans of one dataset's dates."""

    metric: str
    earlier: str
    later: str
    before: Estimate
    after: Estimate
    is_clear: bool

    @property
    def fall(self) -> float:
        return (self.before.value or 0) - (self.after.value or 0)

    @property
    def factor(self) -> float:
        return (self.after.value or 0) / self.before.value if self.before.value else float("inf")

    @property
    def figures(self) -> dict[str, str | Estimate]:
        return {name: getattr(self, name) for name in ("metric", "earlier", "later", "before", "after")}


def conclude(evaluation: Evaluation) -> Iterator[Conclusion]:
    model, main = evaluation.reviewed, evaluation.main
    results = {name: dataset.models[model] for name, dataset in evaluation.datasets.items() if model in dataset.models}
    if len(results) < 2:
        return
    names = list(results)
    pairs = [
        (other, main) if names.index(other) < names.index(main) else (main, other) for other in names if other != main
    ]
    comparable = [pair for pair in pairs if change_p(results[pair[0]], results[pair[1]]) is not None]
    for earlier, later in (pair for pair in pairs if pair not in comparable):
        yield NOT_COMPARABLE(model, later if earlier == main else earlier, earlier=earlier, later=later)
    headline = evaluation.result.headline
    on_ranking = list(_on_ranking(model, main, changes_between(results, comparable, [headline]), results))
    yield from on_ranking
    on_decisions = list(_on_decisions(model, main, changes_between(results, comparable, list(_RATES))))
    # More mistakes follow from a worse ranking, and are not further news.
    fallen = [conclusion.subject for conclusion in on_ranking if conclusion.level in WORRYING]
    mistakes = (CATCHES_FEWER.name, MORE_FALSE_FLAGS.name)
    yield from (change for change in on_decisions if not (change.kind in mistakes and change.subject in fallen))
    workload_moved = any(conclusion.kind != PROBABILITIES_DRIFTED.name for conclusion in on_decisions)
    yield from _on_scores(evaluation, workload_moved)


def changes_between(results: dict[str, Result], pairs: list[tuple[str, str]], metrics: list[str]) -> list[Change]:
    """With Holm's adjustment over all of them."""
    tested, p_values = [], []
    for earlier, later in pairs:
        for metric in metrics:
            before, after = results[earlier].at_stated_rate(metric), results[later].at_stated_rate(metric)
            is_headline = metric == results[earlier].headline
            p = change_p(results[earlier], results[later]) if is_headline else _p_of(difference(before, after))
            if p is not None:
                tested.append((metric, earlier, later, before, after))
                p_values.append(p)
    return [Change(*change, significant(p)) for change, p in zip(tested, holm(p_values), strict=True)]


def _p_of(gap: Estimate) -> float | None:
    if gap.value is None or gap.low is None or gap.high is None:
        return None
    margin = gap.value - gap.low if gap.value > 0 else gap.high - gap.value
    return p_value(gap.value, (margin / Z) ** 2)


def _on_ranking(model: str, main: str, changes: list[Change], results: dict[str, Result]) -> Iterator[Conclusion]:
    """The largest fall into the judged dataset, and the largest after it, speak for the others."""
    for is_later in (False, True):
        side = [change for change in changes if (change.earlier == main) == is_later]
        if not side:
            continue
        clear_falls = [change for change in side if change.is_clear and change.fall > 0]
        change = max(clear_falls or side, key=lambda change: change.fall)
        dips = [] if is_later else [rise for rise in side if _recovers_from_a_dip(rise, results)]
        if clear_falls and change.fall >= MATERIAL_FALL:
            kind = FELL if not is_later else FAILS_LATER if has_collapsed(results[change.later]) else FELL_LATER
        elif dips:
            kind, change = DIPPED, min(dips, key=lambda rise: rise.fall)
        elif change.is_clear:
            kind = SLIPPED if change.fall > 0 else ROSE
        else:
            ruled_out = all(difference(one.before, one.after).below(MATERIAL_FALL) for one in side)
            kind = HOLDS if ruled_out else CHANGE_UNCLEAR
        yield kind(model, change.later if is_later else change.earlier, **change.figures)


def has_collapsed(result: Result) -> bool:
    return result.verdict in ("chance", "backwards")


def _recovers_from_a_dip(change: Change, results: dict[str, Result]) -> bool:
    """Whether this is a rise from a dataset on which the model failed, or did much worse than on the first one."""
    if not change.is_clear or -change.fall < MATERIAL_FALL:
        return False
    at_first = next(iter(results.values())).metrics[change.metric]
    return has_collapsed(results[change.earlier]) or difference(at_first, change.before).above(MATERIAL_FALL)


def largest_change(changes: list[Change], metric: str, rising: bool, factor: float) -> Change | None:
    """Among the changes in this metric that are clear and reach the factor."""
    clear = [change for change in changes if change.metric == metric and change.is_clear]
    material = [change for change in clear if (change.factor >= factor if rising else change.factor <= factor)]
    return max(material, key=lambda change: abs(change.fall), default=None)


def _on_decisions(model: str, main: str, changes: list[Change]) -> Iterator[Conclusion]:
    """For each figure, the largest change that is clear and material. One on the workload covers false flags."""
    fewer_caught = largest_change(changes, "recall", False, 1 - MATERIAL_RECALL)
    more_flags = largest_change(changes, "flag_rate", True, MATERIAL_FACTOR)
    drifts = [
        largest_change(changes, "observed_to_expected", True, MATERIAL_DRIFT),
        largest_change(changes, "observed_to_expected", False, 1 / MATERIAL_DRIFT),
    ]
    candidates = [
        (CATCHES_FEWER, fewer_caught),
        (FLAGS_MORE, more_flags),
        (
            MORE_FALSE_FLAGS,
            None if more_flags else largest_change(changes, "false_positive_rate", True, MATERIAL_FACTOR),
        ),
        (FLAGS_FEWER, None if fewer_caught else largest_change(changes, "flag_rate", False, 1 / MATERIAL_FACTOR)),
        *((PROBABILITIES_DRIFTED, drift) for drift in drifts if drift and _is_further_off(drift)),
    ]
    for kind, change in candidates:
        if change:
            yield kind(model, change.later if change.earlier == main else change.earlier, **change.figures)


def _is_further_off(change: Change) -> bool:
    before, after = change.before.value or 1, change.after.value or 1
    return max(after, 1 / after) > max(before, 1 / before)


def _on_scores(evaluation: Evaluation, workload_moved: bool) -> Iterator[Conclusion]:
    """PSI sees only tenths of the scores, so it does not reassure when the decisions at the cutoff have moved."""
    psi = evaluation.result.at_stated_rate("psi")
    if psi.value is None:
        return
    if psi.value > LARGE_PSI and psi.above(SMALL_PSI):
        kind = SCORES_MOVED
    elif psi.value >= SMALL_PSI and psi.above(0):
        kind = SCORES_SHIFTED
    elif workload_moved:
        return
    else:
        kind = SCORES_STEADY if psi.below(SMALL_PSI) else SHIFT_UNCLEAR
    yield kind(evaluation.reviewed, evaluation.psi_reference, psi=psi)
