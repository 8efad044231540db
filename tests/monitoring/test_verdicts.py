"""Whether a model still works and should stay in use, on periods and conclusions that are typed by hand."""

from dataclasses import replace

import pytest

from reportgen.conclusions import monitoring_performance, monitoring_status, monitoring_use
from reportgen.conclusions.monitoring_causes import Story
from reportgen.conclusions.ranked import KINDS
from reportgen.results.authored import Opinion
from tests.conclusions.by_hand import UNKNOWN, a_dataset, a_result, an_evaluation, assert_figures, kinds_in, near
from tests.monitoring.by_hand import ACCEPTANCE, FEBRUARY, JANUARY, MARCH, a_period, monitored, signal

STEADY = signal("auc", 0.74, 0.75, "pass")
LATE = {"judged": FEBRUARY}


def answers(evaluation, causes=(), has_worries=False):
    stories = [Story(KINDS[cause], MARCH, []) for cause in causes]
    return list(monitoring_performance.still_working(evaluation, stories, has_worries))


@pytest.mark.parametrize(
    ("signals", "kind"),
    [
        ([STEADY], "still_working"),
        ([signal("ks"), signal("auc", kind="segment"), STEADY], "still_working"),
        ([replace(STEADY, status="fail")], "ranks_worse_than_before"),
        ([STEADY, signal("auc", pooled=3)], "ranks_worse_than_before"),
        ([replace(STEADY, status="warn", accepted=ACCEPTANCE)], "ranks_worse_than_before"),
        ([replace(STEADY, status="warn")], "may_rank_worse"),
        ([replace(STEADY, baseline=None)], "baseline_has_no_outcomes"),
        ([replace(STEADY, status="not_assessable")], "period_too_few"),
        ([replace(STEADY, estimate=UNKNOWN)], "period_too_few"),
        ([signal("auc", 0.79, 0.75, "pass", p_value=0.995)], "improved"),
        ([signal("auc", 0.79, 0.75, "pass", p_value=0.985)], "still_working"),
        ([signal("auc", 0.77, 0.75, "pass", p_value=0.995)], "still_working"),
        # A range is too wide to reassure from 0.05 either side, if it reaches twice the material fall of 0.03.
        ([signal("auc", near(0.73, 0.049), 0.75, "pass")], "still_working"),
        ([signal("auc", near(0.73, 0.051), 0.75, "pass")], "no_clear_change_in_period"),
        ([signal("auc", near(0.76, 0.069), 0.75, "pass")], "still_working"),
        ([signal("auc", near(0.76, 0.099), 0.75, "pass")], "no_clear_change_in_period"),
        ([signal("auc", near(0.76, 0.101), 0.75, "pass")], "too_small_to_tell"),
    ],
)
def test_the_headline_figure_says_whether_the_model_works_as_before(signals, kind):
    assert kinds_in(answers(monitored(a_period(*signals)))) == [kind]


def test_an_alert_is_never_an_improvement():
    assert not monitoring_performance.has_improved(signal("auc", 0.97, 0.75, p_value=0.995), 0.03)


def test_the_answer_is_about_the_judged_period():
    february = a_period(STEADY, compared_with="2024-02", models={"m": a_result(rows=900, positives=80)})
    conclusions = answers(monitored(february=february, **LATE), has_worries=True)
    figures = {"period": MARCH, "judged": FEBRUARY, "compared_with": "2024-02", "rows": 900, "positives": 80}
    assert_figures(conclusions, "ranks_as_before", **figures)
    typed = monitored(a_period(replace(STEADY, baseline=None)), baseline_kind="figures")
    assert kinds_in(answers(typed)) == ["no_figure_to_compare"]


@pytest.mark.parametrize(
    ("march", "summary", "kinds"),
    [
        ({"data": "closed"}, LATE, ["period_closed", "still_working"]),
        ({"data": "closed"}, {"judged": None}, ["period_closed"]),
        ({"data": "closed"}, {"judged": JANUARY}, ["period_closed"]),
        ({"data": "missing"}, LATE, []),
        ({"outcomes": "missing"}, {}, []),
        ({"scores_alike": True}, LATE, ["performance_in_doubt"]),
        ({"is_retired": True}, LATE, ["never_judged"]),
        ({"is_retired": True, "in_baseline": True}, LATE, ["period_in_baseline"]),
        ({}, {"first_outcomes": "2025-05"}, ["new_version_unjudged"]),
        ({}, {"judged": None}, ["outcomes_not_due"]),
        ({}, {"judged": JANUARY}, ["outcomes_not_due"]),
    ],
)
def test_a_period_that_cannot_be_judged_says_why(march, summary, kinds):
    assert kinds_in(answers(monitored(a_period(STEADY, **march), a_period(STEADY), **summary))) == kinds


def test_a_new_version_is_named_with_the_report_that_will_judge_it():
    conclusions = answers(monitored(a_period(version="2"), first_outcomes="2025-05"))
    assert_figures(conclusions, "new_version_unjudged", version="2", first_outcomes="2025-05")


@pytest.mark.parametrize("cause", ["many_outcomes_missing", "outcomes_all_alike", "sudden_leak"])
def test_biased_outcomes_leave_the_judged_period_in_doubt(cause):
    conclusions = answers(monitored(february=a_period(STEADY), **LATE), ["blanks_rose", cause])
    assert_figures(conclusions, "performance_in_doubt", period=FEBRUARY)


@pytest.mark.parametrize(
    ("february", "alerts"),
    [
        (a_period(signal("auc", streak=2), signal("recall", streak=3), signal("positive_rate", streak=5)), 3),
        *((a_period(signal(metric, streak=2)), 2) for metric in ("auc", "precision", "value")),
        (a_period(signal("auc", kind="segment", streak=2)), 0),
        (a_period(signal("auc", streak=2), version="old"), 0),
        (a_period(signal("auc", streak=2), models={}), 0),
    ],
)
def test_a_model_has_recovered_from_its_longest_run_of_alerts_on_performance(february, alerts):
    conclusions = answers(monitored(a_period(STEADY), february))
    assert_figures(conclusions, "recovered" if alerts else "still_working", alerts=alerts)


def test_a_recovery_looks_back_to_the_last_judged_period_if_there_is_one():
    evaluation = monitored(a_period(STEADY, version="2"), a_period(signal("auc", streak=2), version="2"))
    assert kinds_in(answers(evaluation)) == ["recovered"]
    assert kinds_in(answers(replace(evaluation, periods={MARCH: a_period(STEADY)}))) == ["still_working"]


def drawn(kinds):
    """A name that ends in "?" is only a caution. Each is about March."""
    conclusions = [KINDS[name.rstrip("?")]("m", period=MARCH) for name in kinds.split()]
    pairs = zip(conclusions, kinds.split(), strict=True)
    return [replace(conclusion, level="caution") if name.endswith("?") else conclusion for conclusion, name in pairs]


def verdict(kinds, result=None, opinion=None, **summary):
    evaluation = an_evaluation(a_dataset(result), authored={"opinion": opinion})
    return " ".join(kinds_in(monitoring_use.conclude(monitored(evaluation=evaluation, **summary), drawn(kinds))))


USELESS = "scores_all_alike backwards constant worse_than_chance no_better_than_chance one_answer classes_at_chance"
BAD_DATA = "no_period_data judged_data_missing outcomes_missing performance_in_doubt baseline_has_no_outcomes too_good"
TESTED = {"criteria": [signal("flag_rate", kind="criterion", needs_outcomes=False), signal("auc", kind="criterion")]}
CANNOT_TELL, TOO_EARLY = "report_cannot_tell use_untested", "too_early_to_tell wait_for_outcomes"
AS_THE_BASELINE, FOR_NOW = "good_enough_by_baseline keep_using", "probably_good_enough keep_using_for_now"
WAITING = ("new_version_unjudged", "period_in_baseline", "outcomes_not_due")


@pytest.mark.parametrize(
    ("kinds", "summary", "expected"),
    [
        *((kind, {}, "has_serious_problem stop_using") for kind in f"{USELESS} flags_nobody flags_everybody".split()),
        ("ranking_reversed loses_value", {}, "not_good_enough stop_using"),
        ("loses_value impact_ratio_fell outcomes_missing", {}, "not_worth_using stop_using"),
        ("constant? still_working", {"criteria": []}, FOR_NOW),
        *((f"{kind} criteria_not_met", {}, "report_cannot_tell mend_data_first") for kind in BAD_DATA.split()),
        ("ranked_code", {}, "report_cannot_tell mend_data_first"),
        ("too_good? still_working", {}, FOR_NOW),
        ("criteria_not_met", {}, "not_good_enough use_not_supported"),
        ("impact_ratio_fell", {}, "not_fair_enough use_not_supported"),
        ("critical_finding", {}, "has_serious_problem use_not_supported"),
        ("impact still_working", {}, "not_fair_enough use_in_doubt"),
        ("criteria_missed_but_accepted", {}, "not_good_enough keep_using_for_now"),
        ("early_ranking_fell outcomes_not_due", {}, "early_signs_worse use_in_doubt"),
        *((kind, TESTED, TOO_EARLY) for kind in WAITING),
        ("outcomes_not_due early_as_before", {}, "too_early_to_tell keep_using_for_now"),
        ("outcomes_not_due early_as_before inputs_shifted", {}, "too_early_to_tell use_untested"),
        ("period_in_baseline criteria_met", {}, TOO_EARLY),
        ("period_in_baseline criteria_met", TESTED, "good_enough_by_criteria keep_using"),
        ("period_in_baseline criteria_met high_finding", TESTED, "good_enough_by_criteria keep_using_for_now"),
        ("period_too_few", {}, CANNOT_TELL),
        ("ranks_as_before workload_over_capacity inputs_shifted", LATE, "was_good_enough keep_using_for_now"),
        ("ranks_as_before workload_over_capacity", LATE, AS_THE_BASELINE),
        ("ranks_as_before inputs_shifted", {}, AS_THE_BASELINE),
        ("ranks_as_before slight_shift", LATE, AS_THE_BASELINE),
        ("ranks_as_before blanks_rose", {}, FOR_NOW),
        *((f"ranks_as_before {kind}", {}, FOR_NOW) for kind in ("recall_gap", "value_worth_watching", "grades")),
        *((f"still_working {kind}", {}, FOR_NOW) for kind in ("criteria_not_assessed", "period_worth_unclear")),
        ("may_rank_worse", {}, FOR_NOW),
        ("no_clear_change_in_period", {}, "probably_good_enough keep_using"),
        ("still_working criteria_met_narrowly", TESTED, "passes_its_criteria keep_using"),
        ("no_clear_change_in_period criteria_met period_worth", TESTED, "passes_and_pays keep_using"),
        ("still_working criteria_met_narrowly period_worth_unclear", TESTED, "probably_good_enough keep_using_for_now"),
        ("period_in_baseline criteria_met_narrowly", TESTED, "good_enough_by_criteria keep_using"),
        *((f"recovered {kind}", TESTED, "good_enough keep_using") for kind in ("criteria_met", "criteria_amber")),
        ("improved", TESTED, AS_THE_BASELINE),
        ("still_working criteria_met", {"criteria": TESTED["criteria"][:1]}, AS_THE_BASELINE),
        ("still_working criteria_met", {"criteria": [signal("auc", advisory=True)]}, AS_THE_BASELINE),
    ],
)
def test_the_verdict_and_the_advice_on_use_follow_the_worst_conclusion(kinds, summary, expected):
    assert verdict(kinds, **summary) == expected


@pytest.mark.parametrize(
    ("check", "is_weaker"),
    [
        *((signal("recall", kind=kind), True) for kind in ("performance", "segment", "class")),
        (signal("auc", status="warn", accepted=ACCEPTANCE), True),
        (signal("auc", status="warn"), False),
        (signal("psi"), False),
        *((signal(metric, kind="performance"), False) for metric in ("positive_rate", "flagged", "missing")),
    ],
)
def test_an_alert_on_the_models_results_makes_it_weaker_even_if_accepted(check, is_weaker):
    expected = "weaker_than_baseline keep_using_for_now" if is_weaker else AS_THE_BASELINE
    assert verdict("still_working", signals=[STEADY, check]) == expected


@pytest.mark.parametrize(
    ("result", "beats_chance"),
    [(a_result("perfect", stance="better"), True), (a_result(stance="chance"), False), (a_result("chance"), False)],
)
def test_only_a_model_that_beats_chance_is_kept(result, beats_chance):
    cases = [("still_working", {}), ("period_in_baseline criteria_met", TESTED), ("", {"signals": [signal("auc")]})]
    kept = [AS_THE_BASELINE, "good_enough_by_criteria keep_using", "weaker_than_baseline keep_using_for_now"]
    not_kept = [CANNOT_TELL, TOO_EARLY, "weaker_than_baseline use_not_supported"]
    assert [verdict(kinds, result, **summary) for kinds, summary in cases] == (kept if beats_chance else not_kept)


def test_a_reviewers_refusal_replaces_any_advice_but_to_stop():
    refusal = Opinion("Rejected", None, [], None)
    assert verdict("still_working", opinion=refusal).endswith(monitoring_use.REFUSED.name)
    assert verdict("constant", opinion=refusal).endswith("stop_using")


@pytest.mark.parametrize(
    ("kinds", "status", "word"),
    [
        ("still_working possible_impact", "pass", "working"),
        ("worth_watching still_working", "warn", "watch"),
        ("worth_watching period_too_few", "not_assessable", "unknown"),
        ("baseline_has_no_outcomes", "not_assessable", "no_baseline"),
        ("period_closed period_too_few", "not_assessable", "closed"),
        ("period_in_baseline", "not_assessable", "baseline"),
        ("no_period_data ranking_fell period_too_few", "fail", "no_data"),
        ("data_stops_early", "fail", "stale"),
        *((kind, "fail", "no_outcomes") for kind in ("judged_data_missing", "outcomes_missing")),
        ("many_outcomes_missing", "fail", "few_outcomes"),
        *((kind, "fail", "degraded") for kind in ("sudden_leak", "ranking_reversed", "restated_worse")),
        ("blanks_rose ranking_fell", "fail", "degraded"),
        ("blanks_rose mix_changed inputs_shifted flag_rate_changed workload_over_capacity", "fail", "shifted"),
    ],
)
def test_the_status_is_that_of_the_worst_conclusion_and_its_word_says_why(kinds, status, word):
    assert monitoring_status.status_of(drawn(kinds), KINDS) == status
    assert monitoring_status.verdict_of(drawn(kinds), status) == word
