"""How often 95% intervals cover the truth, and how often a test finds what is not there.

    python benchmarks/intervals.py [RUNS] [KIND ...]

The made-up scores are normal within each class, so the truth is known. The "flights" kinds draw whole days of the
sample flights at random, and their truth is that of all the days.
It exits with 1 if a coverage on made-up data is outside 93% to 97%, or if a test there errs more than 6% of the time.
"""

import sys
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy.special import expit, logit
from scipy.stats import norm

from reportgen.analysis import dataset, scoring
from reportgen.analysis.drift import change_p
from reportgen.analysis.sample import Sample
from reportgen.config import load_config
from reportgen.core.cases import Account, Cases
from reportgen.core.estimate import Estimate, difference, significant
from reportgen.core.tally import Tally
from reportgen.data import open_dataset
from reportgen.metrics import contrasts, decisions, fit
from reportgen.metrics.confusion import ALL, FLAGGED, Confusion

RATE, STATED_RATE, GAP, CUTOFF, VOLUME = 0.1, 0.03, 1.2, 1.0, 10_000
VALUE = {"true_positive": 50, "false_positive": -4}
CALIBRATION = ["brier", "brier_skill", "log_loss", "observed_to_expected", "calibration_slope", "calibration_intercept"]
METRICS = ["auc", "ks", "average_precision", "recall", "false_positive_rate", "precision", "flag_rate", "accuracy"]
METRICS += ["f1", "mcc", *CALIBRATION]
VOLUMES = ["flagged", "tp", "fp", "fn", "value"]


@dataclass(frozen=True)
class Kind:
    """A way of sampling. The shares are those of the variance of the scores, and of what decides the outcome."""

    size: int = 1000
    weighted: bool = False
    stated_rate: float | None = None
    cluster_share: float = 0
    dates: int = 0
    date_share: float = 0


KINDS = {
    "plain": Kind(),
    "weighted": Kind(2000, weighted=True),
    "clustered": Kind(cluster_share=0.5),
    "stated rate": Kind(stated_rate=STATED_RATE),
    "30 days, no effect": Kind(dates=30),
    "30 days": Kind(3000, dates=30, date_share=0.08),
    "180 days": Kind(3000, dates=180, date_share=0.2),
    "days, weights, clusters": Kind(4000, weighted=True, cluster_share=0.4, dates=60, date_share=0.08),
}
FLIGHTS = {"flights, 30 days": 30, "flights, 184 days": 184}
FEW_DATES = {
    "5 days, no effect": Kind(dates=5),
    "5 days": Kind(3000, dates=5, date_share=0.08),
    "12 days": Kind(3000, dates=12, date_share=0.08),
}
"""Run only when named. They show the method's limits, and do not set the exit status."""


@dataclass
class InMemory:
    rows: Cases
    account: Account = field(default_factory=lambda: Account(0, 0))
    group_columns: tuple = ()
    dates: tuple = ()

    def cases(self, *_):
        return self.rows

    def auc_error(self, _):
        return 0


def probability(score, rate):
    """The true chance that a case with this score is positive."""
    return expit(logit(rate) + GAP * score - GAP**2 / 2)


def draw(rng, kind):
    """Two equally good, correlated models. A date moves the outcome, and each model's scores in each class."""
    size, rate = kind.size, kind.stated_rate or RATE
    cluster, day = np.arange(size) // 4, rng.integers(0, max(kind.dates, 1), size)

    def noise(outcome=0):
        by_case, by_cluster = rng.normal(size=size), rng.normal(size=size)[cluster]
        for_both, for_class = rng.normal(size=day.max() + 1)[day], rng.normal(size=(2, day.max() + 1))[outcome, day]
        shares = np.sqrt([1 - kind.cluster_share - kind.date_share, kind.cluster_share, *[kind.date_share / 2] * 2])
        return shares @ [by_case, by_cluster, for_both, for_class]

    outcome = (noise() > norm.isf(RATE)).astype(np.int8)
    shared = noise(outcome)
    scores = {name: probability(GAP * outcome + 0.8 * shared + 0.6 * noise(outcome), rate) for name in "ab"}
    scores |= {f"{name} says": (scores[name] >= probability(CUTOFF, rate)) * 1.0 for name in "ab"}
    cases = Cases(outcome, scores, cluster=cluster if kind.cluster_share else None, day=day + 1 if kind.dates else None)
    if not kind.weighted:
        return cases
    # Cases with a high shared score are three times as likely to be sampled, and weigh a third as much.
    chance = np.where(shared > 0.5, 0.9, 0.3)
    return replace(cases, weight=1 / chance, weight_squared=chance**-2).take(rng.random(size) < chance)


def truth(rate):
    """By formula, or by adding up over a fine grid of scores."""
    recall, false_alarms = norm.sf(CUTOFF - GAP), norm.sf(CUTOFF)
    tp, fp = rate * recall, (1 - rate) * false_alarms
    fn, tn = rate - tp, 1 - rate - fp
    grid, step = np.linspace(7, -7, 140_001, retstep=True)
    positives, negatives = rate * norm.pdf(grid - GAP) * -step, (1 - rate) * norm.pdf(grid) * -step
    caught, chance = rate * norm.sf(grid - GAP), probability(grid, rate)
    flagged = caught + (1 - rate) * norm.sf(grid)
    brier = positives @ (1 - chance) ** 2 + negatives @ chance**2
    volumes = [tp + fp, tp, fp, fn, tp * VALUE["true_positive"] + fp * VALUE["false_positive"]]
    return {
        "auc": norm.cdf(GAP / np.sqrt(2)),
        "ks": 2 * norm.cdf(GAP / 2) - 1,
        "average_precision": positives @ (caught / flagged) / rate,
        "recall": recall,
        "false_positive_rate": false_alarms,
        "precision": tp / (tp + fp),
        "flag_rate": tp + fp,
        "accuracy": tp + tn,
        "f1": 2 * tp / (2 * tp + fp + fn),
        "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
        "brier": brier,
        "brier_skill": 1 - brier / (rate * (1 - rate)),
        "log_loss": -(positives @ np.log(chance) + negatives @ np.log1p(-chance)),
        "observed_to_expected": 1,
        "calibration_slope": 1,
        "calibration_intercept": 0,
        **{f"gain at {depth:.0%}": np.interp(depth, flagged, caught) / rate for depth in (0.1, 0.5)},
        **{f"volume {key}": VOLUME * share for key, share in zip(VOLUMES, volumes, strict=True)},
        "auc difference": 0,
        "extra caught by a swap": 0,
        "gap in flag rate between halves": 0,
    }


def config_for(models, stated_rate=None):
    volume = {"cases": VOLUME, "value": VALUE, "positive_rate": stated_rate}
    # The brief evaluation compares the models and fits the calibration only if criteria ask for it.
    criteria = [{"metric": "auc", "beats": list(models)[1]}]
    if "score" in list(models.values())[1]:
        criteria += [{"metric": key, "max": 1} for key in CALIBRATION]
    return load_config(
        {"datasets": {"d": "unused"}, "outcome": "y", "models": models, "volume": volume, "criteria": criteria}
    )


def evaluated(config, cases, cutoff):
    cutoffs = {name: cutoff if model.score else 1 for name, model in config.models.items()}
    return dataset.of_sample(Sample(config, InMemory(cases)), cutoffs, brief=True)


def estimates(figures):
    result, comparison = next(iter(figures.models.values())), figures.comparisons[0]
    gains = (result.gains[0], result.gains[4])
    return {
        **{key: result.at_stated_rate(key) for key in METRICS},
        **{f"gain at {row.depth:.0%}": Estimate(row.gain, row.gain_low, row.gain_high) for row in gains},
        **{f"volume {key}": getattr(result.volume, key) for key in VOLUMES},
        "auc difference": comparison.auc_difference,
        "extra caught by a swap": comparison.swap.extra_caught,
    }


def gap_between_halves(rng, cases, model, cutoff):
    """Two levels that share their dates and differ in nothing. A cluster lies in one of them."""
    coins = rng.random(len(cases) if cases.cluster is None else cases.cluster.max() + 1) < 0.5
    first = coins if cases.cluster is None else coins[cases.cluster]
    tallies = [Tally.of_cases(half, half.scores[model]) for half in (cases.take(first), cases.take(~first))]
    confusions = [Confusion.at(tally, tally.steps_to(cutoff)) for tally in tallies]
    errors = [contrasts.share_error(confusion, FLAGGED, ALL) for confusion in confusions]
    return difference(*map(decisions.flag_rate, confusions), contrasts.correlation(*errors))


def simulate(kind, runs):
    rng, hits, errs = np.random.default_rng(2027), defaultdict(list), defaultdict(list)
    rate = kind.stated_rate or RATE
    true, cutoff = truth(rate), float(probability(CUTOFF, rate))
    a, b = ({"score": name, "cutoff": cutoff} for name in "ab")
    pairs = {
        "two scores": {"a": a, "b": b},
        "score and decisions": {"a": a, "b says": {"prediction": "b"}},
        "two decisions": {"a says": {"prediction": "a"}, "b says": {"prediction": "b"}},
    }
    configs = {name: config_for(models, kind.stated_rate) for name, models in pairs.items()}
    previous = None
    for _ in range(runs):
        cases = draw(rng, kind)
        figures = {name: evaluated(config, cases, cutoff) for name, config in configs.items()}
        intervals = estimates(figures["two scores"])
        intervals["gap in flag rate between halves"] = gap_between_halves(rng, cases, "a", cutoff)
        for key, estimate in intervals.items():
            hits[key].append(estimate.low <= true[key] <= estimate.high)
        for name, pair in figures.items():
            errs[f"a winner of {name}"].append(pair.comparisons[0].verdict in ("better", "worse", "depends"))
        result = figures["two scores"].models["a"]
        tally = scoring.real_tally(configs["two scores"], Tally.of_cases(cases, cases.scores["a"]))
        p_values = {
            "a change in AUC": previous and change_p(previous, result),
            "Spiegelhalter": fit.spiegelhalter(tally).p_value,
            "Hosmer-Lemeshow": fit.hosmer_lemeshow(tally, fit.bands(tally)).p_value if tally.is_plain else None,
        }
        for name, p in p_values.items():
            errs[name] += [] if p is None else [significant(p)]
        previous = result
    return shares(hits), shares(errs)


def resample_flights(days, runs):
    flights = load_config(Path(__file__).parent.parent / "configs" / "flights.yaml")
    with open_dataset(flights, flights.judged) as source:
        everyone = replace(source.cases(list(flights.models)), groups={})
    config = config_for({name: {"score": name, "cutoff": 0.25} for name in flights.models})
    true = {key: estimate.value for key, estimate in estimates(evaluated(config, everyone, 0.25)).items()}
    true["gap in flag rate between halves"] = 0
    rows_by_day = [np.flatnonzero(everyone.day == day) for day in np.unique(everyone.day)]
    rng, hits = np.random.default_rng(2027), defaultdict(list)
    for _ in range(runs):
        drawn = [rows_by_day[day] for day in rng.integers(0, len(rows_by_day), days)]
        day = np.repeat(np.arange(1, days + 1), [len(rows) for rows in drawn])
        cases = replace(everyone.take(np.concatenate(drawn)), day=day)
        intervals = estimates(evaluated(config, cases, 0.25))
        intervals["gap in flag rate between halves"] = gap_between_halves(rng, cases, flights.reviewed, 0.25)
        for key, estimate in intervals.items():
            hits[key].append(estimate.low <= true[key] <= estimate.high)
    return shares(hits), {}


def shares(trials):
    return {key: np.mean(outcomes) for key, outcomes in trials.items() if outcomes}


def print_table(heading, columns):
    columns = {name: column for name, column in columns.items() if column}
    print(f"| {heading} | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 1)}")
    for key in dict.fromkeys(key for column in columns.values() for key in column):
        cells = [f"{column[key]:.1%}" if key in column else "" for column in columns.values()]
        print(f"| {key} | {' | '.join(cells)} |")
    print()


def main():
    runs = int(sys.argv[1]) if sys.argv[1:] else 4000
    coverage, errors = {}, {}
    for name in sys.argv[2:] or [*KINDS, *FLIGHTS]:
        if name in FLIGHTS:
            coverage[name], errors[name] = resample_flights(FLIGHTS[name], runs)
        else:
            coverage[name], errors[name] = simulate((KINDS | FEW_DATES)[name], runs)
    print_table("Covers the truth", coverage)
    print_table("Wrongly finds", errors)
    judged = [name for name in coverage if name in KINDS]
    covered = all(0.93 <= share <= 0.97 for name in judged for share in coverage[name].values())
    return 0 if covered and all(share <= 0.06 for name in judged for share in errors[name].values()) else 1


if __name__ == "__main__":
    sys.exit(main())
