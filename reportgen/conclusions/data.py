"""Whether the data is a fair and sufficient test: what was left out, counted twice, or rests on little."""

from collections.abc import Iterator, Sequence

from reportgen.conclusions.kinds import Catalogue
from reportgen.core.cases import Account, Input
from reportgen.results.conclusions import Conclusion
from reportgen.results.evaluation import Evaluation
from reportgen.results.result import FEWEST_TO_JUDGE, Result

CATALOGUE = Catalogue("data", topic="data", section="data")

MATERIAL_OVERLAP = CATALOGUE.threshold(
    "material_overlap", 0.01, "The share of the judged cases that must also be in another dataset for that to matter."
)
MATERIAL_EXCLUSION = CATALOGUE.threshold(
    "material_exclusion", 0.05, "Leaving out this share of the cases, or of the positive ones, gets a caution."
)
LOPSIDED = CATALOGUE.threshold(
    "lopsided_exclusion", 2, "The figures are called biased if positive cases are left out this many times as often."
)
FEW = CATALOGUE.threshold("few_cases", 50, "Fewer cases of either outcome than this get a caution.")
UNEVEN_WEIGHTS = CATALOGUE.threshold(
    "uneven_weights", 0.5, "Weights are blamed for thin evidence if they leave less than this share of the sample size."
)
FEWEST_CLUSTERS = CATALOGUE.threshold("few_clusters", 10, "Fewer clusters than this get a caution.")

MISSING_VALUES = ("blank_outcome", "blank_score", "no_score")
"""The reasons for leaving a case out that the config's author did not choose, and that can bias the figures."""

RANKED_CODE = CATALOGUE.kind("ranked_code", "serious", blocks_advice=True)
COPIED_FILE = CATALOGUE.kind("copied_file", "serious", blocks_advice=True)
OVERLAP = CATALOGUE.kind("overlap", "serious")
WEIGHTS_LEAVE_TOO_LITTLE = CATALOGUE.kind("weights_leave_too_little", "serious", blocks_advice=True)
POSITIVES_UNSCORED = CATALOGUE.kind("positives_unscored", "caution")
EXCLUDED = CATALOGUE.kind("excluded", "caution")
FEW_CLUSTERS = CATALOGUE.kind("few_clusters", "caution")
WEIGHTS_LEAVE_LITTLE = CATALOGUE.kind("weights_leave_little", "caution")
FEW_CASES = CATALOGUE.kind("few_cases", "caution")
DATASET_WITHOUT_OUTCOMES = CATALOGUE.kind("dataset_without_outcomes", "unknown")
TESTED_ON = CATALOGUE.kind("tested_on", "info")
TESTED_ON_CLASSES = CATALOGUE.kind("tested_on_classes", "info")
TYPED_COUNTS = CATALOGUE.kind("typed_counts", "info")
CORRECTED = CATALOGUE.kind("corrected", "info", answers="worry")
FEW_EXCLUDED = CATALOGUE.kind("few_excluded", "info")
SLIGHT_OVERLAP = CATALOGUE.kind("slight_overlap", "info")


def conclude(evaluation: Evaluation) -> Iterator[Conclusion]:
    dataset, model = evaluation.judged, evaluation.reviewed
    result, account = dataset.models.get(model), dataset.account
    if result and result.rows:
        yield from _on_the_sample(evaluation, result)
        yield from _on_the_evidence(model, result, account if evaluation.models[model].kind != "confusion" else None)
    if account is None:
        return
    for coded_model, code in account.score_codes.items():
        yield RANKED_CODE(coded_model, code=code.value, cases=code.cases)
    if copies := _identical_files(account.inputs):
        yield COPIED_FILE(model, copies[1], files=copies)
    for other, share in sorted(dataset.overlap.items(), key=lambda item: -item[1]):
        yield (OVERLAP if share >= MATERIAL_OVERLAP else SLIGHT_OVERLAP)(model, other, share=share)
    if dataset.rows:
        yield from _on_exclusions(evaluation, account)
    for name, other_dataset in evaluation.datasets.items():
        if evaluation.setup.outcome and name != evaluation.main and not other_dataset.rows:
            yield DATASET_WITHOUT_OUTCOMES(None, name)


def _on_the_sample(evaluation: Evaluation, result: Result) -> Iterator[Conclusion]:
    model, dataset = evaluation.reviewed, evaluation.judged
    if evaluation.setup.classes:
        yield TESTED_ON_CLASSES(model, evaluation.main, cases=dataset.rows)
        return
    rate = result.metrics["positive_rate"]
    if evaluation.models[model].kind == "confusion":
        yield TYPED_COUNTS(model, cases=result.rows, positives=result.positives, rate=rate)
    else:
        weighted = bool(evaluation.setup.columns.get("weight"))
        yield TESTED_ON(
            model, evaluation.main, cases=result.rows, positives=result.positives, rate=rate, weighted=weighted
        )
    if result.corrected and evaluation.setup.volume and evaluation.setup.volume.positive_rate:
        yield CORRECTED(model, measured=rate, stated=evaluation.setup.volume.positive_rate)


def _on_the_evidence(model: str, result: Result, account: Account | None) -> Iterator[Conclusion]:
    """`side` names the outcome that the evidence is thinnest on, as a key of the reader's words."""
    if account and account.clusters is not None and account.clusters < min(FEWEST_CLUSTERS, result.rows):
        yield FEW_CLUSTERS(model, account.cluster_column, clusters=account.clusters, cases=result.rows)
    effective_cases = account.effective_cases if account else []
    if result.positives is None:
        counts, effective = {"cases": result.rows}, {"cases": sum(effective_cases)}
    else:
        counts = {"positives": result.positives, "negatives": result.rows - result.positives}
        effective = dict(zip(("negatives", "positives"), effective_cases, strict=False))
    if min(counts.values()) < FEWEST_TO_JUDGE:
        return  # The model is not judged at all, and another conclusion says so.
    thinned = [side for side in counts if 0 < effective.get(side, 0) < min(FEW, counts[side] * UNEVEN_WEIGHTS)]
    if thinned:
        side = min(thinned, key=effective.__getitem__)
        kind = WEIGHTS_LEAVE_TOO_LITTLE if effective[side] < FEWEST_TO_JUDGE else WEIGHTS_LEAVE_LITTLE
        yield kind(model, side=side, count=counts[side], effective=round(effective[side]))
    elif result.positives is not None and min(counts.values()) < FEW:
        side = min(counts, key=counts.__getitem__)
        yield FEW_CASES(model, side=side, count=counts[side])


def _on_exclusions(evaluation: Evaluation, account: Account) -> Iterator[Conclusion]:
    dataset = evaluation.judged
    # Results of version 1 counted only rows, which differ from cases if there is a count column.
    in_rows = bool(evaluation.setup.columns.get("count")) and account.excluded_cases is None
    by_reason = account.excluded if account.excluded_cases is None else account.excluded_cases
    reasons = {reason: by_reason[reason] for reason in MISSING_VALUES if by_reason.get(reason)}
    if not reasons:
        return
    left_out, positives = sum(reasons.values()), account.excluded_positives
    total = left_out + (account.used if in_rows else dataset.rows)
    share_of_positives = positives / (positives + (dataset.positives or 0)) if positives else 0
    is_lopsided = positives >= FEWEST_TO_JUDGE and share_of_positives >= max(
        MATERIAL_EXCLUSION, LOPSIDED * left_out / total
    )
    if is_lopsided and not in_rows:
        figures = {"positives": positives, "all_positives": positives + (dataset.positives or 0)}
        yield POSITIVES_UNSCORED(evaluation.reviewed, left_out=left_out, total=total, **figures)
        return
    is_material = in_rows or max(left_out / total, share_of_positives) >= MATERIAL_EXCLUSION
    kind = EXCLUDED if is_material else FEW_EXCLUDED
    yield kind(
        evaluation.reviewed, left_out=left_out, total=total, in_rows=in_rows, reasons=reasons, positives=positives
    )


def _identical_files(inputs: Sequence[Input]) -> list[str]:
    """The first set of identical files. Files with no rows are tiny, and all alike, so they are passed over.

    Copies are refused unless they are too short to tell from chance, but results of version 1 may hold any.
    """
    least = max((file.bytes or 0 for file in inputs), default=0) / 100
    names_by_hash: dict[tuple[str, ...], list[str]] = {}
    for file in inputs:
        if file.sha256 and (file.bytes or 0) > least:
            # A folder such as region=EU is part of each row, so equal files in two partitions hold different rows.
            partitions = [folder for folder in file.name.split("/")[:-1] if "=" in folder]
            names_by_hash.setdefault((file.sha256, *partitions), []).append(file.name)
    return next((names for names in names_by_hash.values() if len(names) > 1), [])
