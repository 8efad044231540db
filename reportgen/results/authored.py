"""Stored text that people wrote, and the house style."""

from dataclasses import dataclass, field

from reportgen.core.cases import Input
from reportgen.core.estimate import Estimate
from reportgen.results.checks import Check, Status


@dataclass(frozen=True)
class Finding:
    title: str
    severity: str
    owner: str | None
    due: str | None
    detail: str | None
    id: str | None = None
    status: str = "open"
    response: str | None = None
    carried_over: bool = False
    """Whether it was open at the last validation and the config no longer lists it, so that it stays open."""


@dataclass(frozen=True)
class Opinion:
    rating: str
    by: str | None
    conditions: list[str]
    next_review: str | None
    reason: str | None = None


@dataclass(frozen=True)
class Chapter:
    title: str
    after: str
    """The section that it follows, behind any earlier chapter that follows the same one."""
    covers: list[str]
    text: str
    """Markdown."""
    images: dict[str, str]
    """A data: address for each address in the text."""


@dataclass(frozen=True)
class Previous:
    """What is kept of the last validation, to compare with."""

    id: str
    date: str
    format_version: int
    is_edited: bool
    """Whether the file's content no longer gives its report id."""
    main: str
    reviewed: str
    name: str | None
    version: str | None
    status: Status | None
    rating: str | None
    """The reviewer's opinion."""
    metrics: dict[str, Estimate]
    """A few of the reviewed model's, as in real use."""
    checks: list[Check]
    findings: list[Finding]
    conditions: list[str] = field(default_factory=list)
    """Those of the reviewer's opinion."""
    cutoff: float | None = None
    features: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Authored:
    """Longer texts are Markdown."""

    about: dict[str, str | None]
    commentary: dict[str, str]
    findings: list[Finding]
    approvers: list[str]
    opinion: Opinion | None = None
    chapters: list[Chapter] = field(default_factory=list)
    inputs: list[Input] = field(default_factory=list)
    """The files of the chapters, of their images, of the Word template and of the previous results."""
    previous: Previous | None = None


@dataclass(frozen=True)
class ResolvedStyle:
    accent: str
    paper: str
    marking: str | None
    draft: bool
    locale: str
    sections: list[str] | None
    fonts: list[str]
    logo: str | None
    """A data: address."""
    css: str | None
    templates: dict[str, str]
    template_folder: str | None
    word_template: str | None = None
    """The .docx or .dotx file, in base64."""
