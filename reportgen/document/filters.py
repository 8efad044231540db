"""What templates can do with plain data, beyond Jinja's own filters."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import cache, reduce
from operator import getitem
from typing import Any

from markupsafe import Markup

from reportgen.core.rounding import Ranged, whole_counts
from reportgen.formats import Formats, sentence

Plain = Mapping[str, Any]
_ANY = object()

TESTS: dict[str, Callable[..., bool]] = {
    # Text with a word too long for a table's column.
    "unbroken": lambda text: any(len(word) > 22 for word in text.split()),
}


def real(result: Plain, key: str) -> Ranged:
    """A metric as it would be in real use."""
    undefined = dict.fromkeys(("value", "low", "high"))
    estimate: Ranged = result["corrected"].get(key) or result["metrics"].get(key) or undefined
    return estimate


def negated(estimate: Ranged) -> Ranged:
    ends = {"value": estimate["value"], "low": estimate["high"], "high": estimate["low"]}
    return {key: end and -end for key, end in ends.items()}


def keys_where(mapping: Plain, field: str | None = None, equals: Any = _ANY) -> list[str]:
    """The keys whose value, or a field of it, is set; or is equal to something."""
    values = {key: value if field is None else value[field] for key, value in mapping.items()}
    return [key for key, value in values.items() if (value if equals is _ANY else value == equals)]


def only(mapping: Plain, keys: Iterable[str]) -> Plain:
    """The entries with these keys, in the mapping's own order."""
    wanted = set(keys)
    return {key: value for key, value in mapping.items() if key in wanted}


def within_sentence(text: str) -> str:
    """Without its capital letter, unless it starts with an abbreviation or the name of a person."""
    first = text.split(" ")[0]
    keeps_capital = not first[1:].islower() or first in ("Gini", "Brier", "Jeffreys")
    return text if keeps_capital else text[:1].lower() + text[1:]


def clipped(text: str, most: int) -> str:
    plain = Markup(text).striptags() if isinstance(text, Markup) else text
    return plain if len(plain) <= most else f"{plain[: most * 2 // 3].rstrip()}…{plain[-(most // 3) :].lstrip()}"


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    parser.validateLink = lambda url: url.lower().startswith(("https://", "http://", "mailto:"))  # type: ignore[method-assign]
    return parser


def markdown(text: str) -> Markup:
    """No HTML, no images and only web and mail links. Headings sit below the report's own."""
    tokens = _markdown().parse(text)
    for token in tokens:
        if token.type.startswith("heading_"):
            token.tag = "h4"
    return Markup(_markdown().renderer.render(tokens, _markdown().options, {}))


def all_filters(formats: Formats) -> dict[str, Callable[..., Any]]:
    written = (
        "number percent points share shares spoken typed significant money lift price p_value figure bands date period "
        "estimate estimates compared set_against column_of_shares column_of_counts column_digits"
    )
    named: list[Callable[..., Any]] = [
        real,
        negated,
        keys_where,
        only,
        clipped,
        markdown,
        sentence,
        within_sentence,
        whole_counts,
    ]
    return {
        **{name: getattr(formats, name) for name in written.split()},
        **{function.__name__: function for function in named},
        "digits_by_metric": lambda results, keys: {
            key: formats.column_digits([real(result, key) for result in results], key) for key in keys
        },
        "from": lambda key, mapping: mapping[key],
        "each": lambda mapping, *path: {key: reduce(getitem, path, value) for key, value in mapping.items()},
        "meanings": lambda metrics: {metric["label"]: metric["meaning"] for metric in metrics.values()},
        "rounded_up": lambda bound: formats.typed(math.ceil(bound * 1e8) / 1e8),
        "css": lambda text: Markup(text.replace("<", "\\3c ").replace("\0", "")),
    }
