"""What page one says of a rating model, which has no cutoff: ranking, predicted rate, grades and rivals."""

import math
from collections.abc import Iterator

from reportgen.analysis.evidence import percent_digits
from reportgen.conclusions import grades
from reportgen.conclusions.kinds import Catalogue, Figure
from reportgen.conclusions.standings import Standing, standings
from reportgen.core.rounding import rounded, two_figures
from reportgen.results.conclusions import Conclusion, Level
from reportgen.results.evaluation import Evaluation
from reportgen.results.result import Result
from reportgen.results.setup import Setup

CATALOGUE = Catalogue("rating", topic="calibration", section="calibration")

NO_POSITIVES = CATALOGUE.kind("rating_no_positives", "serious", topic="data", section="data", blocks_advice=True)
RATE = CATALOGUE.kind("rating_rate", "info", answers="effect")
AT_VOLUME = CATALOGUE.kind("rating_at_volume", "info", answers="effect")
RATE_UNPREDICTED = CATALOGUE.kind("rating_rate_unpredicted", "info", answers="effect")
GRADES_FAIL = CATALOGUE.kind("rating_grades_fail", "info", answers="effect")
GRADES_PASS = CATALOGUE.kind("rating_grades_pass", "info", answers="effect")
GINI = CATALOGUE.kind("rating_gini", "good", leads=True, topic="ranking", section="ranking")
BY_SAMPLE = CATALOGUE.kind("rating_by_sample", "info", topic="ranking", section="datasets")

NO_RIVAL = CATALOGUE.kind("rating_no_rival", "info", answers="gain", topic="ranking", section="ranking")
RIVAL_BETTER = CATALOGUE.kind(
    "rating_rival_better", "caution", answers="gain", topic="comparison", section="comparison"
)
_LEVELS: dict[Standing, Level] = {
    "not_trusted": "info",
    "untested": "unknown",
    "unclear": "unknown",
    "alike": "good",
    "worse": "good",
}
_FOR_STANDING = {
    standing: CATALOGUE.kind(
        f"rating_rivals_{standing}", level, answers="gain", topic="comparison", section="comparison"
    )
    for standing, level in _LEVELS.items()
}


def conclude(evaluation: Evaluation) -> Iterator[Conclusion]:
    model, result = evaluation.reviewed, evaluation.result
    if not result.rows:
        return
    if not result.positives:
        yield NO_POSITIVES(model, rows=result.rows)
    if result.verdict in ("useful", "perfect"):
        yield GINI(model, gini=result.metrics["gini"])
    by_sample = {name: dataset.models[model].metrics["gini"] for name, dataset in evaluation.datasets.items()}
    known: list[Figure] = [{"name": name, "gini": gini} for name, gini in by_sample.items() if gini.value is not None]
    if known:
        yield BY_SAMPLE(model, samples=known)
    yield from of_result(result, model, evaluation.setup)
    if result.verdict != "not_assessable":
        yield from _on_rivals(evaluation)


def of_result(result: Result, model: str, setup: Setup) -> Iterator[Conclusion]:
    """The predicted rate beside the observed one, and the grades whose light is not green."""
    observed, grade_column = result.at_stated_rate("positive_rate"), setup.columns.get("grade")
    digits = max(percent_digits(result.expected_rate or 0, observed.value or 0), 1)
    if at_volume := _at_volume(result, setup):
        rates: dict[str, Figure] = {"expected": result.expected_rate, "observed": observed, "digits": digits}
        rates |= {"is_assumed": bool(result.corrected), "is_within_chance": _is_within_chance(result)}
        yield AT_VOLUME(model, **rates, counts=at_volume)
    elif result.expected_rate is None:
        yield RATE_UNPREDICTED(model, observed=observed)
    else:
        yield RATE(model, expected=result.expected_rate, observed=observed, digits=digits, counts=_counts(result))
    lights = {name: grades.light(grade) for name, grade in result.grades.items()}
    red, amber = ([name for name in lights if lights[name] == colour] for colour in ("red", "amber"))
    if red or amber:
        red_share = sum(result.grades[name].cases for name in red) / result.rows
        yield GRADES_FAIL(model, grade_column, red=red, amber=amber, total=len(lights), red_share=red_share)
    elif lights:
        yield GRADES_PASS(model, grade_column, total=len(lights))


def _on_rivals(evaluation: Evaluation) -> Iterator[Conclusion]:
    model, results = evaluation.reviewed, evaluation.judged.models
    if len(results) == 1:
        yield NO_RIVAL(model)
    by_standing: dict[Standing, list[str]] = {}
    for name, standing in standings(evaluation).items():
        by_standing.setdefault("alike" if standing == "identical" else standing, []).append(name)
    if better := by_standing.pop("ranks_better", []):
        best, *also = sorted(better, key=lambda name: -(results[name].metrics["gini"].value or 0))
        ours, theirs = (results[name].metrics["gini"] for name in (model, best))
        yield RIVAL_BETTER(model, best, ours=ours, theirs=theirs, also=also)
    for standing, names in by_standing.items():
        yield _FOR_STANDING[standing](model, names=names)


def _is_within_chance(result: Result) -> bool:
    """Whether the predicted rate is in the observed one's range, and no other test finds the probabilities off."""
    observed, expected = result.metrics["positive_rate"], result.expected_rate
    if result.corrected or expected is None or observed.low is None or observed.high is None:
        return False
    is_off = result.calibration is not None and result.calibration.verdict in ("too_low", "too_high")
    has_red_grade = any(grades.light(grade) == "red" for grade in result.grades.values())
    return observed.low <= expected <= observed.high and not is_off and not has_red_grade


def _counts(result: Result) -> dict[str, int] | None:
    """The rates as numbers of cases, unless weights or a stated rate keep them from being plain shares of the data."""
    observed, predicted = result.at_stated_rate("positive_rate").value, (result.expected_rate or 0) * result.rows
    if not result.positives or predicted < 1 or not math.isclose((observed or 0) * result.rows, result.positives):
        return None
    return {"rows": result.rows, "predicted": round(predicted), "positives": result.positives}


def _at_volume(result: Result, setup: Setup) -> dict[str, int | None] | None:
    """The positive cases to expect at the user's volume, and how many the model predicts, rounded alike."""
    if not setup.volume or not result.positives:
        return None
    cases = setup.volume.cases
    positives = result.at_stated_rate("positive_rate").times(cases)
    if not positives.value or positives.value < 1:
        return None
    digits = two_figures(positives.value)
    predicted = None
    if result.expected_rate is not None:
        exact = result.expected_rate * cases
        predicted = int(rounded(exact, max(digits, two_figures(exact))))
    return {"cases": cases, "positives": int(rounded(positives.value, digits)), "predicted": predicted}
