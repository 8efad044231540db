"""The kinds of conclusion: how serious each is, which question it answers, and where its evidence is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from reportgen.core.estimate import Estimate
from reportgen.results.conclusions import Conclusion, Level, Topic
from reportgen.results.serialization import plain

Figure = bool | int | float | str | Estimate | Sequence["Figure"] | Mapping[str, "Figure"] | None
Question = Literal["verdict", "good_enough", "exception", "use", "action", "effect", "gain", "worry"]
"""Page one asks: is it good enough, with which exceptions; what to do; what does it do and add; any worries?

In monitoring, a short `verdict` opens the first answer, and whether to keep the model in `use` opens the second.
"""

WORRYING: tuple[Level, ...] = ("serious", "caution")


@dataclass(frozen=True)
class Kind:
    """Calling a kind makes a conclusion of it."""

    name: str
    level: Level
    topic: Topic
    wording: str
    """The file in templates/wording that holds its macros."""
    section: str
    """The section that holds its evidence."""
    answers: Question | None
    """Its place on page one. With None it appears only in its section."""
    leads: bool
    """Whether it can be the headline, for which it needs a second, shorter wording."""
    blocks_advice: bool
    """Whether it undermines the figures so far that no cutoff or other model may be recommended on them."""
    needs_attention: bool
    """Whether it makes the command exit with 3."""

    def __call__(self, model: str | None = None, subject: str | None = None, /, **figures: Figure) -> Conclusion:
        return Conclusion(self.name, self.topic, self.level, model, subject, plain(figures))


@dataclass(frozen=True)
class Threshold:
    value: float
    meaning: str


@dataclass
class Catalogue:
    """One module's kinds and thresholds. Within a level, the kind that is declared first ranks first."""

    wording: str
    topic: Topic
    section: str
    kinds: list[Kind] = field(default_factory=list)
    thresholds: dict[str, Threshold] = field(default_factory=dict)

    def kind(
        self,
        name: str,
        level: Level,
        *,
        answers: Question | None = None,
        leads: bool = False,
        blocks_advice: bool = False,
        needs_attention: bool = False,
        topic: Topic | None = None,
        section: str | None = None,
        wording: str | None = None,
    ) -> Kind:
        """A serious conclusion or a caution can always lead, and is a worry unless it answers another question."""
        is_worrying = level in WORRYING
        kind = Kind(
            name=name,
            level=level,
            topic=topic or self.topic,
            wording=wording or self.wording,
            section=section or self.section,
            answers=answers or ("worry" if is_worrying else None),
            leads=leads or is_worrying,
            blocks_advice=blocks_advice,
            needs_attention=needs_attention,
        )
        self.kinds.append(kind)
        return kind

    def threshold(self, name: str, value: float, meaning: str) -> float:
        """Templates get it as `thresholds.NAME`, and the manual lists it with its meaning."""
        self.thresholds[name] = Threshold(value, meaning)
        return value
