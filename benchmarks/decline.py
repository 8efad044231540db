"""How often a report on one dated file says that the model got worse over time, when it did and when it did not.

    python benchmarks/decline.py [RUNS]

The "flights" kinds put the sample's real days in a random order, so that no decline is left in them.
It exits with 1 if over 5% of the samples of a steady kind get a caution.
"""

import sys
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from intervals import InMemory
from scipy.stats import norm

from reportgen.analysis import scoring
from reportgen.analysis.sample import Sample
from reportgen.analysis.spans import spans_of
from reportgen.conclusions import decline
from reportgen.config import load_config
from reportgen.core.cases import Cases
from reportgen.data import open_dataset

RATE, CUTOFF, FLIGHTS_CUTOFF = 0.15, 1.2, 0.25
DATES = tuple((date(2025, 1, 1) + timedelta(day)).isoformat() for day in range(365))
FLIGHTS = Path(__file__).parent.parent / "sample_data" / "flights_later.csv"


@dataclass(frozen=True)
class Kind:
    size: int = 6000
    dates: int = 180
    days_apart: int = 1
    day_effect: float = 0.25
    """The standard deviation of what a date adds to the scores of each class, whose own is 1."""
    memory: float = 0
    """The correlation of one date's effect with the next one's."""
    last_auc: float = 0.85
    steady_until: float = 0
    """With 0 the AUC falls evenly from 0.85. Otherwise it falls at once, after this share of the dates."""


STEADY = {
    "180 days, no day effects": Kind(day_effect=0),
    "180 days, 600 cases": Kind(600),
    "180 days": Kind(),
    "180 days, 60,000 cases": Kind(60_000),
    "30 days": Kind(dates=30),
    "12 days": Kind(dates=12),
    "12 months": Kind(dates=12, days_apart=30, day_effect=0.1),
    "4 months": Kind(dates=4, days_apart=30, day_effect=0.1),
}
OTHERS = {
    "180 days in runs (correlation 0.5)": Kind(memory=0.5),
    "0.85 to 0.60, evenly": Kind(last_auc=0.6),
    "0.85 to 0.60, evenly, 1,500 cases": Kind(1500, last_auc=0.6),
    "0.85 to 0.60, evenly, 12 weeks": Kind(dates=12, days_apart=7, day_effect=0.1, last_auc=0.6),
    "0.85 to 0.60, evenly, 4 months": Kind(dates=4, days_apart=30, day_effect=0.1, last_auc=0.6),
    "0.85 to 0.75, evenly": Kind(last_auc=0.75),
    "0.85, then 0.60 in the last twelfth": Kind(last_auc=0.6, steady_until=11 / 12),
}


def draw(rng, kind):
    day, outcome = rng.integers(0, kind.dates, kind.size), (rng.random(kind.size) < RATE).astype(np.int8)
    effects = rng.normal(size=(kind.dates, 2))
    for today in range(1, kind.dates):
        effects[today] = kind.memory * effects[today - 1] + np.sqrt(1 - kind.memory**2) * effects[today]
    elapsed = np.linspace(0, 1, kind.dates)
    fallen = elapsed > kind.steady_until if kind.steady_until else elapsed
    gap = np.sqrt(2 + 2 * kind.day_effect**2) * norm.ppf(0.85 + (kind.last_auc - 0.85) * fallen)
    score = rng.normal(size=kind.size) + gap[day] * outcome + kind.day_effect * effects[day, outcome]
    return Cases(outcome, {"m": score}, day=day + 1)


def shuffled(rng, flights, days, together=1):
    """So many of the days, in a random order that keeps runs of `together` days."""
    count = int(flights.day.max())
    place = rng.permutation(count // together + 1)[np.arange(count) // together]
    new_day = np.argsort(np.argsort(place, kind="stable"))[flights.day - 1] + 1
    return replace(flights, day=new_day).dated(1, days)


def is_warned(config, cases, days_apart):
    cutoff, source = config.models["m"].cutoff.at, InMemory(cases, dates=DATES[::days_apart])
    sample = Sample(config, source)
    whole = scoring.figures(config, "m", sample.tally("m"), sample.tally("m"), cutoff, scoring.FEWEST_KEYS)
    return any(decline.of_spans(spans_of(sample, {"m": cutoff}), whole, "m", 0))


def config_for(score, cutoff):
    model = {"score": score, "scale": "score", "cutoff": cutoff}
    settings = {"outcome": "late", "models": {"m": model}, "columns": {"date": "date"}}
    return load_config({"datasets": {"test": {"path": str(FLIGHTS)}}, **settings})


def main(runs=1000):
    rng, made_up, real = np.random.default_rng(0), config_for("score", CUTOFF), config_for("logistic", FLIGHTS_CUTOFF)
    with open_dataset(real, "test") as source:
        flights = source.cases(["m"])

    def report(name, config, samples, days_apart=1):
        share = np.mean([is_warned(config, cases, days_apart) for cases in samples])
        print(f"| {name} | {share:.1%} |", flush=True)
        return share

    alarms = [
        report(name, made_up, (draw(rng, kind) for _ in range(runs)), kind.days_apart) for name, kind in STEADY.items()
    ]
    for days in (184, 30, 12, 6):
        alarms.append(report(f"flights, {days} days", real, (shuffled(rng, flights, days) for _ in range(runs))))
    report("flights, 184 days, whole weeks kept", real, (shuffled(rng, flights, 184, 7) for _ in range(runs)))
    for name, kind in OTHERS.items():
        report(name, made_up, (draw(rng, kind) for _ in range(runs)), kind.days_apart)
    return int(max(alarms) > 0.05)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
