"""The styles and list markers that the report uses. A house template's style of the same name wins over ours."""

from dataclasses import dataclass

from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml.ns import qn
from docx.parts.numbering import NumberingPart

from reportgen.outputs.word.markup import MUTED, RULE, SHADE, TWIPS_PER_POINT, Element, border, flag, shading, w

FONT, CODE_FONT, INK = "Arial", "Courier New", "1C232B"
LIST_INDENT = 300
CELL_PADDING = 3
"""In points, at each side."""
TABLE_TEXT_SIZE = 8.5
_ACCENT = "accent"
_LIST_LEVELS = 9


@dataclass(frozen=True)
class ParagraphStyle:
    """Sizes and spaces are in points. What is None comes from the base style."""

    size: float | None = None
    before: float | None = None
    after: float | None = None
    bold: bool = False
    colour: str | None = None
    keep_with_next: bool = False
    outline_level: int | None = None
    rule: str | None = None
    """The side that has a line."""
    shaded: bool = False
    font: str | None = None
    base: str | None = "Normal"


def _heading(level: int, size: float, before: float) -> ParagraphStyle:
    return ParagraphStyle(size, before, 3, bold=True, keep_with_next=True, outline_level=level - 1)


# Word stores the names of some built-in styles in lower case.
PARAGRAPH_STYLES = {
    "Normal": ParagraphStyle(9.5, 0, 6, colour=INK, base=None),
    "Title": ParagraphStyle(17, 0, 3, bold=True, colour=_ACCENT),
    "Report Scope": ParagraphStyle(9, 0, 9, colour=MUTED, rule="bottom"),
    "heading 1": ParagraphStyle(13.5, 20, 5, True, _ACCENT, keep_with_next=True, outline_level=0, rule="top"),
    "heading 2": _heading(2, 10.5, 9),
    "heading 3": _heading(3, 9.5, 8),
    "heading 4": _heading(4, 9.5, 6),
    "heading 5": _heading(5, 9.5, 6),
    "TOC Heading": ParagraphStyle(13.5, 6, 6, bold=True, colour=_ACCENT, keep_with_next=True),
    "toc 1": ParagraphStyle(before=0, after=1.5),
    "caption": ParagraphStyle(9, 10, 3, bold=True, keep_with_next=True),
    "header": ParagraphStyle(7.5, 0, 0, colour=MUTED),
    "footer": ParagraphStyle(7.5, 0, 0, colour=MUTED),
    "List Bullet": ParagraphStyle(after=3),
    "List Number": ParagraphStyle(after=3),
    "Quote": ParagraphStyle(rule="left"),
    "Report Kicker": ParagraphStyle(8.5, 0, 2, colour=MUTED),
    "Report Headline": ParagraphStyle(14.5, 2, 8, bold=True),
    "Report Status": ParagraphStyle(before=2, after=8, rule="left", shaded=True),
    "Report Answer": ParagraphStyle(10.5),
    "Report Note": ParagraphStyle(8.5, 3, 6, colour=MUTED),
    "Report Terms": ParagraphStyle(8.5, 0, 3),
    "Report Code": ParagraphStyle(8.5, font=CODE_FONT),
    "Report Figure": ParagraphStyle(before=0, after=4),
    "Report Key Figure": ParagraphStyle(20, 3, 0, bold=True, colour=_ACCENT),
    "Report Table Text": ParagraphStyle(TABLE_TEXT_SIZE, 2, 2),
    "Report Table Heading": ParagraphStyle(bold=True, base="Report Table Text"),
    "Report Spacer": ParagraphStyle(3, 0, 2),
    "Report Marking": ParagraphStyle(7.5, 0, 0, colour=MUTED),
}


class Styles:
    """Gives the id of a style by its name. Ids cannot be assumed, since Word translates them."""

    def __init__(self, document: Document, accent: str) -> None:
        self._root, self._accent = document.styles.element, accent.lstrip("#").upper()
        self._ids = {
            (style.get(qn("w:type")), style.name_val.lower()): style.get(qn("w:styleId"))
            for style in self._root.xpath("w:style[w:name/@w:val][@w:styleId]")
        }
        # An answer is a little larger than our body text, which could make it smaller than a house template's.
        answer = {"Report Answer": ParagraphStyle()} if ("paragraph", "normal") in self._ids else {}
        for name, style in (PARAGRAPH_STYLES | answer).items():
            self._add("paragraph", name, *self._paragraph_style(style))
        self._add("character", "Hyperlink", w("rPr", w("color", val=self._accent), w("u", val="single")))
        self._add("character", "Report Inline Code", w("rPr", _fonts(CODE_FONT)))
        self._add("table", "Report Table", *_table_style())
        self._add("table", "Report Layout", w("tblPr", _cell_margins()))

    def id(self, name: str, kind: str = "paragraph") -> str:
        return str(self._ids[kind, name.lower()])

    def _add(self, kind: str, name: str, *properties: Element | None) -> None:
        if (kind, name.lower()) in self._ids:
            return
        identifier = "".join(word[0].upper() + word[1:] for word in name.split())
        while identifier in self._ids.values():
            identifier += "0"
        self._ids[kind, name.lower()] = identifier
        marks = {"default": 1} if name == "Normal" else {"customStyle": 1} if name.startswith("Report") else {}
        self._root.append(w("style", w("name", val=name), *properties, type=kind, styleId=identifier, **marks))

    def _paragraph_style(self, style: ParagraphStyle) -> list[Element | None]:
        spaces = {"before": style.before, "after": style.after}
        spacing = {side: round(points * TWIPS_PER_POINT) for side, points in spaces.items() if points is not None}
        rule = border("left", "9AA3AD", 2.25, 6) if style.rule == "left" else None
        if style.rule in ("top", "bottom"):
            rule = border(style.rule, self._accent, 1, 5)
        paragraph = w(
            "pPr",
            flag("keepNext", style.keep_with_next),
            flag("keepLines", style.keep_with_next),
            None if rule is None else w("pBdr", rule),
            shading(SHADE) if style.shaded else None,
            w("spacing", **spacing) if spacing else None,
            w("ind", left=160) if style.rule == "left" else None,
            None if style.outline_level is None else w("outlineLvl", val=style.outline_level),
        )
        text = w(
            "rPr",
            _fonts(style.font) if style.font else None,
            flag("b", style.bold),
            w("color", val=self._accent if style.colour == _ACCENT else style.colour) if style.colour else None,
            w("sz", val=round(style.size * 2)) if style.size else None,
        )
        based_on = w("basedOn", val=self.id(style.base)) if style.base else None
        following = w("next", val=self.id("Normal")) if style.keep_with_next else None
        return [based_on, following, w("qFormat"), paragraph, text]


def _fonts(family: str) -> Element:
    return w("rFonts", ascii=family, hAnsi=family)


def document_defaults(other_scripts_font: str | None) -> Element:
    fonts = {"eastAsia": other_scripts_font, "cs": other_scripts_font} if other_scripts_font else {"cs": FONT}
    text = w("rPr", w("rFonts", ascii=FONT, hAnsi=FONT, **fonts), w("sz", val=19), w("lang", val="en-GB"))
    paragraph = w("pPr", w("widowControl"), w("spacing", line=247, lineRule="auto"))
    return w("docDefaults", w("rPrDefault", text), w("pPrDefault", paragraph))


def _cell_margins() -> Element:
    return w("tblCellMar", *(w(side, w=CELL_PADDING * TWIPS_PER_POINT, type="dxa") for side in ("left", "right")))


def _table_style() -> list[Element]:
    lines = w("tblBorders", border("bottom", RULE, 0.5), border("insideH", RULE, 0.5))
    heading = w("tblStylePr", w("tcPr", w("tcBorders", border("bottom", MUTED, 0.75))), type="firstRow")
    return [w("tblPr", lines, _cell_margins()), heading]


class Numbering:
    """Makes Word's own bullets and numbers."""

    def __init__(self, document: Document) -> None:
        main = document.part
        if not any(relation.reltype == RELATIONSHIP_TYPE.NUMBERING for relation in main.rels.values()):
            part = NumberingPart(
                PackURI("/word/numbering.xml"), CONTENT_TYPE.WML_NUMBERING, w("numbering"), main.package
            )
            main.relate_to(part, RELATIONSHIP_TYPE.NUMBERING)
        self._root = main.numbering_part.element
        self._bullets: dict[str, int] = {}

    def bullets(self, shape: str, colour: str | None = None) -> int:
        if shape not in self._bullets:
            self._bullets[shape] = self._add("bullet", [shape] * _LIST_LEVELS, 1, colour)
        return self._bullets[shape]

    def numbers(self, start: int) -> int:
        return self._add("decimal", [f"%{level + 1}." for level in range(_LIST_LEVELS)], start, None)

    def _add(self, kind: str, markers: list[str], start: int, colour: str | None) -> int:
        levels = [
            w(
                "lvl",
                w("start", val=start),
                w("numFmt", val=kind),
                w("lvlText", val=marker),
                w("pPr", w("ind", left=LIST_INDENT * (level + 1), hanging=LIST_INDENT)),
                w("rPr", w("color", val=colour)) if colour else None,
                ilvl=level,
            )
            for level, marker in enumerate(markers)
        ]
        earlier = self._root.xpath("w:numPicBullet | w:abstractNum")
        identifier = max(map(int, self._root.xpath("w:abstractNum/@w:abstractNumId")), default=0) + 1
        self._root.insert(len(earlier), w("abstractNum", *levels, abstractNumId=identifier))
        return int(self._root.add_num(identifier).numId)
