"""Whether the config has misread the data: a column in the wrong role, or rows that do not belong in one test."""

from collections.abc import Iterator

from reportgen.conclusions.kinds import Catalogue
from reportgen.results.conclusions import Conclusion
from reportgen.results.evaluation import Evaluation
from reportgen.results.mistakes import Suspicion

CATALOGUE = Catalogue("mistakes", topic="data", section="data")

OUTCOME_IS_THRESHOLD = CATALOGUE.kind("outcome_is_threshold", "serious", blocks_advice=True)
STACKED_MODELS = CATALOGUE.kind("stacked_models", "serious", blocks_advice=True)
TRAINING_ROWS = CATALOGUE.kind("training_rows", "serious", blocks_advice=True)
CONFIDENCE_IN_COLUMN = CATALOGUE.kind("confidence_in_column", "serious", blocks_advice=True)
CONFIDENCE_AS_SCORE = CATALOGUE.kind("confidence_as_score", "serious", blocks_advice=True)
OTHER_CLASS = CATALOGUE.kind("other_class_as_score", "serious", blocks_advice=True)
MIRRORED_RIVAL = CATALOGUE.kind("mirrored_rival", "serious", blocks_advice=True)
RIVAL_IS_THRESHOLD = CATALOGUE.kind("rival_is_threshold", "serious", blocks_advice=True)
FLAGGED_UNKNOWN = CATALOGUE.kind("flagged_unknown", "serious", blocks_advice=True)
UNFLAGGED_UNKNOWN = CATALOGUE.kind("unflagged_unknown", "serious", blocks_advice=True)
RIVAL_IS_OTHER_CUTOFF = CATALOGUE.kind("rival_is_other_cutoff", "info", section="comparison")


def conclude(evaluation: Evaluation) -> Iterator[Conclusion]:
    dataset = evaluation.judged
    mixtures = dataset.account.mixtures if dataset.account else []
    for mixture in mixtures:
        if mixture.model:
            yield CONFIDENCE_IN_COLUMN(mixture.model, mixture.column, score=evaluation.models[mixture.model].column)
        elif mixture.kind == "stacked_models":
            yield STACKED_MODELS(evaluation.reviewed, mixture.column, models=mixture.parts)
        else:
            yield TRAINING_ROWS(evaluation.reviewed, mixture.column, share=mixture.share)
    explained = {suspicion.model for suspicion in dataset.suspicions if suspicion.pattern == "mirror"}
    explained |= {mixture.model for mixture in mixtures if mixture.model}
    for suspicion in dataset.suspicions:
        if suspicion.other or suspicion.model not in explained:
            yield _of_suspicion(evaluation, suspicion)


def has_one_sided_outcomes(evaluation: Evaluation) -> bool:
    """The model then seems to flag nearly nobody or everybody, so its workload and value are not known."""
    return any(suspicion.cases for suspicion in evaluation.judged.suspicions)


def _of_suspicion(evaluation: Evaluation, suspicion: Suspicion) -> Conclusion:
    model, other = suspicion.model, suspicion.other
    column, result = evaluation.models[model].column, evaluation.judged.models[model]
    if suspicion.pattern == "outcome_is_threshold":
        return OUTCOME_IS_THRESHOLD(model, column, cases=result.rows)
    if suspicion.cases:
        kind = FLAGGED_UNKNOWN if suspicion.pattern == "flagged_unknown" else UNFLAGGED_UNKNOWN
        return kind(model, known=suspicion.cases[0], cases=suspicion.cases[1])
    if other is None:
        kind = CONFIDENCE_AS_SCORE if suspicion.pattern == "confidence" else OTHER_CLASS
        return kind(model, column, mean_score=suspicion.mean_score, rate=result.metrics["positive_rate"].value)
    if suspicion.pattern == "mirror":
        return MIRRORED_RIVAL(model, other, cases=result.rows)
    # Someone who fixes a cutoff may well mean to compare it with the one in use.
    cutoff = evaluation.models[other].cutoff
    is_fixed = cutoff is not None and cutoff.rule == "fixed"
    return (RIVAL_IS_OTHER_CUTOFF if is_fixed else RIVAL_IS_THRESHOLD)(model, other, cases=result.rows)
