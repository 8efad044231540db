"""Which blocks stand side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeGuard

from reportgen.document import blocks as b

_ANSWERS_BESIDE_A_CHART = 2


@dataclass(frozen=True)
class Pair:
    figures: tuple[b.Figure, b.Figure]


@dataclass(frozen=True)
class Beside:
    story: list[b.Block]
    figure: b.Figure


Arranged = b.Block | Pair | Beside


def with_page_one_split(blocks: list[b.Block]) -> Sequence[Arranged]:
    """As in the PDF, page one's chart stands beside the answers before it. Under them, it would overflow the page."""
    ends = (place for place, block in enumerate(blocks) if isinstance(block, b.Contents) or opens_a_section(block))
    page_one = blocks[: next(ends, len(blocks))]
    charts = [(place, block) for place, block in enumerate(page_one) if _is_half(block)]
    if len(charts) != 1:
        return blocks
    end, chart = charts[0]
    questions = [place for place, block in enumerate(blocks[:end]) if isinstance(block, b.Heading) and block.level > 0]
    if not questions:
        return blocks
    start = questions[-_ANSWERS_BESIDE_A_CHART:][0]
    return [*blocks[:start], Beside(blocks[start:end], chart), *blocks[end + 1 :]]


def paired(blocks: Sequence[Arranged]) -> list[Arranged]:
    """With each two neighbouring half-width figures as one."""
    arranged: list[Arranged] = []
    for block in blocks:
        before = arranged[-1] if arranged else None
        if _is_half(before) and _is_half(block):
            arranged[-1] = Pair((before, block))
        else:
            arranged.append(block)
    return arranged


def opens_a_section(block: object) -> TypeGuard[b.Heading]:
    return isinstance(block, b.Heading) and block.role != "other"


def _is_half(block: object) -> TypeGuard[b.Figure]:
    return isinstance(block, b.Figure) and block.is_half
