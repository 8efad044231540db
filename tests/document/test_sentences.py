"""Every sentence and headline, pinned on made-up figures. `make snapshots` writes them again."""

import pytest

from reportgen.conclusions import monitoring_kinds
from reportgen.conclusions.ranked import KINDS
from reportgen.document.pages import Pages
from reportgen.document.wording import view_of
from tests.conclusions.counted import at
from tests.document.sample_alerts import FLAG_RATE, MONITORING, RECALL
from tests.document.sample_figures import SAMPLES, Samples
from tests.document.sample_reviews import REVIEW_SAMPLES
from tests.document.test_snapshots import assert_pinned
from tests.monitoring.made_up import MONEY, dated, month, watch
from tests.support import words_of

ALL_SAMPLES = SAMPLES | REVIEW_SAMPLES


@pytest.fixture(scope="module")
def wording():
    return Pages(at(0.5, capacity=600, budget=2000, cost_per_flag=3).evaluation).wording


def lines_of(wording, kind, figures):
    model, subject = figures.pop("model", "m"), figures.pop("subject", None)
    view = view_of(kind(model, subject, **figures))
    yield f"{kind.name}: {words_of(wording.say(view))}"
    if kind.leads:
        yield f"{kind.name}, headline: {words_of(wording.headline(view))}"


def sentences(wording, names, samples):
    lines = []
    for kind in (kind for kind in KINDS.values() if kind.wording in names):
        for change in samples.changes.get(kind.name, [{}]):
            lines += lines_of(wording, kind, samples.usual | change)
    return list(dict.fromkeys(lines))


@pytest.mark.parametrize("name", ALL_SAMPLES)
def test_each_kind_reads_as_its_snapshot(wording, name):
    assert_pinned("\n".join(sentences(wording, [name], ALL_SAMPLES[name])) + "\n", f"sentences/{name}")


def test_each_kind_of_monitoring_reads_as_its_snapshot():
    wording = watch([month()] * 3, volume=MONEY).pages.wording
    lines = sentences(wording, {kind.wording for kind in monitoring_kinds.CATALOGUE.kinds}, MONITORING)
    lines += sentences(wording, ["monitoring_use"], Samples({"judged": "2025-02"}))
    assert_pinned("\n".join(lines) + "\n", "sentences/monitoring")


def test_monitoring_words_some_kinds_by_the_config():
    months = [month().assign(said=month()["p"] > 0.5)] * 3
    sampled_decisions = {"models": {"m": {"prediction": "said"}}, "volume": {"cases": 5000, "positive_rate": 0.02}}
    by_month = watch(months, {"outcome_delay": "1 month"}, **sampled_decisions)
    steps = ["ask_if_seasonal", "ask_if_seasonal_or_faulty", "recalibrate", "review_decisions", "meet_capacity"]
    words = {"case": "loan", "positive": "default", "action": "refuse"}
    by_day = watch(dated(months, "2025-03-01", "D"), {"period": "day"}, "2025-03-03", words=words)
    daily = ["workload_over_capacity", "days_over_capacity", "period_at_volume", "period_flags", "period_counts"]
    lines = []
    for report, names, change in (
        (by_month, ["outcomes_not_due", "period_shares", *steps], {}),
        (
            by_day,
            [*daily, "period_shares", "positives_at_volume", "flag_rate_changed"],
            {"period": "2025-03-03", "named": [RECALL, FLAG_RATE]},
        ),
    ):
        for name in names:
            figures = MONITORING.usual | MONITORING.changes.get(name, [{}])[0] | change
            lines += lines_of(report.pages.wording, KINDS[name], figures)
    assert_pinned("\n".join(lines) + "\n", "sentences/monitoring_by_config")
