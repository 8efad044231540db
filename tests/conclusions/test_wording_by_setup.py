"""The clauses that depend on how the report is set up, and not on a conclusion's own figures."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from reportgen.conclusions.ranked import KINDS
from reportgen.core.estimate import Estimate
from reportgen.results.cutoffs import Choice
from tests.conclusions.stored import assuming, changed, plain, valued
from tests.support import said


def worded(evaluation, kind, subject=None, **figures):
    return said(
        SimpleNamespace(evaluation=replace(evaluation, conclusions=[KINDS[kind]("m", subject, **figures)])), kind
    )


@pytest.mark.parametrize("limit", ["capacity", "budget"])
def test_only_a_limit_that_was_set_is_among_the_unmet_requirements(limit):
    choice = vars(Choice(0.5, "balance", unmet=True, asked="best_value", min_recall=0.9))
    sentence = worded(assuming(valued(), **{limit: 100}), "cutoff_unmet", choice=choice)
    assert f"(catch at least 90% of positive cases, stay within the {limit})" in sentence


def test_counts_say_what_they_are_out_of():
    weighted = changed(plain(), {"setup": {"columns": {"weight": "w"}}})
    scopes = {
        "a month": valued(),
        "per shift": assuming(valued(), per="shift"),
        "in 2,000 cases": assuming(valued(), per=None),
        "in every 1,000 cases": weighted,
        "in this data": plain(),
    }
    for scope, evaluation in scopes.items():
        assert f"about 7 fewer mistakes {scope}." in worded(evaluation, "switch_decisions", "new", mistakes=-7)


def test_a_switch_asks_for_a_check_on_fairness_only_if_none_was_made():
    checked = changed(plain(), {"setup": {"fairness": ["sex"]}})
    assert worded(plain(), "switch_decisions", "new", mistakes=-7).endswith("have it checked for fairness first.")
    assert worded(checked, "switch_decisions", "new", mistakes=-7).endswith("fewer mistakes in this data.")


def test_with_several_classes_a_limit_does_not_speak_of_positive_cases():
    several = changed(plain(), {"setup": {"classes": list("abc")}})
    figures = {"metric": "recall", "worst": "east", "also": [], "value": Estimate(0.4), "limit": 0.5}
    assert ", recall is 40%, which misses" in worded(several, "levels_miss_limit", "site", **figures)


def test_the_decision_names_the_version_of_the_model():
    evaluation = changed(plain(), {"authored": {"about": {"version": "2.1"}}})
    nothing_to_do = {"levels": [], "corrects_claim": False, "has_other_cautions": False}
    sentence = worded(evaluation, "advise_deciding", cutoff=0.3, **nothing_to_do)
    assert sentence.endswith("approving m version 2.1 for use now, at a cutoff of 0.3.")
