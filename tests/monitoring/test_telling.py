"""The figures with which a cause is told, and the step that follows it, on periods that are typed by hand."""

from dataclasses import replace

import pytest

from reportgen.analysis.classes import OTHER_ANSWER
from reportgen.conclusions import data, monitoring
from reportgen.conclusions.checks import judged
from reportgen.conclusions.monitoring_course import periods_off
from reportgen.conclusions.ranked import KINDS
from reportgen.core.cases import ScoreCode
from reportgen.results.authored import Finding, Opinion
from reportgen.results.periods import MixChange
from tests.conclusions.by_hand import an_evaluation, assert_figures, figures_in, kinds_in, usual_evaluation
from tests.conclusions.counted import at, banded, cells
from tests.monitoring.by_hand import ACCEPTANCE, FEBRUARY, JANUARY, MARCH, a_period, monitored, signal
from tests.support import evaluate, typed_counts

LATE = {"judged": FEBRUARY}
STEADY, AUC, RATE, AGE = (
    signal("auc", 0.74, 0.75, "pass"),
    signal("auc"),
    signal("positive_rate"),
    signal("psi", subject="age"),
)


def concluded(*periods, **settings):
    return list(monitoring.conclude(monitored(*periods, **settings)))


def alerts(conclusions):
    return [(one.kind, one.figures.get("period")) for one in conclusions if one.level == "serious"]


def steps(conclusions):
    return [kind for kind in kinds_in(conclusions) if KINDS[kind].answers == "action"]


def level(name, value=0.4, status="fail", column="region"):
    return signal("auc", value, status=status, kind="segment", subject=column, segment=column, level=name, min=0.55)


def early(metric, column="arrears"):
    return signal(metric, kind="early", subject=column)


def test_an_earlier_period_keeps_only_the_stories_that_rest_on_its_outcomes():
    february = a_period(
        level("north"), signal("recall", kind="class", level="a"), signal("rows"), signal("psi", status="warn")
    )
    told = [("class_recall_fell", FEBRUARY), ("levels_fell", FEBRUARY), ("inputs_shifted", MARCH)]
    assert alerts(concluded(a_period(AGE), february, **LATE)) == told
    moved_rate = a_period(AGE, replace(RATE, status="warn"), signal("flag_rate"))
    assert alerts(concluded(a_period(), moved_rate, **LATE)) == [("inputs_moved_positive_rate", FEBRUARY)]
    assert alerts(concluded(a_period(), a_period(AGE, signal("recall")), **LATE)) == [("inputs_shifted", FEBRUARY)]
    assert alerts(concluded(a_period(AGE), february, judged=None)) == told[2:]


def test_an_early_outcome_is_told_for_its_own_period_without_that_periods_other_faults():
    february = a_period(early("auc"), early("auc", "other"), AUC, data="stale", scores_alike=True)
    conclusions = concluded(a_period(early("positive_rate")), february, early={"arrears": FEBRUARY})
    assert alerts(conclusions) == [("early_ranking_fell", FEBRUARY)]
    assert_figures(conclusions, "early_ranking_fell", subject="arrears", others=[])


@pytest.mark.parametrize(
    ("march", "february", "summary", "expected"),
    [
        ({"data": "missing", "outcomes": "missing", "rows": 0}, {}, {}, [("no_period_data", MARCH)]),
        ({}, {"outcomes": "missing"}, LATE, [("outcomes_missing", FEBRUARY)]),
        ({}, {"outcomes": "missing", "rows": 0}, LATE, [("judged_data_missing", FEBRUARY)]),
    ],
)
def test_missing_data_is_told_once_for_the_period_that_lacks_it(march, february, summary, expected):
    assert alerts(concluded(a_period(**march), a_period(**february), **summary)) == expected


def test_a_story_has_its_periods_facts():
    march = a_period(data="stale", last_day="2025-03-12", rows=700, compared_with="2024-03")
    assert_figures(concluded(march), "data_stops_early", last_day="2025-03-12", rows=700, compared_with="2024-03")
    assert_figures(concluded(a_period(outcomes="missing", rows=700)), "outcomes_missing", rows=700)


@pytest.mark.parametrize(("kind", "place"), [("inputs_shifted", "subject"), ("answers_shifted", "level")])
def test_of_several_inputs_or_classes_the_largest_change_leads(kind, place):
    metric = "psi" if place == "subject" else "flag_rate"
    signs = [signal(metric, value, **{place: name}) for name, value in {"a": 0.7, "b": 0.2, "c": 0.9}.items()]
    figures = figures_in(concluded(a_period(*signs)), kind)
    assert (figures["subject"], figures["rose"], figures["check"][place]) == ("b", False, "b")
    assert [check[place] for check in figures["others"]] == ["c", "a"]


def test_of_figures_on_all_cases_the_headline_leads():
    assert figures_in(concluded(a_period(AUC, signal("ks", 0.1))), "ranking_fell")["check"]["metric"] == "auc"


@pytest.mark.parametrize(
    ("since", "streak", "unbroken"), [(FEBRUARY, 2, True), (JANUARY, 2, False), ("2024-01", 3, False)]
)
def test_a_run_is_unbroken_if_every_period_since_its_start_is_in_it(since, streak, unbroken):
    assert_figures(concluded(a_period(signal("auc", since=since, streak=streak))), "ranking_fell", unbroken=unbroken)


@pytest.mark.parametrize(
    ("before", "has_lasted"),
    [
        (RATE, True),
        (replace(RATE, status="warn"), True),
        (replace(RATE, status="pass"), False),
        (signal("positive_rate", 0.8), False),
        (signal("positive_rate", kind="class", level="a"), False),
        (AUC, False),
    ],
)
def test_a_rate_has_stayed_off_if_it_was_off_the_same_way_in_the_period_before(before, has_lasted):
    conclusions = concluded(a_period(AGE, RATE), a_period(STEADY, before))
    assert_figures(
        conclusions, "inputs_moved_positive_rate", subject="age", rate_rose=False, rate_lasted=1 + has_lasted
    )


@pytest.mark.parametrize(("february", "periods"), [(RATE, 3), (replace(RATE, status="pass"), 1)])
def test_a_period_at_the_usual_rate_ends_the_count(february, periods):
    evaluation = monitored(a_period(AGE, RATE), a_period(february))
    evaluation = replace(evaluation, periods=evaluation.periods | {JANUARY: a_period(RATE)})
    assert periods_off(evaluation, MARCH, RATE) == periods


def test_a_rate_that_rose_with_the_inputs_says_so():
    conclusions = concluded(a_period(AGE, signal("positive_rate", 0.8)))
    assert_figures(conclusions, "inputs_moved_positive_rate", rate_rose=True, rose=False, named=[])


@pytest.mark.parametrize(
    ("symptoms", "summary", "named"),
    [
        ([signal("precision"), signal("psi"), signal("recall")], {}, ["recall", "precision"]),
        ([signal("precision"), signal("psi"), signal("flag_rate")], {}, ["flag_rate", "precision"]),
        ([signal("precision"), signal("psi"), signal("flag_rate")], {"is_sampled": True}, ["precision", "psi"]),
        ([signal("value"), level("north"), signal("recall"), signal("recall", pooled=3)], {}, ["recall"]),
        ([signal("precision", status="warn"), signal("auc", pooled=3)], {}, ["precision"]),
    ],
)
def test_two_symptoms_are_named_and_first_those_on_page_one(symptoms, summary, named):
    figures = figures_in(concluded(a_period(AUC, *symptoms), **summary), "ranking_fell")
    assert [check["metric"] for check in figures["named"]] == named
    assert (figures["flag_rate"] or {}).get("metric") == ("flag_rate" if "flag_rate" in named else None)


@pytest.mark.parametrize("is_sampled", [False, True])
def test_neither_ks_nor_the_value_is_named_and_one_answers_share_is_not_the_flag_rate(is_sampled):
    march = a_period(signal("accuracy"), signal("ks"), signal("value"), signal("flag_rate", level="a"))
    figures = figures_in(concluded(march, is_sampled=is_sampled), "accuracy_fell")
    assert ([check["level"] for check in figures["named"]], figures["flag_rate"]) == ([] if is_sampled else ["a"], None)


@pytest.mark.parametrize(
    ("levels", "where"),
    [
        ([level("a"), level("b"), level("c", 0.55, "pass")], {"column": "region", "levels": ["a", "b"]}),
        ([level("a"), level("b", 0.6, "pass"), level("c", 0.5, "warn")], None),
        ([level("a"), level("b"), signal("impact_ratio", status="pass", subject="region", level="c")], None),
        ([level("a"), level("f", column="sex"), level("m", 0.6, "pass", "sex")], {"column": "sex", "levels": ["f"]}),
        ([signal("recall", kind="class", subject="region", level="a"), level("b", 0.6, "pass")], None),
    ],
)
def test_a_fall_is_placed_in_some_levels_only_if_all_the_others_held(levels, where):
    assert_figures(concluded(a_period(AUC, *levels)), "ranking_fell", where=where)


@pytest.mark.parametrize(
    ("march", "went_on", "ended"),
    [
        ([AGE], MARCH, None),
        ([replace(AGE, status="pass"), signal("rows")], None, MARCH),
        ([replace(AGE, status="warn")], None, MARCH),
        ([replace(AGE, status="pass"), signal("flag_rate", status="not_assessable")], None, None),
        ([replace(AGE, status="warn", accepted=ACCEPTANCE)], None, None),
        ([replace(RATE, status="pass")], None, None),
    ],
)
def test_an_earlier_shift_went_on_ended_or_is_not_known(march, went_on, ended):
    conclusions = concluded(a_period(*march), a_period(AGE, RATE, signal("flag_rate")), **LATE)
    assert_figures(conclusions, "inputs_moved_positive_rate", went_on=went_on, ended=ended)
    assert steps(conclusions)[0] == ("confirm_shift_is_over" if ended else "ask_if_seasonal_or_faulty")


FELL_BEFORE_MARCH = {"period": MARCH, "rose": False}


@pytest.mark.parametrize(
    ("implied", "ended", "sign"),
    [
        (
            0.55,
            MARCH,
            {"forecast_back_to_normal": {"forecast": 0.55, "largest_error": 0.04, "margin": 0.04} | FELL_BEFORE_MARCH},
        ),
        (0.45, None, {}),
        (0.75, None, {}),
        (None, MARCH, {"inputs_back_to_normal": FELL_BEFORE_MARCH}),
    ],
)
def test_a_shift_is_not_called_ended_while_the_forecast_is_outside_the_usual_limits(implied, ended, sign):
    march = a_period(replace(AGE, status="pass"), implied={"positive_rate": implied})
    february = a_period(AGE, replace(RATE, min=0.5, max=0.7), signal("flag_rate"))
    conclusions = concluded(march, february, implied_largest_errors={"recall": 0.2, "positive_rate": 0.04}, **LATE)
    assert_figures(conclusions, "inputs_moved_positive_rate", ended=ended)
    assert {one.kind: one.figures for one in conclusions if one.kind.endswith("back_to_normal")} == sign


def test_only_a_shift_of_an_earlier_period_can_go_on():
    now = concluded(a_period(AGE, RATE, signal("flag_rate")))
    assert_figures(now, "inputs_moved_positive_rate", went_on=None, ended=None)


@pytest.mark.parametrize(("share", "kind", "subject"), [(0.8, "mix_changed", "region"), (0.3, "ranking_fell", None)])
def test_a_mix_is_told_with_the_share_that_it_explains(share, kind, subject):
    march = a_period(AUC, mix=[MixChange("region", "south", 0.2, 0.6, {"recall": 0.1, "auc": share})])
    mix = {"column": "region", "level": "south", "metric": "auc", "baseline": 0.2, "current": 0.6, "share": share}
    assert_figures(concluded(march), kind, subject=subject, mix=mix)


@pytest.mark.parametrize(
    ("step", "periods"),
    [
        ("check_delivery", [a_period(data="missing"), a_period(data="stale"), a_period(signal("rows"))]),
        ("check_extra_rows", [a_period(signal("rows", 0.9))]),
        ("check_outcomes", [a_period(outcomes="missing"), a_period(signal("missing", subject="outcome:"))]),
        ("check_outcomes", [a_period(signal("positive_rate", 0)), a_period(replace(STEADY, baseline=None))]),
        ("check_scoring", [a_period(scores_alike=True), a_period(signal("flag_rate", 0.9, level=OTHER_ANSWER))]),
        ("check_for_leak", [a_period(signal("auc", 0.97))]),
        ("check_blanks", [a_period(signal("missing", 0.9, subject="score:"))]),
        ("retrain", [a_period(AUC), a_period(signal("accuracy")), a_period(signal("auc", pooled=3))]),
        (
            "retrain",
            [a_period(AUC, signal("psi", status="not_assessable")), a_period(AUC, replace(AGE, status="pass"))],
        ),
        ("retrain_for_new_outcomes", [a_period(AUC, signal("psi", status="pass"))]),
        ("retrain_for_new_cases", [a_period(AUC, signal("psi", status="warn"))]),
        *(
            ("retrain_for_new_cases", [a_period(AUC, signal("psi", status="pass"), signal("flag_rate", status=status))])
            for status in ("fail", "warn")
        ),
        ("ask_about_mix", [a_period(AUC, mix=[MixChange("region", "south", 0.2, 0.6, {"auc": 0.8})])]),
        ("ask_if_seasonal", [a_period(RATE), a_period(signal("positive_rate", 0.8))]),
        ("ask_if_seasonal", [a_period(signal("positive_rate", kind="class", level="a"))]),
        ("ask_why_not_seasonal", [a_period(*signs, compared_with="2024-03") for signs in ([RATE], [RATE, AGE])]),
        ("check_inputs", [a_period(AGE, compared_with="2024-03")]),
        ("recalibrate", [a_period(signal("observed_to_expected", ratio)) for ratio in (0.4, 1.4)]),
        ("look_at_levels", [a_period(level("north"))]),
        ("look_at_class", [a_period(signal("recall", kind="class", level="a"))]),
        ("review_fairness", [a_period(signal("impact_ratio", subject="sex", level="f"))]),
        ("find_cause_of_shift", [a_period(signal("flag_rate")), a_period(signal("psi"))]),
        ("find_cause_of_shift", [a_period(signal("flag_rate", level="a"))]),
        ("review_decisions", [a_period(signal(metric)) for metric in ("recall", "precision", "value")]),
        ("review_decisions", [a_period(signal("recall", pooled=3))]),
        ("meet_capacity", [a_period(signal("flagged"))]),
        ("meet_capacity", [a_period(signal("flagged"), signal("flagged", status="warn"))]),
        ("review_use", [a_period(signal("f1"))]),
        ("keep_watching", [a_period(STEADY, signal("recall", status="warn"))]),
        ("no_action", [a_period(STEADY)]),
    ],
)
def test_each_cause_has_its_next_step(step, periods):
    assert [steps(concluded(period)) for period in periods] == [[step]] * len(periods)


def test_a_workload_just_over_the_capacity_has_a_step_of_its_own():
    assert steps(concluded(a_period(STEADY, signal("flagged", status="warn"))))[0] == "watch_workload"


def criterion(**limits):
    return {"criteria": [judged(signal("recall", kind="criterion", **limits))]}


def written(**authored):
    return {"evaluation": an_evaluation(usual_evaluation().judged, authored=authored)}


def finding(severity):
    return written(findings=[Finding("Stale", severity, None, None, None)])


@pytest.mark.parametrize(
    ("february", "settings", "expected"),
    [
        *(
            (a_period(early(key)), {"early": {"arrears": FEBRUARY}}, ["look_at_early_outcome"])
            for key in ("auc", "positive_rate")
        ),
        (a_period(outcomes="missing", rows=0), LATE, ["check_delivery"]),
        (a_period(AUC, restated_in=MARCH, restated_from={"headline": 0.75}), {}, ["check_restatement"]),
        (a_period(signal("recall")), LATE | criterion(min=0.5), ["review_decisions", "tell_approver"]),
        (None, criterion(min=0.3, target=0.5), ["keep_watching"]),
        (None, criterion(min=0.3) | {"judged": None}, []),
        (a_period(), LATE, []),
        (None, finding("critical"), ["close_findings"]),
        (None, finding("high"), ["close_findings"]),
        (None, written(opinion=Opinion("Rejected", None, [], None)), []),
    ],
)
def test_nothing_needs_doing_only_if_the_model_is_known_to_work(february, settings, expected):
    assert steps(concluded(a_period(STEADY), february, **settings)) == expected


def test_causes_that_share_a_step_get_it_once_for_the_first_of_them():
    conclusions = concluded(a_period(level("a"), level("b", 0.5), level("f", column="sex")))
    figures = figures_in(conclusions, "look_at_levels")
    assert (figures["subject"], figures["period"], figures["check"]["level"]) == ("region", MARCH, "a")
    assert [check["level"] for check in figures["others"]] == ["b"]


@pytest.mark.parametrize(
    ("others", "kinds"),
    [
        ([], ["probabilities_off", "worth_watching", "ranks_as_before"]),
        ([signal("rows")], ["probabilities_off", "ranks_as_before"]),
        ([signal("missing", subject="outcome:")], ["performance_in_doubt"]),
    ],
)
def test_lesser_changes_give_way_to_an_alert_and_standing_figures_to_biased_outcomes(others, kinds):
    lesser = [signal("recall", status="warn"), signal("observed_to_expected", 2, status="pass")]
    drawn = kinds_in(concluded(a_period(STEADY, *lesser, *others)))
    watched = ("probabilities_off", "worth_watching", "ranks_as_before", "performance_in_doubt")
    assert [kind for kind in watched if kind in drawn] == kinds


def shared(report, *signals, **period):
    """The worries that are not monitoring's own, and the steps."""
    march = a_period(*signals, models=report.evaluation.judged.models, **period)
    conclusions = concluded(march, evaluation=report.evaluation)
    from_build = [one for one in conclusions if not KINDS[one.kind].wording.startswith("monitoring")]
    worries = [one for one in from_build if one.level in ("serious", "caution")]
    return {one.kind: one.level for one in worries}, steps(conclusions)


def test_a_result_too_good_to_be_true_is_only_a_caution_if_the_baseline_had_it_too():
    perfect = evaluate(banded([(0.9, 100, 0), (0.2, 0, 300), (0.1, 0, 300)]))
    assert shared(perfect, STEADY) == ({"too_good": "serious"}, ["check_for_leak"])
    assert shared(perfect, replace(STEADY, baseline=0.95)) == ({"too_good": "caution"}, ["look_into_cautions"])
    assert shared(perfect, signal("auc", 1))[0] == shared(perfect, signal("missing", subject="outcome:"))[0] == {}


def test_a_fault_that_an_alert_has_told_is_not_told_again():
    backwards = evaluate(banded([(0.9, 20, 300), (0.2, 50, 100), (0.1, 200, 50)]))
    assert shared(backwards, replace(STEADY, baseline=0.95))[0]["backwards"] == "serious"
    assert "backwards" not in shared(backwards, AUC)[0] and shared(backwards, AUC)[1] == ["check_scoring"]
    constant = evaluate(banded([(0.2, 50, 100)]))
    assert "constant" in shared(constant)[0] and "constant" not in shared(constant, scores_alike=True)[0]


def test_a_standing_unfairness_is_reviewed():
    rows = [(1, 0.9, "m", 400), (0, 0.1, "m", 600), (1, 0.9, "f", 100), (0, 0.1, "f", 900), (1, 0.1, "f", 10)]
    rows += [(1, 0.1, "m", 40), (0, 0.6, "m", 60), (0, 0.6, "f", 90)]
    unfair = evaluate(cells(*rows, columns=["y", "p", "sex"]), fairness=["sex"], flag_is="benefit")
    assert shared(unfair, STEADY) == ({"impact": "caution"}, ["review_groups"])
    with_finding = replace(unfair.evaluation, authored=finding("high")["evaluation"].authored)
    assert steps(concluded(a_period(STEADY), evaluation=with_finding)) == ["close_findings"]
    assert shared(unfair, signal("impact_ratio", subject="sex", level="f"))[0] == {}


def test_a_periods_size_and_its_workload_are_not_the_models_faults():
    for counts in ((3, 1, 1, 30), (0, 20, 0, 0)):
        assert shared(typed_counts(*counts, volume={"cases": 9, "value": {"false_positive": -900}}))[0] == {}
    assert shared(typed_counts(9, 20, 11, 30)) == ({"not_shown_to_beat_chance": "caution"}, ["keep_watching"])
    assert shared(at(0.5, capacity=100))[0] == shared(evaluate(banded([(1, 90, 20), (0, 30, 400)])))[0] == {}
    assert shared(at(0.5, value={"false_positive": -9}))[0] == {"loses_value": "serious"}
    assert shared(at(0.5, budget=10, cost_per_flag=1))[0] == {"over_budget": "caution"}
    assert shared(at(0.95))[0] == {"flags_nobody": "serious"}


def test_a_rivals_faults_are_not_the_models():
    models = {"m": {"score": "p", "cutoff": 0.5}, "n": {"score": "q", "cutoff": 0.5}}
    assert shared(evaluate(banded().assign(q=lambda cases: 1 - cases["p"]), models=models))[0] == {}


def test_grades_are_tested_in_every_period():
    frame = banded([(0.01, 100, 900), (0.3, 150, 350), (0.6, 300, 200)]).assign(
        grade=lambda cases: cases["p"].rank(method="dense")
    )
    graded = evaluate(frame, "none", columns={"grade": "grade"})
    assert shared(graded) == ({"grades_far_too_low": "serious"}, ["recalibrate"])
    assert "grade_scale" in kinds_in(concluded(evaluation=graded.evaluation))
    assert "grades_in_order" not in kinds_in(concluded(evaluation=graded.evaluation))


def test_a_model_that_gives_one_answer_is_at_fault_in_any_period():
    config = {"outcome": {"column": "y", "classes": list("abc")}, "models": {"m": {"prediction": "said"}}}
    report = evaluate(cells(*((name, "a", 50) for name in "abc"), columns=["y", "said"]), **config)
    assert shared(report)[0] == {"one_answer": "serious"}


def test_a_code_among_the_scores_is_a_fault_in_the_scoring():
    usual = usual_evaluation().judged
    coded = replace(usual, account=replace(usual.account, score_codes={"m": ScoreCode(9999, 40)}))
    conclusions = concluded(evaluation=an_evaluation(coded))
    assert_figures(conclusions, data.RANKED_CODE.name, code=9999, cases=40)
    assert steps(conclusions) == ["check_scoring"]


def test_a_later_periods_alert_is_not_named_as_a_symptom():
    march, february = a_period(signal("flag_rate", 0.9)), a_period(RATE, signal("flag_rate", 0.3))
    figures = figures_in(concluded(march, february, **LATE), "positive_rate_fell")
    assert [check["estimate"] for check in figures["named"]] == [0.3]
    assert [symptom["period"] for symptom in figures["symptoms"]] == [FEBRUARY, MARCH]


def test_a_forecast_is_given_no_more_exactly_than_the_number_of_cases_allows():
    march = a_period(replace(AGE, status="pass"), implied={"positive_rate": 0.5}, rows=2500)
    february = a_period(AGE, RATE, signal("flag_rate"))
    conclusions = concluded(march, february, implied_largest_errors={"positive_rate": 0.001}, **LATE)
    # The standard error of a half among 2,500 cases is 0.01.
    assert_figures(conclusions, "forecast_back_to_normal", margin=pytest.approx(0.0196, abs=1e-5))


def test_nobody_is_told_both_to_retrain_and_to_leave_the_model_unchanged():
    february = a_period(AGE, RATE, signal("auc"), signal("flag_rate"))
    conclusions = concluded(a_period(replace(AGE, status="pass")), february, **LATE)
    assert_figures(conclusions, "inputs_moved_positive_rate", ended=MARCH)
    assert steps(conclusions) == ["retrain"]
