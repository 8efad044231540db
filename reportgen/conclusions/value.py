"""What acting on the model is worth beside doing nothing, and how much of the money at stake it catches."""

from collections.abc import Iterator

from reportgen.conclusions.counts import Rounding, gain_of, rounding_of
from reportgen.conclusions.kinds import Catalogue, Figure, Kind
from reportgen.conclusions.volume import handling_cost
from reportgen.core.estimate import Estimate, difference
from reportgen.results.conclusions import Conclusion
from reportgen.results.evaluation import Evaluation
from reportgen.results.result import Result
from reportgen.results.volume import Projection

CATALOGUE = Catalogue("value", topic="value", section="volume")
MOST_MONEY = CATALOGUE.threshold(
    "most_money",
    0.5,
    "Catching clearly less than this share of the money is a caution, if the cases missed are the larger ones.",
)
FRAGILE_VALUE = CATALOGUE.threshold(
    "fragile_value", 0.25, "Page one mentions it if halving the positive rate leaves less than this share of the value."
)
EARNED_WITH_NO_MODEL = CATALOGUE.threshold(
    "earned_with_no_model", 0.05, "Page one says what random picks would earn, if that is this share of the gain."
)

LOSES_VALUE = CATALOGUE.kind("loses_value", "serious", answers="gain")
MAY_LOSE_VALUE = CATALOGUE.kind("may_lose_value", "caution", answers="gain")
HANDLING_EXCEEDS_VALUE = CATALOGUE.kind("handling_exceeds_value", "caution")
MONEY_MISSED = CATALOGUE.kind("money_missed", "caution", section="decisions")
VALUE_UNCLEAR = CATALOGUE.kind("value_unclear", "unknown", answers="gain")
VALUE_ON_FEW_CASES = CATALOGUE.kind("value_on_few_cases", "unknown", answers="gain")
VALUE_WITHOUT_SKILL = CATALOGUE.kind("value_without_skill", "info", answers="gain")
VALUE_IF_NET = CATALOGUE.kind("value_if_net", "info", answers="gain")
VALUES_LOOK_GROSS = CATALOGUE.kind("values_look_gross", "info", answers="worry")
SCENARIO_LOSES_VALUE = CATALOGUE.kind("scenario_loses_value", "info", answers="worry")
LOSS_IF_RATE_HALVES = CATALOGUE.kind("loss_if_rate_halves", "info", answers="worry")
FALL_IF_RATE_HALVES = CATALOGUE.kind("fall_if_rate_halves", "info", answers="worry")
MONEY_CAUGHT = CATALOGUE.kind("money_caught", "info", section="decisions")
ADDS_VALUE = CATALOGUE.kind("adds_value", "good", answers="gain", leads=True)


def conclude(evaluation: Evaluation) -> Iterator[Conclusion]:
    model, result = evaluation.reviewed, evaluation.result
    money = result.metrics.get("amount_caught")
    if money and money.value is not None:
        misses_the_large = money.below(min(MOST_MONEY, result.metrics["recall"].value or 0))
        kind = MONEY_MISSED if misses_the_large and result.verdict != "too_few" else MONEY_CAUGHT
        yield kind(model, caught=money, missed=money.map(lambda share: 1 - share), recall=result.metrics["recall"])
    projection, assumptions = result.volume, evaluation.setup.volume
    gain = gain_of(projection) if projection else None
    if not projection or not assumptions or not gain or gain.value is None or not projection.flagged.value:
        return
    rounding = rounding_of(evaluation)
    shown = rounding.ranged(gain, is_money=True)
    # Found by subtraction, so that the three sums agree on the page.
    nobody = round(rounding.at_volume(projection)["value"] - (shown.value or 0), 2) if projection.value_of_nobody else 0
    kind = _kind_of_gain(result, gain)
    if kind is ADDS_VALUE and handling_exceeds_value(projection):
        kind = VALUE_IF_NET
    handling: dict[str, Figure] = {
        "cost_per_flag": assumptions.cost_per_flag,
        "looks_gross": values_look_gross(evaluation),
    }
    no_model = _with_no_model(evaluation, rounding)
    yield kind(model, gain=shown, loss=shown.times(-1), nobody=nobody, no_model=no_model, **handling)
    if handling_exceeds_value(projection):
        cost = handling_cost(projection, assumptions)
        yield HANDLING_EXCEEDS_VALUE(model, cost=cost, cost_per_flag=assumptions.cost_per_flag, gain=shown.value)
    elif values_look_gross(evaluation):
        cost = handling_cost(projection, assumptions)
        yield VALUES_LOOK_GROSS(model, cost=cost, cost_per_flag=assumptions.cost_per_flag)
    if kind is ADDS_VALUE:
        yield from _on_scenarios(model, result, rounding)


def is_compared_with_no_model(conclusion: Conclusion) -> bool:
    """Whether this is a gain that is set beside what random picks would earn."""
    return conclusion.kind == ADDS_VALUE.name and conclusion.figures.get("no_model") is not None


def is_matched_with_no_model(conclusion: Conclusion) -> bool:
    """Whether this is a gain that random picks could match."""
    return is_compared_with_no_model(conclusion) and not conclusion.figures["no_model"]["added"]


def _with_no_model(evaluation: Evaluation, rounding: Rounding) -> dict[str, Figure] | None:
    """What random picks would gain over doing nothing, where the average case is worth acting on.

    They fill the capacity and the budget, or match the model's workload if that is over them.
    """
    projection, assumptions = evaluation.result.volume, evaluation.setup.volume
    assert projection and assumptions
    gain, rate = gain_of(projection), projection.positive_rate
    per_positive, per_negative = projection.gain_per_positive, projection.gain_per_negative
    if not gain or not gain.value or rate is None or per_positive is None or per_negative is None:
        return None
    allowed = min(projection.cases, projection.capacity or projection.cases)
    if assumptions.budget and assumptions.cost_per_flag:
        allowed = min(allowed, int(assumptions.budget / assumptions.cost_per_flag))
    picks = max(allowed, rounding.at_volume(projection)["flagged"])
    earned = picks * (rate * per_positive + (1 - rate) * per_negative)
    if earned < EARNED_WITH_NO_MODEL * abs(gain.value):
        return None
    is_everybody = picks == projection.cases
    extra = _gain_from_flagging_the_rest(evaluation) if is_everybody else None
    is_clearly_ahead = extra.below(0) if extra else gain.above(earned)
    shown = rounding.money(earned)
    added = round(rounding.money(gain.value) - shown, 2) if is_clearly_ahead else None
    return {"cases": picks, "is_everybody": is_everybody, "earned": shown, "added": added}


def _gain_from_flagging_the_rest(evaluation: Evaluation) -> Estimate | None:
    """Its range is narrower than that of the whole gain, since only the cases left unflagged add to it."""
    advice, projection = evaluation.judged.advice, evaluation.result.volume
    if advice and advice.everybody_gain:
        return advice.everybody_gain
    if not projection or evaluation.setup.columns.get("amount"):
        return None
    won = projection.fn.times(projection.gain_per_positive or 0)
    lost = projection.tn.times(-(projection.gain_per_negative or 0))
    # The two counts err in opposite directions. This correlation gives the widest range.
    return difference(won, lost, correlation=-1)


def _shown_gain(projection: Projection, rounding: Rounding) -> float:
    gain = gain_of(projection)
    return rounding.money((gain and gain.value) or 0)


def _kind_of_gain(result: Result, gain: Estimate) -> Kind:
    assert gain.value is not None
    if gain.below(0) and result.verdict != "too_few":
        return LOSES_VALUE
    if gain.value < 0:
        return MAY_LOSE_VALUE
    if not gain.above(0):
        return VALUE_UNCLEAR
    if result.verdict == "too_few":
        return VALUE_ON_FEW_CASES
    return ADDS_VALUE if result.stance == "better" or _beats_random_in_money(result) else VALUE_WITHOUT_SKILL


def _beats_random_in_money(result: Result) -> bool:
    money = result.metrics.get("amount_caught")
    return money is not None and money.above(result.at_stated_rate("flag_rate").value or 0)


def handling_exceeds_value(projection: Projection) -> bool:
    """Whether a gain would turn into a loss if the cost of handling had still to be taken off."""
    gain, cost = gain_of(projection), projection.cost
    return gain is not None and cost is not None and 0 < (gain.value or 0) < (cost.value or 0)


def values_look_gross(evaluation: Evaluation) -> bool:
    """Whether a wrong flag is said to cost less than handling it does, which suggests that handling was left out."""
    projection, assumptions = evaluation.result.volume, evaluation.setup.volume
    if not projection or projection.gain_per_negative is None or not assumptions or not assumptions.cost_per_flag:
        return False
    return -projection.gain_per_negative < assumptions.cost_per_flag


def _on_scenarios(model: str, result: Result, rounding: Rounding) -> Iterator[Conclusion]:
    assert result.volume
    gains = [(scenario, _shown_gain(scenario.volume, rounding)) for scenario in result.scenarios]
    losses = {scenario.name: -gain for scenario, gain in gains if scenario.kind == "named" and gain < 0}
    if losses:
        worst = max(losses, key=losses.__getitem__)
        yield SCENARIO_LOSES_VALUE(model, worst, loss=losses[worst])
    for gain in (gain for scenario, gain in gains if scenario.kind == "halved"):
        if gain < 0:
            yield LOSS_IF_RATE_HALVES(model, loss=-gain)
        elif gain < FRAGILE_VALUE * _shown_gain(result.volume, rounding):
            yield FALL_IF_RATE_HALVES(model, gain=gain)
