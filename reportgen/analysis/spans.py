"""The model under review on the first and the last of a dataset's dates, whose pooled figures can hide a decline."""

from dataclasses import replace

import numpy as np

from reportgen.analysis import classes, scoring
from reportgen.analysis.levels import only, with_own_clusters
from reportgen.analysis.sample import Cutoffs, Sample, tally_of
from reportgen.config import Config
from reportgen.core.cases import UNDATED, Cases, Floats
from reportgen.metrics.dependence import FEWEST_DATES, Groups, design_of
from reportgen.results.datasets import Span
from reportgen.results.result import Result

END_SHARE = 1 / 3
"""The share of the cases at each end. Thirds are the most sensitive to a steady decline."""
LATEST_SHARE = 0.1
"""The share in a further, shorter span, for a failure that is too recent to show in the last third."""

_KEYS = ("auc", "balanced_accuracy", "positive_rate", "recall", "flag_rate")


def spans_of(sample: Sample, cutoffs: Cutoffs) -> list[Span]:
    """The first span and then the later ones, or none if the dates cannot be split."""
    config, model, names = sample.config, sample.config.reviewed, sample.source.dates
    if not names or config.kind(model) == "confusion":
        return []
    cutoff = cutoffs[model]
    cases = sample.known(sample.all_rows([model], cuts={model: [cutoff]}))
    days = design_of(cases).days or Groups.of(cases.day, cases.day_shares)
    assert days
    run = cases.day_shares.run if cases.day_shares else 1
    rows = only(cases, [model])
    return [
        Span(
            first_date=names[(first - 1) * run],
            last_date=names[min(last * run, len(names)) - 1],
            result=_result(config, model, with_own_clusters(rows.dated(first, last)), cutoff),
        )
        for first, last in _ends(days.mass(cases.count), config.settings.smallest_level)
    ]


def _ends(day_cases: Floats, smallest: int) -> list[tuple[int, int]]:
    """Each span's first and last date, from the cases at each. No small group can be found by subtracting spans."""
    codes = np.flatnonzero(day_cases[UNDATED + 1 :]) + UNDATED + 1
    if len(codes) < 2:
        return []
    sizes = day_cases[codes]

    def dates_holding(share: float, in_order: Floats) -> int:
        return int(np.abs(np.cumsum(in_order) - share * sizes.sum()).argmin()) + 1

    fewest = FEWEST_DATES if len(codes) >= 2 * FEWEST_DATES else 1
    early = min(max(dates_holding(END_SHARE, sizes), fewest), len(codes) - fewest)
    late = min(max(dates_holding(END_SHARE, sizes[::-1]), fewest), len(codes) - early)
    latest = min(dates_holding(LATEST_SHARE, sizes[::-1]), late)
    in_early, in_late, in_latest = sizes[:early].sum(), sizes[-late:].sum(), sizes[-latest:].sum()
    if any(0 < round(size) < smallest for size in (in_early, in_late, day_cases.sum() - in_early - in_late)):
        return []
    ends = [(0, early - 1), (-late, -1)]
    if min(in_latest, in_late - in_latest) >= smallest:
        ends.append((-latest, -1))
    return [(int(codes[first]), int(codes[last])) for first, last in ends]


def _result(config: Config, model: str, cases: Cases, cutoff: float | None) -> Result:
    if config.classes:
        return classes.result(config, model, cases, detail=False)
    tally = tally_of(config, model, replace(cases, amount=None, amount_squared=None))
    return scoring.figures(config, model, tally, scoring.real_tally(config, tally), cutoff, _KEYS, with_gains=False)
