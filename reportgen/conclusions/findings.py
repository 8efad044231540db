"""What the reviewer found, and their opinion. These are people's judgements, and are shown as theirs."""

import re
from collections.abc import Iterator

from reportgen.conclusions.kinds import Catalogue, Kind
from reportgen.results.authored import Finding, Opinion
from reportgen.results.conclusions import Conclusion
from reportgen.results.evaluation import Evaluation

CATALOGUE = Catalogue("findings", topic="findings", section="findings")

CRITICAL = CATALOGUE.kind("critical_finding", "serious", needs_attention=True)
HIGH = CATALOGUE.kind("high_finding", "caution")
OVERDUE = CATALOGUE.kind("overdue_finding", "caution")
OPINION = CATALOGUE.kind("opinion", "info")
OPEN = CATALOGUE.kind("open_findings", "info", answers="worry")
COUNTED = CATALOGUE.kind("findings_counted", "info")

# An opinion is free text, so only the usual ways of opening a refusal or an approval are known.
_REFUSAL = re.compile(
    r"\s*(reject|declined|refused|unfit|unacceptable|unsatisfactory|(do )?not (approve|accept|fit\b|use\b))",
    re.IGNORECASE,
)
_APPROVAL = re.compile(
    r"\s*(conditional(ly)? (approv|accept)|(approved?|accepted|fit(?! for (?!use|purpose)))\b)", re.IGNORECASE
)
_TAKEN_BACK = re.compile(
    r"\b(no|not|pending|withdrawn|withheld|refused|denied|declined|revoked|suspended|expired|lapsed)\b",
    re.IGNORECASE,
)


def is_conditional_approval(opinion: Opinion | None, report_date: str) -> bool:
    """One that plainly still stands. Any other opinion is quoted, and not interpreted."""
    if opinion is None or not opinion.conditions or _is_review_overdue(opinion, report_date):
        return False
    return _APPROVAL.match(opinion.rating) is not None and _TAKEN_BACK.search(opinion.rating) is None


def _is_review_overdue(opinion: Opinion, report_date: str) -> bool:
    return opinion.next_review is not None and opinion.next_review < report_date


def is_refusal(opinion: Opinion | None) -> bool:
    return opinion is not None and _REFUSAL.match(opinion.rating) is not None


def is_overdue(finding: Finding, report_date: str) -> bool:
    return finding.status == "open" and finding.due is not None and finding.due < report_date


def conclude(evaluation: Evaluation) -> Iterator[Conclusion]:
    """Each open finding is counted under the worst kind that fits it."""
    model, findings = evaluation.reviewed, evaluation.authored.findings
    if opinion := evaluation.authored.opinion:
        yield OPINION(model, **vars(opinion), is_review_overdue=_is_review_overdue(opinion, evaluation.date))
    still_open = [finding for finding in findings if finding.status == "open"]
    overdue = [finding for finding in still_open if is_overdue(finding, evaluation.date)]
    if findings:
        yield COUNTED(model, total=len(findings), open=len(still_open), overdue=len(overdue))
    by_kind: dict[Kind, list[Finding]] = {}
    for finding in still_open:
        kind = {"critical": CRITICAL, "high": HIGH}.get(finding.severity, OVERDUE if finding in overdue else OPEN)
        by_kind.setdefault(kind, []).append(finding)
    for kind, (first, *others) in by_kind.items():
        yield kind(model, first.id, title=first.title, due=first.due, others=len(others), count=len(by_kind[kind]))
