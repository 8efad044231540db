"""Runs the whole evaluation of a config."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import pairwise
from typing import Any

from reportgen.analysis import dataset, drift, folds, mistakes
from reportgen.analysis.cutoffs import choose, cutoffs_of
from reportgen.analysis.sample import Sample
from reportgen.analysis.spans import spans_of
from reportgen.conclusions import checks as criteria
from reportgen.conclusions import criteria_rules
from reportgen.conclusions.ranked import concluded
from reportgen.config import Config
from reportgen.core.errors import InputError
from reportgen.core.estimate import undefined
from reportgen.core.progress import Progress, quietly
from reportgen.data import open_dataset
from reportgen.data.overlap import shared_cases
from reportgen.evaluation import authored
from reportgen.evaluation.proposals import with_proposals
from reportgen.evaluation.record import record_of, report_date
from reportgen.evaluation.setup import models_of, setup_of
from reportgen.results.cutoffs import Choice
from reportgen.results.datasets import DatasetResult
from reportgen.results.evaluation import Evaluation
from reportgen.results.folds import CrossValidation
from reportgen.results.serialization import with_id


@contextmanager
def opened(
    config: Config, progress: Progress, options: dict[str, dict[str, Any]] | None = None
) -> Iterator[tuple[dict[str, Sample], dict[str, Any]]]:
    """Checks every input at once. Gives the datasets, and the Evaluation's fields that need no data.

    `options` names the datasets to open, each with its options for `open_dataset`. By default, all are opened.
    """
    problems, samples = criteria_rules.problems(config), {}
    try:
        texts, look = authored.read(config)
    except InputError as error:
        problems += error.problems
    with ExitStack() as stack:
        for name, open_options in ({name: {} for name in config.datasets} if options is None else options).items():
            progress(f"Reading {name}")
            try:
                source = stack.enter_context(open_dataset(config, name, progress=progress, **open_options))
                samples[name] = Sample(config, source)
            except InputError as error:
                problems += error.problems
        if problems:
            raise InputError(*problems)
        names = {"title": config.title, "note": config.note, "main": config.judged, "reviewed": config.reviewed}
        parts = {"setup": setup_of(config), "authored": texts, "look": look, "record": record_of(config)}
        yield samples, {**names, **parts, "date": report_date(config)}


def evaluate(config: Config, progress: Progress = quietly) -> Evaluation:
    with opened(config, progress) as (samples, common):
        progress("Computing")
        with_cutoff = [name for name, model in config.models.items() if model.score and config.has_cutoff]
        choices = {name: _choice(config, name, samples) for name in with_cutoff}
        cutoffs = cutoffs_of(config, choices)
        datasets = {name: dataset.of_sample(sample, cutoffs) for name, sample in samples.items()}
        reference = next((name for name in datasets if name != config.judged), None)
        datasets = {name: _with_psi(config, dataset, name, reference, samples) for name, dataset in datasets.items()}
        if samples:
            overlap = shared_cases(config.datasets, config.judged, {name: samples[name].source for name in samples})
            datasets[config.judged] = replace(
                datasets[config.judged],
                overlap=overlap,
                suspicions=mistakes.suspicions(samples[config.judged], datasets[config.judged].models),
                cross_validation=_cross_validation(config),
                spans=spans_of(samples[config.judged], cutoffs),
            )
        if config.features:
            from reportgen.analysis.features.assessment import with_features

            progress("Examining the inputs")
            datasets = with_features(config, samples, cutoffs, datasets)
        if samples and config.has_cutoff:
            datasets[config.judged] = with_proposals(config, samples, cutoffs, datasets[config.judged])
    datasets[config.judged] = dataset.with_typed_counts(config, datasets.get(config.judged))
    steps = [
        drift.step(config, model, (earlier, later), datasets[earlier].models[model], datasets[later].models[model])
        for model in dataset.models_with_rows(config)
        for earlier, later in pairwise(datasets)
    ]
    checks, claims = criteria.checks(config, datasets), criteria.claims(config, datasets)
    evaluation = Evaluation(
        **common,
        status=None,
        needs_attention=False,
        checks=checks,
        models=models_of(config, choices),
        datasets=datasets,
        steps=steps,
        psi_reference=reference,
        claims=claims,
    )
    return with_id(concluded(evaluation))


def _cross_validation(config: Config) -> CrossValidation | None:
    if not (config.columns.fold or config.columns.repeat):
        return None
    with open_dataset(folds.by_fold(config), config.judged) as source:
        return folds.cross_validation(config, source)


def _choice(config: Config, model: str, samples: dict[str, Sample]) -> Choice:
    asked = config.models[model].cutoff
    if asked.at is not None:
        return Choice(asked.at, "fixed")
    name = asked.chosen_on or config.judged
    return choose(asked, samples[name].tally(model), config.volume, name)


def _with_psi(
    config: Config, dataset: DatasetResult, name: str, reference: str | None, samples: dict[str, Sample]
) -> DatasetResult:
    """Scores are compared whether or not their outcomes are known."""
    results = {}
    for model, result in dataset.models.items():
        if config.kind(model) != "score":
            moved = undefined("it needs one score for each case")
        elif reference in (None, name):
            moved = undefined("there is no other dataset to compare the scores with")
        else:
            samples_of = samples[reference or name], samples[name]
            moved = drift.score_psi(*(sample.tally_in(sample.all_rows([model]), model) for sample in samples_of))
        results[model] = replace(result, metrics=result.metrics | {"psi": moved})
    return replace(dataset, models=results)
