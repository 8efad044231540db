"""The recommendation follows the worst conclusion, and page one never drops that conclusion."""

import pandas as pd
import pytest

from reportgen.conclusions.front_page import front_page
from tests.support import counted, evaluate, kinds, message, page_one, said, scored, subject, typed_counts

GOOD = scored()
GROUPS = counted(
    *((1, 1, "a", 160), (1, 0, "a", 40), (0, 1, "a", 200), (0, 0, "a", 600)),
    *((1, 1, "b", 160), (1, 0, "b", 40), (0, 1, "b", 20), (0, 0, "b", 780)),
    columns=("y", "p", "sex"),
)


def counts(**settings):
    return typed_counts(tp=600, fp=900, fn=400, tn=8100, **settings)


def test_a_healthy_model_gets_a_calm_page():
    report = evaluate(GOOD)
    assert kinds(report, level=["serious", "caution"]) == [] and report.results["cautions"] == []
    assert (
        said(report, "advise_use") == "These figures support using the model. Flag the cases that score 0.3 or above."
    )
    assert "What should worry us? The tests found no problem." in page_one(report)
    assert "Is it good enough? Yes, it is good enough to be useful: it finds" in page_one(report)
    assert "as picking at random. No pass mark was set. The model is good at" in page_one(report)


def test_a_loss_leads_every_output_and_nothing_reassures():
    report = counts(volume={"cases": 10_000, "per": "month", "value": {"true_positive": 10, "false_positive": -40}})
    # 600 x 10 - 900 x 40
    assert all("loses about 30,000 a month" in text for text in (subject(report), page_one(report), message(report)))
    assert "Not as it stands" in page_one(report) and "found no problem" not in page_one(report)
    assert report.results["cautions"][0]["serious"]


def test_figures_in_doubt_cannot_say_whether_the_model_is_good_enough():
    assert "These figures cannot tell" in page_one(evaluate(GOOD.head(20)))


def test_a_caution_follows_the_good_news_on_the_page_and_stands_alone_in_the_subject():
    report = counts(volume={"cases": 10_000, "capacity": 1000})
    assert [conclusion.kind for conclusion in front_page(report.evaluation).headlines] == [
        "beats_random",
        "over_capacity",
    ]
    assert "1,500" in subject(report) and "1,000" in subject(report) and "60%" not in subject(report)


def test_page_one_holds_the_four_worst_worries_and_the_rest_follow():
    findings = [{"title": name, "severity": name, "due": "2020-01-01"} for name in ("low", "high", "critical")]
    volume = {"cases": 10_000, "capacity": 1000, "budget": 10, "cost_per_flag": 1}
    front = front_page(counts(findings=findings, volume=volume).evaluation)
    assert [worry.kind for worry in front.worries] == [
        "critical_finding",
        "high_finding",
        "overdue_finding",
        "over_capacity",
    ]
    assert [worry.kind for worry in front.further_worries] == ["over_budget"]


def test_good_news_does_not_lead_while_a_criterion_is_unassessed():
    report = counts(volume={"cases": 10_000, "capacity": 1000}, criteria=[{"metric": "auc", "min": 0.5}])
    assert [conclusion.kind for conclusion in front_page(report.evaluation).headlines] == ["over_capacity"]


def test_a_worry_that_answers_another_question_is_not_called_no_problem():
    report = counts(criteria=[{"metric": "recall", "min": 0.9}])
    assert "What should worry us? The tests found no other problem." in page_one(report)


def decisions(caught):
    """Of 400 positive and 1,600 negative cases. It flags 160 of the negative ones."""
    return counted((1, 1, caught), (1, 0, 400 - caught), (0, 1, 160), (0, 0, 1440))


def over_time(earlier, later, main):
    return evaluate({"a": decisions(earlier), "b": decisions(later)}, main=main, models={"m": {"prediction": "p"}})


def valued(false_positive, **volume):
    return counts(volume={"cases": 10_000, "value": {"true_positive": 10, "false_positive": false_positive}, **volume})


def with_shared_cases():
    frame = GOOD.assign(id=GOOD.index)
    return evaluate({"a": frame[:1200], "b": frame[800:]}, main="b", columns={"id": "id"})


def with_a_failing_grade():
    rows = (1, 0.01, "A", 50), (0, 0.01, "A", 950), (1, 0.3, "B", 300), (0, 0.3, "B", 700)
    return evaluate(counted(*rows, columns=("y", "p", "grade")), "none", columns={"grade": "grade"})


def with_a_typed_rival():
    tables = {"m": (75, 76, 25, 324), "rival": (90, 20, 10, 380)}
    models = {
        name: {"confusion": dict(zip(("tp", "fp", "fn", "tn"), row, strict=True))} for name, row in tables.items()
    }
    return counts(models=models)


ADVICE = {
    "advise_closing_finding": (
        lambda: counts(findings=[{"title": "No owner", "severity": "critical"}]),
        "Do not rely on the model until the critical finding is closed.",
    ),
    "advise_more_data": (lambda: evaluate(GOOD.head(20)), "Do not decide yet. Test the model on more cases"),
    "advise_testing_ranking": (lambda: evaluate(GOOD.assign(y=0), "none"), "Support the ranking with other evidence"),
    "advise_checking": (lambda: typed_counts(999, 2, 1, 3998), "Do not act on these figures yet."),
    "advise_against_use": (lambda: typed_counts(20, 240, 80, 160), "Do not use this model as it stands"),
    "advise_meeting_criteria": (
        lambda: counts(criteria=[{"metric": "recall", "min": 0.9}]),
        "Do not approve the model as it stands.",
    ),
    "advise_assessing_criteria": (lambda: counts(criteria=[{"metric": "auc", "min": 0.5}]), "Do not sign off yet."),
    "advise_stopping_losses": (lambda: valued(-40), "Do not act on the model as it is set up."),
    "advise_reviewing_cutoff": (
        lambda: evaluate(GOOD, 30, model={"scale": "score"}),
        "Do not act on the model’s decisions until its cutoff has been reviewed.",
    ),
    "advise_recalibrating": (with_a_failing_grade, "Recalibrate the model before its probabilities are used"),
    "advise_retraining": (lambda: over_time(320, 40, main="a"), "Do not use the model on new cases."),
    "advise_reviewing_fairness": (
        lambda: evaluate(GROUPS, models={"m": {"prediction": "p"}}, fairness=["sex"], flag_is="burden"),
        "Before using the model, have the gap between groups reviewed",
    ),
    "advise_resolving": (with_shared_cases, "Do not rely on the model until the first worry below is dealt with."),
    "advise_deciding": (
        lambda: evaluate(GOOD, criteria=[{"metric": "auc", "min": 0.6}]),
        "The results on the criteria support approving m for use now, at a cutoff of 0.3.",
    ),
    "advise_provisional_use": (lambda: typed_counts(30, 45, 10, 400), "Treat these results as provisional"),
    "advise_confirming_values": (
        lambda: valued(-2, cost_per_flag=5),
        "Before relying on the model, confirm that the money works out",
    ),
    "advise_making_room": (
        lambda: counts(volume={"cases": 10_000, "capacity": 1000}),
        "Use the model only once its workload can be handled",
    ),
    "advise_testing_rival": (with_a_typed_rival, "Before settling on this model, give the stronger alternative"),
    "advise_use_and_monitoring": (
        lambda: over_time(320, 240, main="b"),
        "Plan on the latest figures, not the earlier ones",
    ),
    "advise_use_as_ranking": (
        lambda: evaluate(GOOD.assign(p=1 - GOOD["p"] / 2), 0.85, model={"positive_when": "low"}),
        "Use the model to rank cases, but recalibrate it before reading its scores as probabilities. "
        "Flag the cases that score 0.85 or below.",
    ),
    "advise_use_with_care": (
        lambda: counts(findings=[{"title": "No owner", "severity": "high"}]),
        "These figures support using the model, if the worries below are acceptable.",
    ),
}


@pytest.mark.parametrize("advice", ADVICE)
def test_the_advice_fits_the_worst_conclusion(advice):
    make, opening = ADVICE[advice]
    report = make()
    assert kinds(report, answers="action") == [advice]
    assert said(report, advice).startswith(opening)


def test_the_follow_up_does_not_name_every_level():
    # The south and the west have most of the misses, and the north most of the false flags.
    north = counted((1, 1, 450), (0, 1, 600), (1, 0, 50), (0, 0, 1400)).assign(region="north")
    south = counted((1, 1, 200), (0, 1, 100), (1, 0, 300), (0, 0, 1900)).assign(region="south")
    rows = pd.concat([north, north, south, south.assign(region="west")])
    report = evaluate(rows, models={"m": {"prediction": "p"}}, segments=["region"])
    assert {"levels_missed", "levels_wrongly_flagged"} <= set(kinds(report))
    assert said(report, "advise_use_and_improving").endswith("Ask its developer to improve it for south.")
