"""Blocks as the body of a Word document."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, pairwise, zip_longest

from docx.document import Document
from docx.shared import Pt

from reportgen.charts.gallery import Gallery
from reportgen.document import blocks as b
from reportgen.outputs.archive import unzipped, zipped
from reportgen.outputs.word.arranging import Arranged, Beside, Pair, opens_a_section, paired, with_page_one_split
from reportgen.outputs.word.frame import add_running_text, empty_document, set_properties, text_area
from reportgen.outputs.word.markup import (
    STATUS_COLOURS,
    TWIPS_PER_POINT,
    Element,
    field,
    field_end,
    field_start,
    for_word_only,
    run,
    w,
)
from reportgen.outputs.word.pictures import bitmap_of
from reportgen.outputs.word.styles import CELL_PADDING, LIST_INDENT, Numbering, Styles
from reportgen.outputs.word.tables import TableWriter
from reportgen.outputs.word.text import Setting, TextWriter
from reportgen.results.portfolio import Results

_ROLE_STYLES = {
    "kicker": "Report Kicker",
    "tested": "Report Scope",
    "verdict": "Report Headline",
    "answer": "Report Answer",
    "note": "Report Note",
    "terms": "Report Terms",
    "code": "Report Code",
}
_NO_NUMBERING = (0, 0)
_DEEPEST_LIST = 8
_MOST_FORMS_ON_A_PAGE = 2
_TALLEST_PICTURE = 0.8
"""As a share of the page."""
_GUTTER = 12
"""Between text and the chart beside it, in points."""
_FIRST_ID = 10_000
"""Of pictures and bookmarks, clear of any in a house template's header."""


def word_document(results: Results, blocks: list[b.Block], gallery: Gallery) -> bytes:
    document = empty_document(results.look)
    styles = Styles(document, results.look.accent)
    set_properties(document, results.title, results.id, results.date)
    add_running_text(document, styles, results.look, results.title, results.id)
    writer = _BodyWriter(document, styles, b.outline(blocks), gallery)
    document.element.body[:0] = writer.write(with_page_one_split(blocks), Setting())
    buffer = io.BytesIO()
    document.save(buffer)
    return zipped(unzipped(buffer.getvalue()))


class _BodyWriter:
    def __init__(self, document: Document, styles: Styles, outline: list[b.Heading], gallery: Gallery) -> None:
        self._part, self._outline, self._gallery = document.part, outline, gallery
        self._width, self._height = text_area(document)
        self._text = TextWriter(document, styles, outline)
        self._tables = TableWriter(self._text, styles, self.write)
        self._numbering = Numbering(document)
        self._ids = count(_FIRST_ID)
        self._starting_a_page = _after_the_signatures(outline)

    def write(self, blocks: Sequence[Arranged], setting: Setting) -> list[Element]:
        """`setting` is that of a plain paragraph in this place."""
        elements, laid_out, forms_to_keep = [], paired(blocks), 0
        for block, following in zip_longest(laid_out, laid_out[1:]):
            if opens_a_section(block):
                forms_to_keep = _MOST_FORMS_ON_A_PAGE if block.anchor == "approval" else 0
            elif isinstance(block, b.Table) and block.is_form:
                forms_to_keep -= 1
            has_note = isinstance(block, b.Table) and isinstance(following, b.Paragraph) and following.role == "note"
            # Signatures stay on one page with what is being decided.
            is_kept = has_note or (forms_to_keep > 0 and following is not None and not opens_a_section(following))
            elements += self._block(block, replace(setting, keep_with_next=True) if is_kept else setting)
        return elements

    def _block(self, block: Arranged, setting: Setting) -> list[Element]:
        match block:
            case Pair():
                width = (setting.cell_width or self._width) / 2
                in_cell = replace(setting, cell_width=width - 2 * CELL_PADDING)
                return self._tables.side_by_side([self._figure(figure, in_cell) for figure in block.figures], width)
            case Beside():
                width = self._width / 2
                story = self.write(block.story, replace(setting, cell_width=width - 2 * CELL_PADDING - _GUTTER))
                figure = self._figure(block.figure, replace(setting, cell_width=width - 2 * CELL_PADDING))
                return self._tables.beside(story, figure, width, _GUTTER)
            case b.Heading():
                return [self._heading(block)]
            case b.Paragraph():
                style = _ROLE_STYLES.get(block.role, setting.style)
                kept = setting.keep_with_next or block.role == "answer"
                return [self._text.worded(replace(setting, style=style, keep_with_next=kept), block.text)]
            case b.ItemList():
                return self._list(block, setting)
            case b.Table():
                caption = self._caption(block.number, block.caption) if block.caption_shown else []
                return [*caption, *self._tables.table(block, setting.cell_width or self._width, setting.keep_with_next)]
            case b.Figure():
                return self._figure(block, setting)
            case b.KeyFigures():
                return self._tables.key_figures(block, setting.cell_width or self._width)
            case b.Panel():
                style = "Report Status" if block.status else "Quote"
                return self.write(block.blocks, replace(setting, style=style, status=block.status))
            case b.Contents():
                return self._contents(block)

    def _heading(self, heading: b.Heading) -> Element:
        """Sections keep the numbers that they have in the PDF, so a house style's own numbering is turned off."""
        runs = self._text.runs(_with_number(heading))
        if heading.level == 0:
            return self._text.paragraph(Setting("Title"), *runs)
        if heading.role == "other":
            style = f"heading {max(heading.level, 2)}"
            return self._text.paragraph(Setting(style, keep_with_next=True, marker=_NO_NUMBERING), *runs)
        identifier = next(self._ids)
        start = w("bookmarkStart", id=identifier, name=self._text.bookmarks[heading.anchor])
        new_page = heading.anchor in self._starting_a_page
        setting = Setting("heading 1", keep_with_next=True, new_page=new_page, marker=_NO_NUMBERING)
        return self._text.paragraph(setting, start, *runs, w("bookmarkEnd", id=identifier))

    def _list(self, listed: b.ItemList, setting: Setting) -> list[Element]:
        level = min((setting.indent or 0) // LIST_INDENT, _DEEPEST_LIST)
        numbers = None if listed.start is None else self._numbering.numbers(listed.start)
        if setting.style == "Normal":
            setting = replace(setting, style="List Number" if numbers else "List Bullet")
        elements = []
        for item in listed.items:
            shape, colour = (b.SHAPES[item.status], STATUS_COLOURS[item.status]) if item.status else ("•", None)
            marker = (level, numbers or self._numbering.bullets(shape, colour))
            opens_with_text = item.blocks and isinstance(item.blocks[0], b.Paragraph)
            first, *rest = item.blocks if opens_with_text else [b.Paragraph(()), *item.blocks]
            elements += self._block(first, replace(setting, marker=marker, indent=None))
            elements += self.write(rest, replace(setting, marker=_NO_NUMBERING, indent=LIST_INDENT * (level + 1)))
        return elements

    def _caption(self, number: str, text: b.Text) -> list[Element]:
        """Its number is a field, so that Word can list the captions and refer to them."""
        runs = self._text.runs(text)
        if parts := re.fullmatch(r"(\w+)\s(\d+)(.*)", number):
            runs[:0] = [run(f"{parts[1]} "), *field(f"SEQ {parts[1]} \\* ARABIC", parts[2]), run(f"{parts[3]} ")]
        elif number:
            runs.insert(0, run(f"{number} "))
        return [self._text.paragraph(Setting("caption", keep_with_next=True), *runs)] if runs else []

    def _figure(self, figure: b.Figure, setting: Setting) -> list[Element]:
        picture = figure.picture
        if bitmap := bitmap_of(picture, self._gallery):
            room = setting.cell_width or self._width - (setting.indent or 0) / TWIPS_PER_POINT
            bitmap = bitmap.within(room, self._height * _TALLEST_PICTURE)
            inline = self._part.new_pic_inline(io.BytesIO(bitmap.content), Pt(bitmap.width), Pt(bitmap.height))
            # Without these, LibreOffice puts a margin round the picture, which pushes it out of a cell.
            inline.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
            identifier = next(self._ids)
            inline.docPr.attrib.update({"id": str(identifier), "name": f"Picture {identifier}", "descr": picture.alt})
            content = w("r", w("drawing", inline))
        else:
            content = run(picture.alt)
        alignment = "right" if isinstance(picture, b.Image) and picture.is_logo else None
        place = Setting(
            "Report Figure",
            keep_with_next=bool(figure.caption),
            indent=setting.indent,
            alignment=alignment,
        )
        note = [self._text.worded(Setting("Report Note"), figure.caption)] if figure.caption else []
        return [*self._caption(figure.number, figure.title), self._text.paragraph(place, content), *note]

    def _contents(self, contents: b.Contents) -> list[Element]:
        setting = Setting("toc 1", tab=round(self._width * TWIPS_PER_POINT))
        entries = []
        for heading in self._outline:
            bookmark = self._text.bookmarks[heading.anchor]
            words = run(b.plain_text(_with_number(heading)) + "\t")
            link = w("hyperlink", words, *field(f"PAGEREF {bookmark} \\h", ""), anchor=bookmark)
            entries.append(self._text.paragraph(setting, link))
        if entries:
            # LibreOffice works out page references as it opens a file, but not those inside a contents field.
            entries[0].insert(1, for_word_only(*field_start('TOC \\o "1-1" \\h \\z')))
            entries[-1].append(for_word_only(field_end()))
        # A page break would leave a page nearly empty whenever page one ran over.
        title = Setting("TOC Heading", marker=_NO_NUMBERING)
        return self._tables.kept_together([self._text.worded(title, contents.title), *entries], self._width)


def _after_the_signatures(outline: list[b.Heading]) -> set[str | None]:
    return {after.anchor for before, after in pairwise(outline) if before.anchor == "approval"}


def _with_number(heading: b.Heading) -> b.Text:
    return (b.Span(f"{heading.number}\u2002"), *heading.text) if heading.number else heading.text
