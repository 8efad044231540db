"""What a monitored model did and what that adds. The judged cases are 2,000, of which 270 of 320 are caught."""

from dataclasses import replace

import pytest

from reportgen.conclusions import monitoring_effects as effects
from reportgen.conclusions.monitoring_causes import Story
from reportgen.conclusions.ranked import KINDS
from reportgen.results.periods import Cost
from tests.conclusions.by_hand import UNKNOWN, a_dataset, a_result, an_evaluation, assert_figures, kinds_in, near
from tests.conclusions.counted import VALUE, at, banded, cells
from tests.monitoring.by_hand import FEBRUARY, MARCH, a_period, monitored, signal
from tests.support import evaluate, typed_counts

LATE = {"judged": FEBRUARY}
NO_CHANGE = Cost(near(2, 5), near(-3, 5), near(10, 50), baseline_gain=30_000, positives=320.4, baseline_positives=500)


@pytest.fixture(scope="module")
def priced():
    return at(0.5, value=VALUE).evaluation


def concluded(*periods, causes=(), **settings):
    return list(effects.conclude(monitored(*periods, **settings), [Story(KINDS[cause], MARCH, []) for cause in causes]))


@pytest.mark.parametrize(("scored", "all_known"), [(2000, True), (2100, False)])
def test_the_judged_period_is_told_in_its_own_counts(scored, all_known):
    conclusions = concluded(a_period(), a_period(rows=scored), **LATE)
    assert kinds_in(conclusions) == ["period_counts", "period_lift"]
    counts = {"rows": 2000, "flagged": 490, "caught": 270, "positives": 320}
    assert_figures(conclusions, "period_counts", period=FEBRUARY, all_known=all_known, **counts)
    assert_figures(conclusions, "period_lift", precision=round(270 / 490, 6), positive_rate=0.16)


def test_weighted_or_corrected_cases_are_told_in_shares():
    weighted = evaluate(banded().assign(w=lambda cases: 1 + cases["y"]), 0.5, columns={"weight": "w"}).evaluation
    shares = {"flag_rate": round((540 + 220) / 2320, 6), "recall": 270 / 320}
    assert_figures(concluded(evaluation=weighted), "period_shares", **shares)
    corrected = replace(monitored().result, corrected={"flag_rate": near(0.11)})
    assert_figures(concluded(evaluation=an_evaluation(a_dataset(corrected))), "period_shares", flag_rate=0.11)
    assert concluded(evaluation=an_evaluation(a_dataset(a_result("not_assessable", metrics={"recall": near(1)})))) == []


@pytest.mark.parametrize(("right", "accuracy"), [(90, 0.9), (50, 0.5), (20, 0.2)])
def test_classes_are_told_by_their_accuracy_beside_the_largest_class(right, accuracy):
    rows = [
        (true, said, count)
        for true, other in ("ab", "ab", "ba", "ca")
        for said, count in ((true, right), (other, 100 - right))
    ]
    config = {"outcome": {"column": "y", "classes": list("abc")}, "models": {"m": {"prediction": "said"}}}
    conclusions = concluded(evaluation=evaluate(cells(*rows, columns=["y", "said"]), **config).evaluation)
    assert_figures(conclusions, "period_accuracy", accuracy=accuracy, rows=400)
    assert_figures(conclusions, "period_gain_over_largest_class", accuracy=accuracy, largest=0.5)


@pytest.mark.parametrize(("verdict", "gains"), [("useful", 1), ("perfect", 1), ("chance", 0)])
def test_a_rating_model_is_told_by_its_rate_and_its_ranking(verdict, gains):
    evaluation = an_evaluation(a_dataset(a_result(verdict, metrics={"auc": near(0.8), "positive_rate": near(0.1)})))
    rating = replace(evaluation, setup=replace(evaluation.setup, has_cutoff=False))
    assert kinds_in(concluded(evaluation=rating)) == ["rating_rate_unpredicted", *["period_pairs_in_order"] * gains]


@pytest.mark.parametrize(
    ("counts", "assumptions", "gains"),
    [
        ((300, 200, 200, 1800), {}, ["period_lift", "period_worth"]),
        ((30, 140, 20, 1800), {}, ["period_lift", "period_worth_unclear"]),
        ((300, 200, 200, 1800), {"cost_per_flag": 90}, ["period_lift", "value_if_net"]),
        ((8, 0, 0, 30), {}, ["value_on_few_cases"]),
        ((500, 500, 500, 500), {}, ["adds_nothing", "value_without_skill"]),
        ((0, 0, 50, 500), {}, []),
    ],
)
def test_gains_are_told_as_facts_and_never_as_news(counts, assumptions, gains):
    evaluation = typed_counts(*counts, volume={"cases": 5000, "value": VALUE} | assumptions).evaluation
    conclusions = concluded(evaluation=evaluation)
    assert kinds_in(conclusions) == ["period_at_volume", *gains]
    assert {conclusion.level for conclusion in conclusions} == {"info"}


def test_nothing_is_said_of_the_gain_where_every_case_has_one_outcome():
    evaluation = evaluate(banded([(0.9, 40, 0), (0.1, 10, 0)]), volume={"cases": 5000, "value": VALUE}).evaluation
    assert kinds_in(concluded(evaluation=evaluation)) == ["period_counts"]


@pytest.mark.parametrize("cause", ["positive_rate_fell", "positive_rate_rose", "inputs_moved_positive_rate"])
def test_a_new_rate_is_sized_in_positive_cases_and_in_what_the_baseline_was_worth(priced, cause):
    march, cost = a_period(cost=NO_CHANGE, compared_with="2024-03"), replace(NO_CHANGE, positives=323.6)
    conclusions = concluded(march, causes=["blanks_rose", cause], evaluation=priced, cost=cost)
    assert_figures(conclusions, "period_at_volume", flagged=490, tp=270, fp=220, fn=50)
    assert_figures(conclusions, "positives_at_volume", positives=320, baseline_positives=500, compared_with="2024-03")
    assert_figures(conclusions, "period_worth", baseline_gain=30_000, compared_with="2024-03")
    assert_figures(concluded(march, causes=[cause], cost=cost), "positives_at_volume", positives=324)
    assert_figures(concluded(march, causes=["blanks_rose"], evaluation=priced), "period_worth", baseline_gain=None)


FELL, ROSE = signal("recall", status="warn"), signal("auc", 0.76, 0.75, "pass", p_value=1)


@pytest.mark.parametrize(
    ("change", "march", "kinds"),
    [
        ({}, a_period(signal("psi"), signal("auc", status="pass")), ["mistakes_as_before"]),
        ({}, a_period(signal("auc", status="pass"), FELL), []),
        ({}, a_period(signal("recall")), []),
        ({}, a_period(in_baseline=True), []),
        ({"extra_missed": near(20, 5)}, a_period(), []),
        ({"extra_missed": near(20, 5)}, a_period(FELL), ["mistakes_changed"]),
        ({"extra_false_flags": near(-20, 5)}, a_period(ROSE), ["mistakes_changed"]),
        ({"value_change": near(900, 50)}, a_period(), ["mistakes_changed"]),
    ],
)
def test_mistakes_have_changed_only_if_the_counts_and_the_checks_agree(change, march, kinds):
    assert kinds_in(concluded(march, cost=replace(NO_CHANGE, **change)))[2:] == kinds


@pytest.mark.parametrize(
    ("change", "loss", "gain"), [(near(-900, 50), 900, None), (near(800, 50), None, 800), (near(10, 50), None, None)]
)
def test_a_change_in_mistakes_is_priced_only_if_its_price_is_clear(change, loss, gain):
    conclusions = concluded(a_period(FELL), cost=Cost(near(20, 5), near(-3, 5), change))
    assert_figures(conclusions, "mistakes_changed", missed=20, false_flags=-3, loss=loss, gain=gain)


def test_without_sound_outcomes_only_the_reported_periods_flags_are_told(priced):
    signals = [signal("psi"), signal("flag_rate", level="a"), signal("flag_rate", UNKNOWN), signal("flag_rate", 0.3)]
    march = a_period(*signals, rows=900)
    assert_figures(concluded(march, judged=None), "period_flags", period=MARCH, cases=900, flagged=270)
    assert_figures(concluded(march, causes=["sudden_leak"], evaluation=priced), "period_flags", cases=2000, flagged=600)
    assert kinds_in(concluded(replace(march, models={}))) == ["period_flags"]
    assert (
        concluded(march, judged=None, is_sampled=True)
        == concluded(replace(march, scores_alike=True), judged=None)
        == []
    )


@pytest.mark.parametrize(
    ("march", "untracked", "kinds"),
    [
        ({"outcomes": "pending"}, [], ["implied_recall"]),
        ({"outcomes": "pending", "implied": {}}, ["recall"], ["implied_withheld"]),
        ({"outcomes": "pending", "scores_alike": True}, [], []),
        ({}, ["precision"], []),
    ],
)
def test_implied_figures_are_for_a_period_that_awaits_its_outcomes(march, untracked, kinds):
    period = a_period(**{"implied": {"recall": 0.58}} | march)
    conclusions = concluded(period, judged=None, implied_tested=5, implied_untracked=untracked)
    assert kinds_in(conclusions) == kinds
    for kind in kinds:
        assert_figures(conclusions, kind, tested=5, **{"metrics": untracked} if untracked else {"recall": 0.58})


@pytest.mark.parametrize(
    ("rows", "period", "summary", "shown"),
    [(2000, MARCH, {}, 490), (2100, MARCH, {}, None), (2000, FEBRUARY, {}, None), (2000, MARCH, {"unit": "day"}, None)],
)
def test_a_workload_is_rounded_as_page_one_has_it_if_both_are_of_the_same_cases(priced, rows, period, summary, shown):
    assert effects.workload_as_shown(monitored(a_period(rows=rows), evaluation=priced, **summary), period) == shown


@pytest.mark.parametrize(
    ("rate", "summary", "flagged"),
    [
        # 490 of 2,000 were flagged in the judged period, so the latest count is news under 392 or over 612.5.
        (0.32, LATE, 640),
        (0.31, LATE, None),
        (0.18, LATE, 360),
        (0.19, LATE, None),
        (0.32, {}, None),
    ],
)
def test_the_latest_workload_is_added_if_it_has_clearly_moved_since_the_judged_period(priced, rate, summary, flagged):
    conclusions = concluded(a_period(signal("flag_rate", rate)), evaluation=priced, **summary)
    latest = [conclusion.figures for conclusion in conclusions if conclusion.kind == "latest_workload"]
    assert [(figures["period"], figures["flagged"]["value"]) for figures in latest] == [(MARCH, flagged)] * bool(
        flagged
    )


@pytest.mark.parametrize(
    ("in_baseline", "counts"), [(False, {"flagged": 600, "tp": 400, "fp": 200, "fn": 100}), (True, None)]
)
def test_a_period_in_the_baseline_is_not_set_beside_the_baseline(priced, in_baseline, counts):
    february = a_period(in_baseline=in_baseline, cost=replace(NO_CHANGE, baseline_caught=400, baseline_false_flags=200))
    conclusions = concluded(a_period(signal("flag_rate", 0.5)), february, evaluation=priced, **LATE)
    assert_figures(conclusions, "period_at_volume", baseline=counts)
