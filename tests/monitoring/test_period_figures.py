"""A period's cost, its mix, its back-test and its criteria, from figures that are typed by hand."""

from dataclasses import astuple, replace

import pytest

from reportgen.config.monitor import Material
from reportgen.core.estimate import Estimate, exact
from reportgen.monitoring.back_test import back_test
from reportgen.monitoring.criteria import period_checks
from reportgen.monitoring.effects import cost, mix_changes
from reportgen.results.bands import Shift, Spread
from reportgen.results.history import MixLevel
from tests.conclusions.by_hand import UNKNOWN, a_config, a_dataset, a_result, near
from tests.conclusions.counted import VALUE, at
from tests.monitoring.by_hand import a_baseline, a_record


def exactly(**values):
    return {key: UNKNOWN if value is None else exact(value) for key, value in values.items()}


def result_of(**values):
    return a_result(metrics=exactly(**values))


NOW = result_of(recall=0.5, false_positive_rate=0.15, positive_rate=0.2)
BEFORE = exactly(recall=0.6, false_positive_rate=0.1, positive_rate=0.3)


def test_extra_mistakes_are_counted_at_the_periods_positive_rate():
    own, stated = cost(NOW, BEFORE, None), cost(NOW, BEFORE, 5000)
    assert (own.extra_missed.value, own.extra_false_flags.value) == pytest.approx((20, 40))
    assert (stated.extra_missed.value, stated.extra_false_flags.value) == pytest.approx((100, 200))
    assert (stated.positives, stated.baseline_positives, stated.value_change) == (1000, 1500, None)


def test_mistakes_are_priced_and_the_baseline_is_worth_what_it_was_at_its_own_rate():
    priced = replace(NOW, volume=at(0.5, value=VALUE).evaluation.result.volume)
    figures = cost(priced, BEFORE, 5000)
    # 100 more are missed at 100 and 200 wrongly flagged at 20. The baseline caught 900 and wrongly flagged 350.
    assert (figures.value_change.value, figures.baseline_gain) == pytest.approx((-14_000, 83_000))
    assert figures.gain == priced.volume.gain
    typed = cost(priced, exactly(recall=0.6, false_positive_rate=0.1), 5000)
    assert (typed.baseline_gain, typed.baseline_positives) == (None, None)


@pytest.mark.parametrize(
    ("rate", "before"),
    [(0, BEFORE), (1, BEFORE), (0.2, exactly(recall=0.6)), (0.2, exactly(false_positive_rate=0.1))]
    + [(0.2, BEFORE | {key: UNKNOWN}) for key in ("recall", "false_positive_rate")],
)
def test_a_cost_needs_both_outcomes_and_both_of_the_baselines_rates(rate, before):
    assert cost(replace(NOW, metrics=NOW.metrics | exactly(positive_rate=rate)), before, 5000) is None


def mixed(before, now, result=None, base=None):
    """Each level is its share and its flag rate."""
    earlier, later = ({"g": {name: MixLevel(*part) for name, part in side.items()}} for side in (before, now))
    return mix_changes(a_record(mix=later), result, earlier, base)


def shares(**levels):
    return {name: (share, None) for name, share in levels.items()}


@pytest.mark.parametrize(
    ("before", "now", "named"),
    [
        (shares(a=0.5, b=0.5), shares(a=0.46, b=0.54), []),
        (shares(a=0.5, b=0.5), shares(A=0.5, B=0.5), []),
        ({}, shares(a=1), []),
        (shares(a=0.5, b=0.5), shares(a=0.44, b=0.56), [("b", 0.5, 0.56)]),
        (shares(a=0.8, b=0.2), shares(a=0.6, b=0.4), [("b", 0.2, 0.4)]),
        (shares(a=0.5, b=0.2, c=0.3), shares(a=0.6, b=0.4), [("c", 0.3, 0)]),
        (shares(a=1), shares(a=0.7, new=0.3), [("new", 0, 0.3)]),
    ],
)
def test_a_mix_has_changed_once_a_twentieth_of_the_cases_have_moved(before, now, named):
    assert [astuple(change)[1:4] for change in mixed(before, now)] == named


@pytest.mark.parametrize(
    ("now", "explained"),
    [
        # The flag rate was 20%. It rises to 28% though it falls within the levels, and to 40% as each rises by 10.
        ({"a": (0.4, 0.1), "b": (0.6, 0.4)}, {"flag_rate": 1}),
        ({"a": (0.5, 0.2), "b": (0.5, 0.6)}, {"flag_rate": 1 - 0.1 / 0.2}),
        ({"a": (0.9, 0.3), "b": (0.1, 0.7)}, {"flag_rate": 0}),
        ({"a": (0.3, 0.2), "new": (0.7, 0.8)}, {"flag_rate": 1 - 0.1 / 0.42}),
        ({"a": (0.2, 0.2), "new": (0.8, 0.8)}, {}),
    ],
)
def test_the_mix_explains_the_part_of_a_change_that_is_not_within_levels(now, explained):
    (change,) = mixed({"a": (0.75, 0.1), "b": (0.25, 0.5)}, now)
    assert change.explains == pytest.approx(explained)


def segmented(overall, headline="auc", **levels):
    """Each result is its positive rate, its flag rate, and one figure that stands for the rest."""

    def result(positive_rate, flag_rate, figure):
        others = dict.fromkeys((headline, "recall", "precision"), figure)
        return result_of(positive_rate=positive_rate, flag_rate=flag_rate, **others)

    parts = {name: result(*figures) for name, figures in levels.items()}
    return replace(result(*overall), segments={"g": parts}, matrix=[[1]] if headline == "accuracy" else None)


@pytest.mark.parametrize(("headline", "within"), [("auc", 0.085), ("accuracy", 0.07)])
def test_each_level_counts_by_its_cases_in_the_figures_denominator(headline, within):
    base = segmented((0.1, 0.2, 0.8), headline, a=(0.08, 0.1, 0.74), b=(0.18, 0.1, 0.7), c=(0.1, 0.1, None))
    now = segmented((0.2, 0.2, 0.6), headline, A=(0.1, 0.4, 0.7), b=(0.3, 0.1, 0.6), c=(0.1, 0.1, 0.5), z=(1, 1, 1))
    (change,) = mixed(shares(a=0.7, b=0.1, c=0.2), shares(A=0.4, b=0.4, c=0.2), now, base)
    # The figure falls by 0.04 in a and by 0.1 in b, which have the positives 1 to 3 and the flags 4 to 1.
    falls = {headline: within, "recall": 0.085, "precision": 0.052}
    expected = {key: 1 - fall / 0.2 for key, fall in falls.items()} | {"positive_rate": 1 - 0.056 / 0.1}
    assert change.explains == pytest.approx(expected)


def test_a_level_that_is_new_or_now_unknown_is_left_out():
    base = segmented((0.1, 0.2, 0.8), a=(0.1, 0.2, 0.75), b=(0.1, 0.2, 0.7))
    now = segmented((0.1, 0.2, 0.6), a=(0.1, 0.2, 0.7), b=(0.1, 0.2, None), new=(0.1, 0.2, 0.5))
    (change,) = mixed(shares(a=0.8, b=0.2), shares(a=0.4, b=0.3, new=0.3), now, base)
    assert change.explains["recall"] == pytest.approx(1 - 0.05 / 0.2)


def test_nothing_is_explained_that_is_unknown_or_unchanged():
    base, now = (segmented((0.1, 0.2, figure), a=(0.1, 0.2, 0.7)) for figure in (0.7, None))
    for results in ((now, base), (base, now), (now, None), (None, base)):
        assert mixed(shares(a=1), shares(a=0.7, new=0.3), *results)[0].explains == {}


def implying(implied, truth=None, key="recall", positives=100):
    return a_record(a_result(positives=positives, metrics={key: truth or near(0.6)}), implied={key: implied})


RIGHT, WRONG = implying(0.6), implying(0.3)


@pytest.mark.parametrize(
    ("records", "periods", "has_tracked"),
    [
        ([RIGHT] * 3, 3, True),
        ([a_record(a_result()), a_record(implied={"recall": 0.6}), implying(0.6, positives=0), RIGHT, RIGHT], 2, False),
        ([WRONG] + [RIGHT] * 4, 5, True),
        ([WRONG] + [RIGHT] * 3, 4, False),
        ([RIGHT] * 9 + [WRONG], 10, False),
        ([WRONG] * 5 + [RIGHT] * 10, 12, True),
    ],
)
def test_an_implied_figure_must_have_been_right_lately_and_mostly(records, periods, has_tracked):
    verdicts = (["recall"], []) if has_tracked else ([], ["recall"])
    assert astuple(back_test(records, Material()))[:3] == (periods, *verdicts)
    assert astuple(back_test([], Material())) == (0, [], [], {})


def test_the_largest_error_of_an_implied_figure_is_kept_whichever_its_sign():
    for missed, error in ((0.3, 0.3), (0.85, 0.25)):
        records = [RIGHT, implying(missed), implying(0.62), RIGHT, RIGHT]
        assert back_test(records, Material()).largest_errors == {"recall": pytest.approx(error)}


@pytest.mark.parametrize(
    ("record", "is_right"),
    [
        (implying(0.64), True),
        (implying(0.54), False),
        (implying(0.52, near(0.6, 0.1)), True),
        (implying(0.74, key="positive_rate"), True),
        (implying(0.76, key="positive_rate"), False),
        (implying(0.6, Estimate(0.6)), False),
        (implying(None), False),
    ],
)
def test_it_is_right_within_a_material_change_or_the_margin_of_the_truth(record, is_right):
    assert bool(back_test([record] * 3, Material()).tracked) == is_right


JUDGED = result_of(auc=0.7, flag_rate=0.31, psi=0.32, flagged=33)
RECORD = a_record(
    replace(JUDGED, segments={"g": {"a": result_of(flag_rate=0.34)}}),
    scored=result_of(flag_rate=0.21, psi=0.22),
    features={"age": Shift(exact(0.4), 0, 0, Spread([], None, [], [], False))},
    missing={"feature:age": exact(0.05)},
)


def checked(criterion, is_judged=True, record=RECORD, settings=None, **baseline):
    config = a_config(criteria=[{"max": 5000} | criterion], features=["age", "debt"], **settings or {})
    return period_checks(config, record, a_baseline(**baseline), is_judged)


@pytest.mark.parametrize(
    ("criterion", "is_sampled", "value", "needs_outcomes"),
    [
        ({"metric": "auc", "dataset": "new"}, False, 0.7, True),
        ({"metric": "flag_rate"}, False, 0.21, False),
        ({"metric": "flag_rate", "model": "m"}, False, 0.21, False),
        ({"metric": "flagged"}, False, 210, False),
        ({"metric": "psi"}, True, 0.22, False),
        ({"metric": "impact_ratio", "segment": "g"}, False, None, False),
        ({"metric": "flag_rate"}, True, 0.31, True),
        ({"metric": "flag_rate", "segment": "g"}, False, 0.34, True),
        ({"metric": "flag_rate", "model": "n"}, False, None, True),
        ({"metric": "flag_rate", "drop_from": "old"}, False, None, True),
    ],
)
def test_a_criterion_waits_only_if_it_needs_outcomes(criterion, is_sampled, value, needs_outcomes):
    arguments = {"settings": {"volume": {"cases": 1000}}, "is_sampled": is_sampled}
    (check,) = checked(criterion, **arguments)
    assert (check.estimate.value, check.needs_outcomes, check.dataset) == (value, needs_outcomes, None)
    assert checked(criterion, is_judged=False, **arguments) == ([] if needs_outcomes else [check])


def test_another_dataset_counts_only_as_the_baseline_of_a_drop():
    assert checked({"metric": "auc", "dataset": "old"}) == []
    drop, results = {"metric": "auc", "drop_from": "old"}, a_dataset(result_of(auc=0.8))
    assert checked(drop, dataset="old", results=results)[0].estimate.value == pytest.approx(0.1)
    assert checked(drop, dataset="other", results=results)[0].status == "not_assessable"


@pytest.mark.parametrize("names", [("old name", "rival"), ("rival", "m")])
def test_a_model_is_found_under_its_earlier_name(names):
    models = {name: result_of(auc=0.5) if name == "rival" else JUDGED for name in names}
    assert checked({"metric": "auc"}, record=replace(RECORD, results=a_dataset(models=models)))[0].estimate.value == 0.7
    assert checked({"metric": "flag_rate"})[0].estimate.value == 0.21


@pytest.mark.parametrize(
    ("criterion", "expected"),
    [
        ({"metric": "psi", "feature": "each"}, [("age", 0.4, False), ("debt", None, False)]),
        ({"metric": "blank_share", "feature": "age"}, [("age", 0.05, False)]),
        ({"metric": "iv", "feature": "each"}, [(None, None, True)]),
        ({"metric": "blank_share", "feature": "age", "drop_from": "old"}, [("age", None, True)]),
    ],
)
def test_a_criterion_on_an_input_is_advisory_if_no_period_can_have_its_figure(criterion, expected):
    checks = checked(criterion, is_judged=False)
    assert [(check.subject, check.estimate.value, check.advisory) for check in checks] == expected
    assert not any(check.needs_outcomes for check in checks)
