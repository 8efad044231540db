"""Which conclusions lead. Page one, the message, the brief and the console all take them from here."""

from collections import Counter
from dataclasses import dataclass

from reportgen.conclusions.advice import ALSO_IMPROVE
from reportgen.conclusions.criteria import CRITERION_RED
from reportgen.conclusions.decisions import BEATS_RANDOM
from reportgen.conclusions.findings import OPINION
from reportgen.conclusions.kinds import WORRYING, Question
from reportgen.conclusions.merit import NOT_THE_BEST, TO_BE_REPLACED
from reportgen.conclusions.mistakes import FLAGGED_UNKNOWN, UNFLAGGED_UNKNOWN
from reportgen.conclusions.monitoring_kinds import NO_CLEAR_CHANGE, RATE_EXPLAINS_RESULTS
from reportgen.conclusions.monitoring_use import is_reason_to_stop
from reportgen.conclusions.ranked import KINDS
from reportgen.conclusions.segments import WEAK
from reportgen.conclusions.value import VALUE_UNCLEAR, is_compared_with_no_model
from reportgen.results.conclusions import Conclusion
from reportgen.results.evaluation import Evaluation

MOST_WORRIES = 4
MOST_ON_ONE_COLUMN = 2
MOST_ANSWERS = 2
MOST_EXCEPTIONS = 4
_GAIN_ORDER_BY_TOPIC = {"comparison": 1, "cutoff": 2}
_ONE_SIDED = (FLAGGED_UNKNOWN.name, UNFLAGGED_UNKNOWN.name)


@dataclass(frozen=True)
class FrontPage:
    lead: Conclusion | None
    """The worst conclusion or, if none is a worry, the best news."""
    headlines: list[Conclusion]
    """The lead, after the best news if it is only a caution. In monitoring, any reason to stop follows it."""
    names_status: bool
    """Whether a subject line gives the overall result on the criteria. It never says "met" ahead of a worry."""
    opinion: Conclusion | None
    good_enough: list[Conclusion]
    exceptions: list[Conclusion]
    more_exceptions: int
    actions: list[Conclusion]
    effects: list[Conclusion]
    gains: list[Conclusion]
    has_key_figures: bool
    """Not if outcomes are known on one side of the cutoff only, since every share would then mislead."""
    worries: list[Conclusion]
    other_worries: list[Conclusion]
    """The answers to other questions that are themselves problems."""
    further_worries: list[Conclusion]
    """The cautions that page one has no room for."""


def front_page(evaluation: Evaluation) -> FrontPage:
    conclusions = evaluation.conclusions

    def answering(question: Question) -> list[Conclusion]:
        return [conclusion for conclusion in conclusions if KINDS[conclusion.kind].answers == question]

    leading = [conclusion for conclusion in conclusions if KINDS[conclusion.kind].leads]
    opinion = next((conclusion for conclusion in conclusions if conclusion.kind == OPINION.name), None)
    worries = _repeats_last(answering("worry"))
    worries = _thinned(_without_known_spots(worries))
    exceptions = answering("exception")
    # The overall result on the criteria comes first, and the model's own gain before what else might be gained.
    good_enough = sorted(answering("good_enough"), key=lambda conclusion: conclusion.topic != "criteria")
    gains = sorted(answering("gain"), key=lambda conclusion: _GAIN_ORDER_BY_TOPIC.get(conclusion.topic, 0))
    if any(is_compared_with_no_model(gain) for gain in gains):
        # The comparison with random picks has been made in money.
        gains = [gain for gain in gains if gain.kind != BEATS_RANDOM.name]
    actions = sorted(answering("action"), key=lambda conclusion: conclusion.kind == ALSO_IMPROVE.name)
    effects = answering("effect")
    is_serious = bool(leading) and leading[0].level == "serious"
    if evaluation.monitoring:
        good_enough = _without_restated_ranking(good_enough, exceptions)
        good_enough.sort(key=lambda conclusion: (conclusion.level != "serious", conclusion.topic == "criteria"))
    else:
        effects = effects[:MOST_ANSWERS]
        good_enough = good_enough[: 1 if evaluation.status or is_serious else _most_on_merit(good_enough)]
    return FrontPage(
        lead=leading[0] if leading else None,
        headlines=_headlines(leading, is_monitoring=evaluation.monitoring is not None),
        names_status=_names_status(evaluation, leading),
        opinion=opinion,
        good_enough=answering("verdict") + good_enough,
        exceptions=exceptions[:MOST_EXCEPTIONS],
        more_exceptions=len(exceptions[MOST_EXCEPTIONS:]),
        actions=[] if opinion and not evaluation.monitoring else answering("use") + actions[:MOST_ANSWERS],
        effects=effects,
        gains=gains[: MOST_ANSWERS + 1],
        has_key_figures=all(conclusion.kind not in _ONE_SIDED for conclusion in conclusions),
        other_worries=[one for one in conclusions if _is_a_problem(one) and one not in worries],
        worries=worries[:MOST_WORRIES],
        further_worries=[worry for worry in worries[MOST_WORRIES:] if worry.level in WORRYING],
    )


def _without_restated_ranking(answers: list[Conclusion], exceptions: list[Conclusion]) -> list[Conclusion]:
    """Where the results are explained in plain shares, the ranking is left to the criterion on it."""
    if all(answer.kind != RATE_EXPLAINS_RESULTS.name for answer in answers):
        return answers
    shown = {exception.figures["check"]["metric"] for exception in exceptions}
    return [one for one in answers if one.kind != NO_CLEAR_CHANGE.name or one.figures["check"]["metric"] not in shown]


def _is_a_problem(conclusion: Conclusion) -> bool:
    """A missed advisory criterion and an unproven gain are no cautions, but neither is "no problem"."""
    return conclusion.level in WORRYING or conclusion.kind in (CRITERION_RED.name, VALUE_UNCLEAR.name)


def _most_on_merit(answers: list[Conclusion]) -> int:
    """Praise for the ranking would seem to contradict an answer that the model is outdone or misses most cases."""
    outdone = (NOT_THE_BEST.name, TO_BE_REPLACED.name)
    has_reservation = any(answer.kind in outdone or answer.figures.get("misses_most") for answer in answers)
    return MOST_ANSWERS if has_reservation else MOST_ANSWERS + 1


def _without_known_spots(worries: list[Conclusion]) -> list[Conclusion]:
    """A weak spot inside a level that already has a caution is left to its section."""
    named = {
        (worry.subject, worry.figures.get("worst"))
        for worry in worries
        if worry.topic == "segments" and worry.level in WORRYING
    }

    def is_known(worry: Conclusion) -> bool:
        conditions = worry.figures.get("spot", {}).get("conditions", [])
        return any(len(one["values"]) == 1 and (one["column"], one["values"][0]) in named for one in conditions)

    return [worry for worry in worries if worry.level == "serious" or not is_known(worry)]


def _thinned(worries: list[Conclusion]) -> list[Conclusion]:
    """On a full page, further cautions on one segment column are left to the section that the first ones point to."""
    if sum(worry.level in WORRYING for worry in worries) <= MOST_WORRIES:
        return worries
    by_column: Counter[str | None] = Counter()
    kept = []
    for worry in worries:
        if worry.topic == "segments":
            by_column[worry.subject] += 1
            if worry.level == "caution" and by_column[worry.subject] > MOST_ON_ONE_COLUMN:
                continue
        kept.append(worry)
    return kept


def _repeats_last(worries: list[Conclusion]) -> list[Conclusion]:
    """A second caution on the same level of a segment gives way to cautions on anything else.

    If it is about the ranking there, it only restates the first, and is left to its section.
    """
    seen: set[tuple[str | None, str | None]] = set()
    first: list[Conclusion] = []
    repeats: list[Conclusion] = []
    for worry in worries:
        place = worry.subject, worry.figures.get("worst") if worry.topic == "segments" else None
        is_repeat = worry.topic == "segments" and worry.level == "caution" and place in seen
        if not is_repeat:
            first.append(worry)
        elif worry.kind != WEAK.name:
            repeats.append(worry)
        seen.add(place)
    return sorted([*first, *repeats], key=lambda worry: worry.level not in WORRYING)


def _names_status(evaluation: Evaluation, leading: list[Conclusion]) -> bool:
    if evaluation.monitoring or evaluation.status is None:
        return False
    return evaluation.status in ("fail", "not_assessable") or leading[0].level == "good"


def _headlines(leading: list[Conclusion], is_monitoring: bool) -> list[Conclusion]:
    if is_monitoring and (reason := next(filter(is_reason_to_stop, leading), None)) and reason is not leading[0]:
        return [leading[0], reason]
    if not leading or leading[0].level != "caution":
        return leading[:1]
    lead = leading[0]
    news = next((conclusion for conclusion in leading if conclusion.level == "good"), None)
    is_in_doubt = any(KINDS[conclusion.kind].needs_attention for conclusion in leading)
    if news is None or is_in_doubt or is_monitoring or lead.topic == "comparison":
        return [lead]
    return [news, lead]
