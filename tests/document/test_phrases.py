"""The names, limits and statuses that tables give to checks, criteria and groups."""

from dataclasses import replace

import pytest

from reportgen.analysis.levels import POOLED
from reportgen.conclusions import criteria
from reportgen.conclusions.checks import judged
from reportgen.conclusions.ranked import KINDS
from reportgen.document.pages import Pages
from reportgen.results.bands import Spread
from reportgen.results.periods import Change
from reportgen.results.serialization import plain
from tests.conclusions.by_hand import UNKNOWN, an_evaluation, usual_evaluation
from tests.monitoring.by_hand import ACCEPTANCE, a_period, signal
from tests.monitoring.made_up import MONEY, month, watch
from tests.support import evaluate, scored, words_of

EXPIRED = replace(ACCEPTANCE, state="expired")


def caller(evaluation, template):
    """Calls the template's macros by name, and gives what a reader sees."""
    macros = Pages(evaluation).fill(template)
    return lambda name, *arguments: words_of(macros[name](*plain(list(arguments)))).replace("\u2060", "")


@pytest.fixture(scope="module")
def steady():
    return watch([month()] * 3, volume=MONEY).evaluation


@pytest.fixture(scope="module")
def phrase(steady):
    return caller(steady, "monitoring/phrases.html.j2")


def phrases_of(evaluation, summary=None, **fields):
    changed = replace(evaluation, monitoring=replace(evaluation.monitoring, **summary or {}), **fields)
    return caller(changed, "monitoring/phrases.html.j2")


@pytest.mark.parametrize(
    ("check", "label"),
    [
        (signal("psi"), "Shift in scores (PSI)"),
        (signal("psi", subject="age"), "Shift in age (PSI)"),
        (signal("missing", subject="outcome:"), "Blank outcomes"),
        (signal("rows"), "Loans scored"),
        (signal("flagged"), "Workload against capacity"),
        (signal("value"), "Value against earlier error rates"),
        (signal("auc", segment="region", level="north"), "AUC, region north"),
        (signal("recall", level="high"), "Recall of high"),
        (signal("positive_rate", level="high"), "True share of high"),
        (signal("flag_rate", level="high"), "Predicted share of high"),
        (signal("positive_rate", kind="early", subject="arrears"), "Rate of arrears"),
        (signal("auc", kind="early", subject="arrears"), "AUC against arrears"),
        (signal("recall", pooled=2), "Recall, mean of 2 months"),
    ],
)
def test_each_check_has_a_name(phrase, check, label):
    assert phrase("label", check) == label


@pytest.mark.parametrize(
    ("check", "limit"),
    [
        (signal("auc", min=0.72, max=0.95), "0.72 to 0.95"),
        (signal("rows", 900, min=1785.7, max=3500), "1,786 to 3,500"),
        (signal("recall", min=0.55), "at least 55%"),
        (signal("value", -900, min=-5600), "at least −€5,600"),
        (signal("flagged", 900, max=770), "at most 770"),
        (signal("auc"), ""),
    ],
)
def test_a_limit_is_written_as_its_figure_is(phrase, check, limit):
    assert phrase("limit", check) == limit
    assert phrase("beside", check, None) == "–"


@pytest.mark.parametrize(
    ("status", "accepted", "word"),
    [
        ("pass", None, "● No alert"),
        ("warn", None, "▲ Watch"),
        ("warn", ACCEPTANCE, "▲ Accepted"),
        ("fail", EXPIRED, "■ Alert"),
        ("not_assessable", None, "○ Not known"),
    ],
)
def test_a_check_is_called_accepted_only_while_its_acceptance_holds(phrase, status, accepted, word):
    assert phrase("check_status", signal("auc", status=status, accepted=accepted)) == word


@pytest.mark.parametrize(
    ("period", "word"),
    [
        ({"status": "fail", "in_baseline": True}, "■ Alert"),
        ({"data": "closed", "in_baseline": True}, "○ Closed"),
        ({"in_baseline": True, "outcomes": "pending"}, "○ Baseline"),
        ({"outcomes": "pending"}, "○ Awaiting outcomes"),
        ({"outcomes": "pending", "is_retired": True}, "○ Not known"),
        ({}, "○ Not known"),
    ],
)
def test_a_period_that_is_not_judged_is_named_by_the_reason(phrase, period, word):
    assert phrase("period_status", a_period(**{"status": "not_assessable"} | period)) == word


@pytest.mark.parametrize(
    ("verdict", "kind", "word"),
    [
        ("baseline", "period_in_baseline", "Baseline"),
        ("closed", "period_closed", "Closed"),
        ("unknown", "outcomes_not_due", "Awaiting outcomes"),
        ("unknown", "new_version_unjudged", "Awaiting outcomes"),
        ("unknown", "period_too_few", "Not known"),
    ],
)
def test_so_is_a_report(steady, verdict, kind, word):
    unjudged = phrases_of(steady, {"verdict": verdict}, status="not_assessable", conclusions=[KINDS[kind]("m")])
    assert unjudged("report_status") == word


@pytest.mark.parametrize(
    ("setup", "question"),
    [
        ({}, "What does it do at our volume?"),
        ({"volume": None}, "What does it do?"),
        ({"classes": ["a", "b", "c"]}, "What does it do?"),
        ({"has_cutoff": False}, "Does it predict the right rate?"),
    ],
)
def test_page_one_asks_about_the_volume_only_if_it_can_answer(steady, setup, question):
    assert phrases_of(steady, setup=replace(steady.setup, **setup))("effect_question") == question


@pytest.mark.parametrize(
    ("summary", "name"),
    [
        ({"baseline_kind": "dataset", "baseline_dataset": "test"}, "the dataset “test”"),
        ({"baseline_kind": "figures"}, "a set of typed figures"),
        ({}, "January 2025"),
        ({"baseline_periods": ["2024-11", "2024-12", "2025-01"]}, "November 2024 to January 2025"),
    ],
)
def test_the_baseline_is_named_by_its_kind(steady, summary, name):
    assert phrases_of(steady, summary)("baseline") == name


def test_a_short_name_gives_the_year_once(steady, phrase):
    assert (phrase("short", "2025-03"), phrases_of(steady, {"unit": "year"})("short", "2025")) == ("Mar 2025", "2025")


def test_a_change_of_settings_says_what_they_were(phrase):
    cutoff, columns = Change("2025-03", "cutoff", "0.5", "0.4"), Change("2025-02", "columns", "a", "b")
    assert phrase("altered", cutoff) == "From March 2025, the cutoff changed from “0.5” to “0.4”."
    assert phrase("altered", columns) == "From February 2025, the set of watched columns changed."


def test_two_figures_get_a_third_decimal_only_if_their_gap_is_news(phrase):
    assert [phrase("now", signal("auc", 0.751, 0.754, status)) for status in ("warn", "pass")] == ["0.751", "0.75"]


def test_a_band_that_moved_has_its_display_name():
    labelled = watch([month()] * 2, segments=["region"], labels={"region": {"north": "The North"}}).evaluation
    move = {"spread": Spread(["north", "south"], None, [0.2, 0.8], [0.6, 0.4], False), "band": 0}
    assert phrases_of(labelled)("moved", move, "region") == "“The North” went from 20% to 60% of loans"


def test_a_criterion_on_a_whole_column_names_no_level(phrase):
    assert phrase("noun", signal("recall", segment="region")) == "the share caught"


def criterion(value, name=None, **settings):
    return judged(signal("auc", value, kind="criterion", name=name, **{"min": 0.5} | settings))


def criteria_macros(*checks, status="fail"):
    conclusions = list(criteria.on_checks("m", list(checks)))
    evaluation = an_evaluation(usual_evaluation().judged, checks=list(checks), conclusions=conclusions, status=status)
    return caller(evaluation, "parts/criteria.html.j2")


WITH_TARGET = criterion(0.6, target=0.7)


@pytest.mark.parametrize(
    ("check", "alone", "beside_a_target"),
    [
        (criterion(0.6), "● Met", "● Green"),
        (criterion(0.505), "▲ Met, but uncertain", "● Green *"),
        (criterion(0.4), "■ Not met", "■ Red"),
        (criterion(0.4, accepted=EXPIRED), "■ Not met", "■ Red"),
        (criterion(0.4, accepted=ACCEPTANCE), "▲ Not met, but accepted", "▲ Not met, but accepted"),
        (criterion(UNKNOWN), "○ Not assessable", "○ Not assessable"),
        (WITH_TARGET, "▲ Amber", "▲ Amber"),
    ],
)
def test_criteria_have_colours_once_any_of_them_has_a_target(check, alone, beside_a_target):
    assert (criteria_macros()("status", check), criteria_macros(WITH_TARGET)("status", check)) == (
        alone,
        beside_a_target,
    )


def test_a_criterion_names_its_dataset_only_if_that_is_not_the_judged_one():
    macro = criteria_macros()
    assert [macro("name", criterion(0.6, dataset=name)) for name in ("new", "old")] == ["AUC", "AUC on old"]
    assert macro("limit", criterion(0.6, min=0)) == "at least 0.00"


def test_the_outcome_names_three_criteria_of_each_colour():
    missed = [criterion(value, f"P{number}") for number, value in enumerate((0.1, 0.2, 0.3, 0.35, 0.4), 1)]
    assert criteria_macros(*missed, criterion(UNKNOWN, "P6"), WITH_TARGET)("outcome") == (
        "5 of the 7 criteria were not met. "
        "Outside the limit: AUC is 0.10 (P1); AUC is 0.20 (P2); AUC is 0.30 (P3); and 2 more. "
        "Not assessable: P6: AUC. Short of the target: AUC is 0.60."
    )
    assert criteria_macros(criterion(0.6, advisory=True), status=None)("outcome") == (
        "Every criterion is advisory, so there is no overall result."
    )


@pytest.mark.parametrize(
    ("value", "target", "kind", "colour", "has_note"),
    [
        (0.4, 0.7, "criterion_red", "red", False),
        (0.505, 0.7, "criterion_amber", "amber", True),
        (0.505, None, "criterion_narrow", "uncertain", False),
        (UNKNOWN, None, "criterion_unassessed", "not assessable", False),
    ],
)
def test_an_exception_counts_its_levels_and_explains_its_mark(value, target, kind, colour, has_note):
    check = criterion(value, target=target)
    found = [{"kind": kind, "check": check, "subject": "g", "count": 2, "total": total} for total in (5, 1)]
    table = criteria_macros(check)("exceptions", found)
    limits = "at least 0.50, target 0.70" if target else "at least 0.50"
    assert f"AUC (how well it ranks cases; 2 of 5 groups {colour}) {limits} " in table and "of 1" not in table
    assert table.endswith("another test could miss it.") == (kind == "criterion_narrow")
    assert table.endswith("* Chance could change this colour.") == has_note


@pytest.mark.parametrize(
    ("name", "level", "group"),
    [
        (POOLED, "the smallest airline groups together", "the small groups together"),
        ("(blank)", "cases with no airline given", "those with no airline given"),
        ("UA", "United", "the United group"),
        ("DAL", "airline DAL", "the DAL group"),
        ("dl", "airline dl", "the dl group"),
        ("small", "cases whose airline is small", "the small group"),
    ],
)
def test_a_level_is_named_so_that_it_reads_in_a_sentence(airlines, name, level, group):
    assert (airlines("level", "airline", name), airlines("group", "airline", name)) == (level, group)


@pytest.fixture(scope="module")
def airlines():
    report = evaluate(scored(200).assign(airline="UA"), segments=["airline"], labels={"airline": {"UA": "United"}})
    return caller(report.evaluation, "parts/groups.html.j2")
