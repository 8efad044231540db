"""What every template is given: plain data, and a few functions that only look things up."""

from typing import Any

from reportgen.analysis.levels import POOLED
from reportgen.analysis.segments import shown_levels
from reportgen.charts.ranking import MOSTLY_POSITIVE
from reportgen.conclusions import features
from reportgen.conclusions.criteria import severity
from reportgen.conclusions.findings import is_overdue
from reportgen.conclusions.front_page import FrontPage, front_page
from reportgen.conclusions.ranked import THRESHOLDS
from reportgen.document.monitoring import monitored
from reportgen.document.sections import NUMBER_MARKERS
from reportgen.document.wording import view_of
from reportgen.formats import Formats
from reportgen.metrics.registry import FIGURES
from reportgen.results.conclusions import Conclusion
from reportgen.results.evaluation import Evaluation
from reportgen.results.serialization import plain
from reportgen.value_names import ValueNames

MOST_ROWS = 50
MOST_CHECKS = 200


def variables(evaluation: Evaluation, values: dict[str, Any], formats: Formats) -> dict[str, Any]:
    """`values` is the evaluation as plain data."""
    setup, data = evaluation.setup, values["datasets"][evaluation.main]
    result, front = evaluation.judged.models.get(evaluation.reviewed), front_page(evaluation)
    criteria = evaluation.monitoring.criteria if evaluation.monitoring else evaluation.checks
    return {
        "e": values,
        "data": data,
        "r": data["models"].get(evaluation.reviewed),
        "m": values["monitoring"],
        "monitored": monitored(evaluation, front),
        "w": setup.words,
        "volume": values["setup"]["volume"],
        "ranker": evaluation.ranker,
        "metrics": {key: metric.plain() for key, metric in FIGURES.items()},
        "thresholds": {name: threshold.value for name, threshold in THRESHOLDS.items()},
        "front": {name: _viewed(part) for name, part in vars(front).items()},
        "front_chart": _front_chart(evaluation, front),
        "ranked_checks": plain(sorted(criteria, key=severity)),
        "overdue": [plain(finding) for finding in evaluation.authored.findings if is_overdue(finding, evaluation.date)],
        "column_label": lambda column: setup.column_label(column),
        "column_labels": lambda columns: [setup.column_label(column) for column in columns],
        "values_of": lambda condition: ValueNames(formats, setup).values(condition),
        "in_sentence": lambda condition: ValueNames(formats, setup).in_sentence(condition),
        "inputs": _inputs(evaluation),
        "level_label": lambda column, level: setup.level_label(column, level),
        "level_labels": lambda column, levels: [setup.level_label(column, level) for level in levels],
        "shown_levels": lambda column, most: (
            result and shown_levels(result.segments[column], result.callouts[column], most)
        ),
        "most_rows": MOST_ROWS,
        "most_checks": MOST_CHECKS,
        "pooled": POOLED,
        "number_of": NUMBER_MARKERS,
    }


def _inputs(evaluation: Evaluation) -> dict[str, Any] | None:
    judged = evaluation.judged.features
    if not judged:
        return None
    return {
        "model": features.model_behind(evaluation),
        "by_strength": features.by_strength(judged),
        "relations": features.relations(judged),
        "uninformative": features.uninformative(judged),
        "in_detail": features.in_detail(evaluation),
    }


def _viewed(part: Any) -> Any:
    if isinstance(part, list):
        return [view_of(conclusion) for conclusion in part]
    return view_of(part) if isinstance(part, Conclusion) else part


def _front_chart(evaluation: Evaluation, front: FrontPage) -> str | None:
    """The one chart of page one and the message: the workload, unless the news is about the other models."""
    result = evaluation.judged.models.get(evaluation.reviewed)
    if result is None or evaluation.monitoring:
        return None
    if result.matrix:
        return "heat_map"
    if not evaluation.setup.has_cutoff:
        return "grades" if result.grades else "calibration" if result.calibration else "gain" if result.curve else None
    is_about_rivals = any(conclusion.topic == "comparison" for conclusion in (*front.headlines, *front.actions))
    if result.volume and result.volume.flagged.value and not is_about_rivals:
        return "workload"
    all_have_curves = all(rival.curve for rival in evaluation.judged.models.values())
    if result.curve and (all_have_curves or not is_about_rivals):
        return "gain" if (result.at_stated_rate("positive_rate").value or 0) < MOSTLY_POSITIVE else "roc"
    return "roc_points" if result.stance else None
