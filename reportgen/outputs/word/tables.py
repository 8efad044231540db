"""Tables, and the strip of key figures."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain

from docx.oxml.ns import qn
from docx.text.parfmt import ParagraphFormat

from reportgen.document.blocks import Block, Cell, KeyFigures, Paragraph, Row, Table, Text, flattened, joined
from reportgen.outputs.word.columns import GAP_AFTER_NUMBER, columns_after_numbers, fitted
from reportgen.outputs.word.markup import SHADE, TWIPS_PER_POINT, Element, flag, shading, w
from reportgen.outputs.word.styles import CELL_PADDING, Styles
from reportgen.outputs.word.text import Setting, TextWriter

MOST_COLUMNS = 63
"""Word will not open a file with a wider table."""
_MOST_ROWS_KEPT_TOGETHER = 10
_LONGEST_UNSPLIT_ROW = 1500
"""In characters."""
_FORM_ROW, _SIGNATURE_ROW = 22, 42
"""Heights in points."""
_ALIGNMENTS = {"number": "right", "mark": "center"}


class TableWriter:
    def __init__(
        self, text: TextWriter, styles: Styles, write: Callable[[list[Block], Setting], list[Element]]
    ) -> None:
        """`write` gives the paragraphs for the blocks in a cell."""
        self._text, self._styles, self._write = text, styles, write

    def table(self, table: Table, width: float, keep_with_next: bool = False) -> list[Element]:
        if table.columns > MOST_COLUMNS:
            left, right = _columns(table, 0, MOST_COLUMNS), _columns(table, MOST_COLUMNS, table.columns)
            return [*self.table(left, width), *self.table(right, width)]
        fit, indented, rows = fitted(table, width), columns_after_numbers(table), table.rows
        written = []
        for index, row in enumerate(rows):
            is_heading = index < len(table.head)
            # A short table stays on one page, and a long one leaves no row alone on a page.
            kept = len(rows) <= _MOST_ROWS_KEPT_TOGETHER or index <= len(table.head) or index == len(rows) - 2
            setting = Setting(
                "Report Table Heading" if is_heading or row.chosen else "Report Table Text",
                keep_with_next=(kept if index < len(rows) - 1 else keep_with_next) and _is_short(row),
                size=fit.text_size,
            )
            cells = self._cells(row, fit.widths, indented, setting, at_bottom=is_heading or table.is_form)
            written.append(_row(cells, is_heading, _is_short(row), _height(row) if table.is_form else None))
        return self._framed(fit.widths, written, has_heading=bool(table.head), keep_with_next=keep_with_next)

    def key_figures(self, keys: KeyFigures, room: float) -> list[Element]:
        widths = [room / len(keys.figures)] * len(keys.figures)
        cells = []
        for key, width in zip(keys.figures, widths, strict=True):
            lines = [("Report Key Figure", key.figure), ("Report Table Text", key.meaning), ("Report Note", key.detail)]
            paragraphs = [self._text.worded(Setting(style), text) for style, text in lines if text]
            cells.append(w("tc", w("tcPr", _width("tcW", width), shading(SHADE)), *(paragraphs or [w("p")])))
        return self._framed(widths, [_row(cells, False, True, None)], has_heading=False)

    def side_by_side(self, contents: list[list[Element]], width: float) -> list[Element]:
        """A table without lines, with a cell of this width for each list of paragraphs."""
        # The row is never split, and a caption that kept with the next would tie it to what follows the table.
        for paragraph in chain.from_iterable(contents):
            ParagraphFormat(paragraph).keep_with_next = False
        cells = [w("tc", w("tcPr", _width("tcW", width)), *paragraphs) for paragraphs in contents]
        return self._framed([width] * len(cells), [_row(cells, False, True, None)], False, style="Report Layout")

    def kept_together(self, paragraphs: list[Element], width: float) -> list[Element]:
        """In a row that is never split. LibreOffice can break a long chain of paragraphs that keep with the next."""
        for paragraph in paragraphs:
            ParagraphFormat(paragraph).keep_with_next = False
        margins = w("tcMar", _width("left", 0), _width("right", 0))
        cell = w("tc", w("tcPr", _width("tcW", width), margins), *paragraphs)
        return self._framed([width], [_row([cell], False, True, None)], False, style="Report Layout")

    def beside(self, story: list[Element], figure: list[Element], width: float, gutter: float) -> list[Element]:
        """A table without lines, whose text lines up with that around it, and may run on to the next page."""
        for element in chain(story, figure):
            if element.tag == qn("w:p"):
                ParagraphFormat(element).keep_with_next = False
        margins = w("tcMar", _width("left", 0), _width("right", 2 * CELL_PADDING + gutter))
        cells = [
            w("tc", w("tcPr", _width("tcW", width), margins), *story),
            w("tc", w("tcPr", _width("tcW", width)), *figure),
        ]
        return self._framed([width, width], [_row(cells, False, False, None)], False, style="Report Layout")

    def _cells(
        self, row: Row, widths: list[float], indented: set[int], setting: Setting, at_bottom: bool
    ) -> list[Element]:
        cells, column = [], 0
        for cell in [*row.cells, *[Cell()] * (len(widths) - row.columns)]:
            width = sum(widths[column : column + cell.columns])
            properties = w(
                "tcPr",
                _width("tcW", width),
                w("gridSpan", val=cell.columns) if cell.columns > 1 else None,
                shading(SHADE) if row.chosen else None,
                w("vAlign", val="bottom") if at_bottom else None,
            )
            aligned = replace(
                setting, alignment=_ALIGNMENTS.get(cell.role), cell_width=max(width - 2 * CELL_PADDING, 1)
            )
            if cell.role == "text" and column in indented:
                aligned = replace(aligned, indent=GAP_AFTER_NUMBER * TWIPS_PER_POINT)
            elif cell.role == "range":
                aligned = replace(aligned, style="Report Table Text")
            blocks: list[Block] = [Paragraph(_muted(flattened(cell.blocks)))] if cell.role == "range" else cell.blocks
            cells.append(w("tc", properties, *(self._write(blocks, aligned) or [self._text.paragraph(aligned)])))
            column += cell.columns
        return cells

    def _framed(
        self,
        widths: list[float],
        rows: list[Element],
        has_heading: bool,
        keep_with_next: bool = False,
        style: str = "Report Table",
    ) -> list[Element]:
        """With a thin paragraph after it, without which Word would join it to a table that follows."""
        properties = w(
            "tblPr",
            w("tblStyle", val=self._styles.id(style, "table")),
            _width("tblW", sum(widths)),
            w("tblLayout", type="fixed"),
            w("tblLook", val="0620" if has_heading else "0600", firstRow=int(has_heading), noHBand=1, noVBand=1),
        )
        grid = w("tblGrid", *(w("gridCol", w=int(width * TWIPS_PER_POINT)) for width in widths))
        return [w("tbl", properties, grid, *rows), self._text.paragraph(Setting("Report Spacer", keep_with_next))]


def _row(cells: list[Element], is_heading: bool, unsplit: bool, height: float | None) -> Element:
    least_height = w("trHeight", val=round(height * TWIPS_PER_POINT), hRule="atLeast") if height else None
    return w("tr", w("trPr", flag("cantSplit", unsplit), least_height, flag("tblHeader", is_heading)), *cells)


def _width(tag: str, points: float) -> Element:
    return w(tag, w=int(points * TWIPS_PER_POINT), type="dxa")


def _height(row: Row) -> float:
    return _SIGNATURE_ROW if any(cell.role == "signature" for cell in row.cells) else _FORM_ROW


def _is_short(row: Row) -> bool:
    return sum(len(span.text) for cell in row.cells for span in flattened(cell.blocks)) <= _LONGEST_UNSPLIT_ROW


def _muted(text: Text) -> Text:
    return joined(replace(span, aside=True) for span in text)


def _columns(table: Table, start: int, end: int) -> Table:
    def cut(rows: list[Row]) -> list[Row]:
        return [Row([replace(cell, columns=1) for cell in row.by_column(end)[start:end]], row.chosen) for row in rows]

    return replace(table, head=cut(table.head), body=cut(table.body))
