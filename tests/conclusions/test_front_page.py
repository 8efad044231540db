"""Which of the conclusions page one takes, and in what order. They are typed in here, worst first."""

from types import SimpleNamespace

import pytest

from reportgen.conclusions.front_page import front_page
from reportgen.conclusions.monitoring_use import is_reason_to_stop
from reportgen.conclusions.ranked import KINDS


def page_of(*conclusions, status=None, monitoring=None):
    typed = [KINDS[one]("m", str(place)) if isinstance(one, str) else one for place, one in enumerate(conclusions)]
    return front_page(SimpleNamespace(conclusions=typed, status=status, monitoring=monitoring))


def names(conclusions):
    return [conclusion.kind for conclusion in conclusions]


def first_kind(**wanted):
    return next(kind.name for kind in KINDS.values() if all(getattr(kind, key) == wanted[key] for key in wanted))


@pytest.mark.parametrize(
    ("kinds", "headlines"),
    [
        (["overlap", "over_budget", "adds_value"], ["overlap"]),
        (["over_budget", "fell", "few_caught", "adds_value", "beats_random"], ["adds_value", "over_budget"]),
        (["over_budget", "few_caught"], ["over_budget"]),
        (["over_budget", "rival_cutoff_unmet", "adds_value"], ["over_budget"]),
        (["rival_catches_more", "adds_value"], ["rival_catches_more"]),
        (["tested_on", "adds_value", "beats_random"], ["adds_value"]),
        (["tested_on"], []),
    ],
)
def test_the_best_news_comes_before_a_caution_unless_it_is_in_doubt_or_outdone(kinds, headlines):
    page = page_of(*kinds)
    assert names(page.headlines) == headlines and page.headlines[-1:] == [page.lead] * len(headlines[:1])


def test_monitoring_leads_with_its_caution_alone_and_names_no_status():
    page = page_of("over_budget", "adds_value", status="fail", monitoring=True)
    assert names(page.headlines) == ["over_budget"] and not page.names_status


def test_in_monitoring_a_reason_to_stop_is_always_in_the_headlines():
    stop = next(kind.name for kind in KINDS.values() if is_reason_to_stop(kind("m")))
    assert names(page_of("overlap", "ranked_code", stop, monitoring=True).headlines) == ["overlap", stop]
    assert names(page_of(stop, "overlap", monitoring=True).headlines) == [stop]
    assert names(page_of("overlap", stop).headlines) == ["overlap"]


@pytest.mark.parametrize(
    ("status", "lead", "expected"),
    [
        ("fail", "overlap", True),
        ("not_assessable", "overlap", True),
        ("pass", "over_budget", False),
        ("warn", "over_budget", False),
        ("pass", "adds_value", True),
        (None, "adds_value", False),
    ],
)
def test_a_subject_never_says_that_the_criteria_are_met_ahead_of_a_worry(status, lead, expected):
    assert page_of(lead, "beats_random", status=status).names_status == expected


def test_criteria_or_a_serious_conclusion_leave_room_for_one_answer_on_merit():
    answers = ["no_outcomes", "ranks", "beats_chance", "merit_useful"]
    assert names(page_of(*answers).good_enough) == ["merit_useful", "no_outcomes", "ranks"]
    assert names(page_of(*answers, status="pass").good_enough) == ["merit_useful"]
    assert names(page_of("overlap", *answers).good_enough) == ["merit_useful"]
    assert len(page_of("over_budget", *answers).good_enough) == 3


def test_monitoring_gives_its_verdict_then_what_is_serious_and_the_criteria_last():
    verdict = first_kind(answers="verdict")
    page = page_of("criteria_not_met", "merit_useful", "ranks", verdict, status="fail", monitoring=True)
    assert names(page.good_enough) == [verdict, "criteria_not_met", "ranks", "merit_useful"]


def test_each_question_has_its_number_of_answers():
    exception = first_kind(answers="exception")
    page = page_of(*[exception] * 7, *["advise_use"] * 3, *["effect_in_data"] * 3)
    assert [one.subject for one in page.exceptions] == ["0", "1", "2", "3"] and page.more_exceptions == 3
    assert [one.subject for one in page.actions + page.effects] == ["7", "8", "10", "11"]
    gains = page_of("rival_catches_more", "rivals_worse", "adds_value", "beats_random").gains
    assert names(gains) == ["adds_value", "beats_random", "rival_catches_more"]


def test_an_opinion_takes_the_place_of_the_advice_except_in_monitoring():
    use = first_kind(answers="use")
    page = page_of("advise_use", "opinion")
    assert page.opinion.kind == "opinion" and page.actions == []
    assert names(page_of("advise_use", use, "opinion", monitoring=True).actions) == [use, "advise_use"]


def test_only_cautions_are_carried_beyond_the_four_worries():
    page = page_of(*["fell"] * 5, "optimistic")
    assert [one.subject for one in page.further_worries] == ["4"] and not page.other_worries
    assert all(page_of("fell", kind).other_worries for kind in ("loses_value", "criterion_red", "value_unclear"))


def on_level(kind, column, level):
    return KINDS[kind]("m", column, worst=level)


@pytest.mark.parametrize(
    ("first", "second", "gives_way"),
    [
        (on_level("levels_missed", "site", "east"), on_level("levels_wrongly_flagged", "site", "east"), True),
        (on_level("levels_missed", "site", "east"), on_level("weak_levels", "site", "west"), False),
        (on_level("levels_missed", "site", "east"), on_level("weak_levels", "depot", "east"), False),
        (
            on_level("backwards_within_levels", "site", "east"),
            on_level("backwards_within_levels", "site", "east"),
            False,
        ),
        (on_level("few_clusters", "site", "east"), on_level("weak_levels", "site", "east"), False),
        (on_level("fell", "train", None), on_level("flags_more", "train", None), False),
    ],
)
def test_a_second_caution_on_one_level_follows_the_other_cautions_but_not_the_remarks(first, second, gives_way):
    rest = ["miscalibrated", second.kind] if gives_way else [second.kind, "miscalibrated"]
    assert names(page_of(first, second, "miscalibrated", "optimistic").worries) == [first.kind, *rest, "optimistic"]


def test_one_column_cannot_fill_a_crowded_page():
    airlines = [on_level("levels_missed", "airline", name) for name in ("UA", "EV", "FL")]
    others = [on_level("levels_missed", "airport", "JFK"), on_level("levels_missed", "month", "May")]
    assert page_of(*airlines, others[0]).worries == [*airlines, others[0]]
    crowded = page_of(*airlines, *others)
    assert crowded.worries == [*airlines[:2], *others] and crowded.further_worries == []


def test_a_full_page_keeps_two_cautions_on_each_column():
    def subjects(*worries):
        page = page_of(*worries, "optimistic")
        return [one.figures.get("worst", one.kind) for one in page.worries + page.further_worries]

    sites = [on_level("weak_levels", "site", name) for name in "abc"]
    on_the_column = KINDS["few_clusters"]("m", "site")
    assert subjects(*sites, "fell") == ["a", "b", "c", "fell"]
    assert subjects(*sites, on_level("weak_levels", "depot", "d"), "fell") == ["a", "b", "d", "fell"]
    assert subjects(on_the_column, *sites, on_the_column) == ["few_clusters", "a", "b", "few_clusters"]
    serious = [on_level("backwards_within_levels", "site", name) for name in "xyz"]
    assert subjects(*serious, *sites) == ["x", "y", "z", "optimistic"]


@pytest.mark.parametrize(("values", "is_shown"), [(["EV"], False), (["UA"], True), (["EV", "UA"], True), ([], True)])
def test_a_weak_spot_inside_a_level_with_a_caution_is_not_said_again(values, is_shown):
    level = on_level("levels_missed", "airline", "EV")
    spot = KINDS["weak_spot_below"]("m", spot={"conditions": [{"column": "airline", "values": values}]})
    assert page_of(level, spot).worries == [level, spot][: 1 + is_shown]


@pytest.mark.parametrize(
    ("explained", "criterion", "is_kept"),
    [
        ("rate_explains_results", "auc", False),
        ("rate_explains_results", "recall", True),
        ("rate_explains_value", "auc", True),
    ],
)
def test_the_ranking_is_left_to_its_criterion_only_if_the_results_are_explained(explained, criterion, is_kept):
    ranking = KINDS["no_clear_change_in_period"]("m", check={"metric": "auc"})
    narrow = KINDS["criterion_narrow"]("m", check={"metric": criterion})
    assert (ranking in page_of(ranking, explained, narrow, monitoring=True).good_enough) == is_kept
