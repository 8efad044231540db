"""The parts of a report that people write."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, GetJsonSchemaHandler, model_validator

from reportgen.config.values import Day, Name, Names, Part, ShortForm

MARKDOWN_FILE = r"\S+\.md"


class Text(ShortForm):
    """Markdown: typed in place, as a list of points, or as the name of a `.md` file."""

    text: str | None = Field(default=None, max_length=100_000)
    """The Markdown itself."""
    file: str | None = None
    """A Markdown file, relative to the config."""

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, value: Any) -> Any:
        if isinstance(value, list) and all(isinstance(point, str) for point in value):
            return {"text": "\n".join(f"- {point}" for point in value)}
        if isinstance(value, str):
            return {"file" if re.fullmatch(MARKDOWN_FILE, value) else "text": value}
        return value

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.text is None) == (self.file is None):
            raise ValueError("needs either text or file.")
        return self

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        schema = super().__get_pydantic_json_schema__(core_schema, handler)
        handler.resolve_ref_schema(schema)["type"] = ["object", "number", "string", "array"]
        return schema


class About(Part):
    """What the model is and what it is for."""

    name: Name | None = None
    """The model's name in your inventory."""
    version: Name | None = None
    """The model's version."""
    owner: Name | None = None
    """Who is responsible for the model."""
    risk_tier: Name | None = None
    """The model's risk tier in your own scheme."""
    purpose: Text | None = None
    """Why the model exists."""
    intended_use: Text | None = None
    """What the model may be used for."""
    excluded_use: Text | None = None
    """What the model must not be used for."""
    outcome_definition: Text | None = None
    """What counts as a positive case."""
    limitations: Text | None = None
    """The model's known limitations."""


_ANY_CASE = BeforeValidator(lambda word: word.lower() if isinstance(word, str) else word)


class Finding(Part):
    """Something that a reviewer wants mended."""

    id: Name | None = None
    """A reference, such as F1, that identifies the finding from one validation to the next."""
    title: Name
    """The finding, in one line."""
    severity: Annotated[Literal["critical", "high", "medium", "low"], _ANY_CASE]
    """How much the finding matters. An open critical finding makes the command exit with 3."""
    status: Annotated[Literal["open", "closed"], _ANY_CASE] = "open"
    """Whether the finding still has to be dealt with."""
    owner: Name | None = None
    """Who must act on the finding."""
    due: Day | None = None
    """The date by which it must be dealt with."""
    detail: Text | None = None
    """The evidence, and the action that is needed."""
    response: Text | None = None
    """What the model's owner says or has done."""


class Opinion(Part):
    """The reviewer's own judgement of the model. The report shows it as theirs."""

    rating: Annotated[Name, Field(max_length=80)]
    """The opinion in a few words, such as Approved with conditions."""
    by: Name | None = None
    """Whose opinion it is."""
    reason: Annotated[Name, Field(max_length=300)] | None = None
    """Why, in a sentence. Give it if the model is approved although it misses a criterion."""
    conditions: Annotated[Names, Field(max_length=20)] = []
    """The conditions attached to the opinion."""
    next_review: Day | None = None
    """The date of the model's next review."""
