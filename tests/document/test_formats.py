import pytest

from reportgen.config.wording import Words
from reportgen.formats import Formats
from reportgen.value_names import ValueNames
from tests.support import evaluate, scored


def test_numbers_follow_the_locale_and_never_round_to_certainty():
    german, british = Formats("de_DE", "EUR"), Formats("en_GB", "JPY")
    assert [german.money(-12345.6), german.number(0.7436, 3)] == ["−12.300\xa0€", "0,744"]
    assert german.date("2026-03-01") == "1. März 2026"
    assert [british.money(1234), british.share(0.9996), british.share(0.125)] == ["JP¥1,230", "99.96%", "13%"]


def test_small_rates_keep_two_figures():
    shares = [0.00002, 0.0005, 0.00058, 1 / 1500, 0.0123]
    assert [Formats("en_GB").share(share) for share in shares] == ["0.002%", "0.05%", "0.058%", "0.067%", "1.2%"]


@pytest.mark.parametrize(("locale", "digit_groups"), [("de_CH", [1, 3, 3]), ("en_IN", [2, 2, 3])])
def test_long_numbers_are_grouped_throughout(locale, digit_groups):
    text = Formats(locale).number(1_100_000)
    assert [len(group) for group in text.replace("’", ",").replace("'", ",").split(",")] == digit_groups


@pytest.mark.parametrize(
    ("one", "several"),
    [
        ("missed diagnosis", "missed diagnoses"),
        ("line of credit", "lines of credit"),
        ("person", "people"),
        ("SME", "SMEs"),
    ],
)
def test_plurals(one, several):
    assert Words(case=one).forms()["cases"] == several


@pytest.mark.parametrize(
    "forms",
    [
        "call, calls, called, calling",
        "refer, refers, referred, referring",
        "decline, declines, declined, declining",
        "verify, verifies, verified, verifying",
        "write to, writes to, written to, writing to",
        "audit, audits, audited, auditing",
    ],
)
def test_verbs(forms):
    made = Words(action=forms.split(",")[0]).forms()
    assert ", ".join(made[key] for key in ("act", "acts", "acted", "acting")) == forms


@pytest.mark.parametrize(
    ("label", "low", "high", "phrase"),
    [
        ("debt ratio (%)", 30, None, "debt ratio over 30%"),
        ("debt ratio (%)", 20, 30, "debt ratio over 20% up to 30%"),
        ("score (old)", 30, None, "score (old) over 30"),
        ({"name": "arrears", 0: "no arrears"}, 0, 0, "no arrears"),
        ({"name": "arrears", 0: "none"}, 0, 0, "arrears none"),
        ({"name": "arrears", 0: "no arrears"}, 1, 1, "arrears 1"),
    ],
)
def test_an_inputs_values_read_as_a_phrase(label, low, high, phrase):
    setup = evaluate(scored().assign(x=1), features=["x"], labels={"x": label}).evaluation.setup
    condition = {
        "column": "x",
        "is_range": True,
        "low": low,
        "high": high,
        "low_included": False,
        "high_included": True,
    }
    assert ValueNames(Formats("en_GB"), setup).labelled(condition) == phrase
