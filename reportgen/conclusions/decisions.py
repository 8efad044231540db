"""Whether the yes/no decisions at the cutoff are any use, and what they add over picking at random."""

from collections.abc import Iterator

from reportgen.conclusions.counts import rounding_of
from reportgen.conclusions.kinds import Catalogue
from reportgen.results.conclusions import Conclusion
from reportgen.results.cutoffs import Choice
from reportgen.results.evaluation import Evaluation
from reportgen.results.result import Result

CATALOGUE = Catalogue("decisions", topic="decisions", section="decisions")
NEARLY_ALL = CATALOGUE.threshold("nearly_all", 0.95, "A cutoff is of no use if it flags this share of negative cases.")
MOST_NEGATIVES = CATALOGUE.threshold(
    "most_negatives", 0.75, "Page one mentions a false-positive rate clearly over this."
)
FEWEST_CAUGHT = CATALOGUE.threshold("fewest_caught", 5, "Decisions need this many true positives to beat chance.")

FLAGS_NOBODY = CATALOGUE.kind("flags_nobody", "serious")
NO_CUTOFF_FLAGS = CATALOGUE.kind("no_cutoff_flags", "serious")
NO_CUTOFF_CHOSEN = CATALOGUE.kind("no_cutoff_chosen", "serious")
FLAGS_EVERYBODY = CATALOGUE.kind("flags_everybody", "serious")
CUTOFF_AT_CHANCE = CATALOGUE.kind("cutoff_at_chance", "caution")
FEW_CAUGHT = CATALOGUE.kind("few_caught", "unknown", answers="gain", leads=True)
ADDS_NOTHING = CATALOGUE.kind("adds_nothing", "info", answers="gain")
FLAGS_MOST = CATALOGUE.kind("flags_most_negatives", "info", answers="worry")
ABOVE_ONE_ANSWER = CATALOGUE.kind("accuracy_above_one_answer", "info")
BELOW_ONE_ANSWER = CATALOGUE.kind("accuracy_below_one_answer", "info")
AS_ONE_ANSWER = CATALOGUE.kind("accuracy_as_one_answer", "info")
BEATS_RANDOM = CATALOGUE.kind("beats_random", "good", answers="gain", leads=True)


def conclude(evaluation: Evaluation) -> Iterator[Conclusion]:
    model, result = evaluation.reviewed, evaluation.result
    if not result.confusion or not result.rows:
        return
    yield from _on_accuracy(model, result)
    if result.verdict in ("constant", "not_assessable"):
        return
    choice = evaluation.models[model].cutoff
    cutoff = choice.value if choice and choice.rule == "fixed" else None
    rates = {key: result.at_stated_rate(key) for key in ("recall", "flag_rate", "precision", "positive_rate")}
    if rates["flag_rate"].value == 0:
        yield _why_nobody_is_flagged(model, choice, result.rows)
    elif (result.metrics["false_positive_rate"].value or 0) >= NEARLY_ALL:
        yield FLAGS_EVERYBODY(model, cutoff=cutoff, flag_rate=rates["flag_rate"])
    elif result.verdict == "too_few":
        return
    elif result.stance != "better":
        yield ADDS_NOTHING(model, **rates)
        if result.verdict in ("useful", "perfect"):
            yield CUTOFF_AT_CHANCE(model, **rates)
    elif (caught := _cases_caught(result)) < FEWEST_CAUGHT:
        yield FEW_CAUGHT(model, caught=caught)
    else:
        yield BEATS_RANDOM(model, extra_caught=_extra_caught(evaluation), **rates)
        if result.metrics["false_positive_rate"].above(MOST_NEGATIVES):
            yield FLAGS_MOST(model, false_positive_rate=result.metrics["false_positive_rate"])


def _why_nobody_is_flagged(model: str, choice: Choice | None, rows: int) -> Conclusion:
    if choice and choice.value is not None:
        return FLAGS_NOBODY(model, cutoff=choice.value, rows=rows)
    if choice and choice.rule == "impossible":
        return NO_CUTOFF_CHOSEN(model, choice.chosen_on)
    return NO_CUTOFF_FLAGS(model)


def _extra_caught(evaluation: Evaluation) -> int | None:
    """The catches at the volume beyond those of as many random picks. With values, the gain is told in money."""
    projection = evaluation.result.volume
    if not projection or projection.value or projection.tp.value is None or projection.positive_rate is None:
        return None
    at_random = (projection.flagged.value or 0) * projection.positive_rate
    return rounding_of(evaluation).count(max(projection.tp.value - at_random, 0))


def _cases_caught(result: Result) -> int:
    """Whatever their weights."""
    return round((result.metrics["recall"].value or 0) * (result.positives or 0))


def _on_accuracy(model: str, result: Result) -> Iterator[Conclusion]:
    accuracy, rate = result.at_stated_rate("accuracy").value, result.at_stated_rate("positive_rate").value
    if accuracy is None or rate is None:
        return
    one_answer = max(rate, 1 - rate)
    kind = ABOVE_ONE_ANSWER if accuracy > one_answer else BELOW_ONE_ANSWER
    if abs(accuracy - one_answer) < 1e-9:
        kind = AS_ONE_ANSWER
    yield kind(model, accuracy=accuracy, one_answer=one_answer, answer="yes" if rate > 0.5 else "no")
