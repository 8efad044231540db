import io
import os
import re
import shutil
import subprocess
import zipfile

import docx
import pypdf
import pytest
from docx.enum.text import WD_BREAK
from docx.shared import Cm, Pt
from PIL import Image

import reportgen
from reportgen.document import blocks as b
from reportgen.document.parser import parse
from reportgen.outputs.archive import unzipped, zipped
from reportgen.outputs.word.body import word_document
from reportgen.outputs.word.columns import fitted
from reportgen.outputs.word.pictures import bitmap_of
from tests.outputs.conftest import MARKUP
from tests.support import ROOT, evaluate, project, scored


def opened(content):
    return docx.Document(io.BytesIO(content))


def styled(document, name):
    return [paragraph for paragraph in document.paragraphs if paragraph.style.name == name]


def words(story):
    return "".join(story.part.element.xpath(".//w:t/text()"))


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def png(colour="red"):
    buffer = io.BytesIO()
    Image.new("RGB", (40, 20), colour).save(buffer, "PNG")
    return buffer.getvalue()


@pytest.fixture(scope="module")
def document(report):
    return opened(report.to_bytes("docx"))


def test_sections_are_headings_that_the_contents_field_lists(document):
    headings = [paragraph.text for paragraph in styled(document, "Heading 1")]
    assert styled(document, "Title")[0].text == "Made-up model"
    assert any(re.fullmatch(r"\d+\sWhere did the data come from\?", heading) for heading in headings)
    [listed] = [table.cell(0, 0) for table in document.tables if table.cell(0, 0).text.startswith("Contents")]
    assert [paragraph.text.strip() for paragraph in styled(listed, "toc 1")] == headings
    body = document.element.body
    [contents] = body.xpath(".//w:instrText[starts-with(., ' TOC ')]")
    assert contents.nsmap["w15"].endswith("/2012/wordml")
    marks = body.xpath(".//w:fldChar/@w:fldCharType")
    assert marks.count("begin") == marks.count("separate") == marks.count("end")
    assert set(body.xpath(".//w:hyperlink/@w:anchor")) == set(body.xpath(".//w:bookmarkStart/@w:name"))


def test_the_users_section_levels_and_approval_blocks_are_there(document):
    assert "All 600 cases came from the finance warehouse." in [paragraph.text for paragraph in document.paragraphs]
    cells = [cell.text for table in document.tables for row in table.rows for cell in row.cells]
    assert any(MARKUP in cell for cell in cells)
    assert cells.count("Signature") == 2


def test_tables_fit_the_page_and_repeat_their_headings(document):
    section = document.sections[0]
    room = section.page_width - section.left_margin - section.right_margin
    assert all(0.99 * room < sum(column.width for column in table.columns) < 1.001 * room for table in document.tables)
    feeds = next(table for table in document.tables if table.cell(0, 0).text == "Feed")
    assert [bool(row.xpath("w:trPr/w:tblHeader")) for row in feeds._tbl.tr_lst] == [True, False]


def test_a_wide_table_gets_smaller_text_and_prose_gives_way_to_numbers():
    [wide] = parse("<table><tr>" + "<td class=n>1,234,567</td>" * 11 + "</table>")
    assert 6 <= fitted(wide, 490).text_size < 8.5
    [mixed] = parse(f"<table><tr><td class=range>1,000 to 2,000</td><td>{'many words ' * 50}</td></table>")
    fit = fitted(mixed, 300)
    assert fit.text_size is None
    assert 60 < fit.widths[0] < 80


def test_a_table_wider_than_word_allows_is_split(report):
    blocks = parse("<table><tr>" + "".join(f"<td>{number}</td>" for number in range(70)) + "</table>")
    first, second = opened(word_document(report.evaluation, blocks, None)).tables
    assert (len(first.columns), [cell.text for cell in second.rows[0].cells]) == (63, [*map(str, range(63, 70))])


def test_a_table_inside_a_cell_fits_the_cell(report):
    blocks = parse("<table><tr><td>a few words</td><td><table><tr><td>b</td><td>c</td></table></td></table>")
    cell = opened(word_document(report.evaluation, blocks, None)).tables[0].cell(0, 1)
    assert sum(column.width for column in cell.tables[0].columns) < cell.width


def test_every_chart_has_alt_text(document):
    descriptions = document.element.xpath("//wp:docPr/@descr")
    assert len(descriptions) == len(document.inline_shapes) >= 3
    assert all(descriptions)


def test_a_pair_of_charts_stands_side_by_side(document):
    pairs = [table for table in document.tables if table.style.name == "Report Layout"]
    gain, lift = next(pair for pair in pairs if "Gain:" in pair.cell(0, 0).text).rows[0].cells
    assert "Lift:" in lift.text
    for cell in (gain, lift):
        [width] = cell._tc.xpath(".//wp:extent/@cx")
        assert 0.9 * cell.width < int(width) < cell.width


def test_a_caption_is_numbered_by_a_field_and_lists_are_words_own(report):
    blocks = parse("""<table><caption><span class=count>Table 3.</span> Rates</caption><tr><td>a</table>
    <ol start=4><li>fourth<ul><li>inner</li></ul></li></ol>""")
    document = opened(word_document(report.evaluation, blocks, None))
    assert styled(document, "Caption")[0].text == "Table 3. Rates"
    assert document.element.xpath("//w:instrText/text()") == [" SEQ Table \\* ARABIC "]
    assert document.element.xpath("//w:ilvl/@w:val") == ["0", "1"]
    assert document.part.numbering_part.element.xpath("w:abstractNum/w:lvl[1]/w:start/@w:val") == ["4", "1"]


def test_the_same_figures_give_the_same_bytes(report, tmp_path):
    (tmp_path / "results.json").write_bytes(report.to_bytes("json"))
    assert reportgen.load(tmp_path / "results.json").to_bytes("docx") == report.to_bytes("docx")
    assert {entry.date_time[0] for entry in zipfile.ZipFile(io.BytesIO(report.to_bytes("docx"))).infolist()} == {1980}


def test_an_svg_is_drawn_without_the_files_that_it_names(tmp_path):
    (tmp_path / "other.png").write_bytes(png("red"))
    svg = f"""<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><rect width="40" height="20" fill="blue"/>
    <image href="{tmp_path}/other.png" width="40" height="20"/></svg>"""
    bitmap = bitmap_of(b.Image("image/svg+xml", svg.encode(), ""), None)
    assert (bitmap.width, bitmap.height) == (30, 15)
    assert Image.open(io.BytesIO(bitmap.content)).getpixel((9, 9)) == (0, 0, 255, 255)


@pytest.fixture(scope="module")
def in_libreoffice(report, tmp_path_factory):
    """The text of each page, for the report and for the example with the fullest page one."""
    if not shutil.which("soffice") and not os.environ.get("REPORTGEN_REQUIRE_SERVICES"):
        pytest.skip("LibreOffice is not installed")
    folder = tmp_path_factory.mktemp("libreoffice")
    reports = {"report": report, "scorecard": reportgen.evaluate(ROOT / "configs/scorecard.yaml")}
    for name, made in reports.items():
        (folder / f"{name}.docx").write_bytes(made.to_bytes("docx"))
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", *(f"{name}.docx" for name in reports)]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=200)
    pages = {name: pypdf.PdfReader(folder / f"{name}.pdf").pages for name in reports}
    return {name: [" ".join(page.extract_text().split()) for page in pages[name]] for name in reports}


def test_page_one_fits_on_one_page_in_libreoffice(in_libreoffice):
    first, second, *_ = in_libreoffice["scorecard"]
    worries = first.partition("What should worry us?")[2]
    assert worries.count("(section ") == 4
    assert "Contents 1 Does it meet the criteria?" in second
    assert "(section " not in second.partition("Contents")[0]


def test_libreoffice_numbers_the_pages_and_the_contents(report, in_libreoffice):
    pages = in_libreoffice["report"]
    for number, page in enumerate(pages, 1):
        assert f"Report {report.evaluation.id} Page {number} of {len(pages)}" in page
        assert "Confidential · Draft" in page
    [approval] = [page for page in pages if "Signature" in page]
    assert "Who approves it?" in approval
    listed = re.search(r"come from\?[. ]+(\d+)", " ".join(pages))
    assert "come from? All 600 cases" in pages[int(listed[1]) - 1]


def house_template():
    """As a firm's would be: a cover with a header that later pages inherit, old text, and translated style ids."""
    house = docx.Document()
    house.styles["Heading 1"].font.size = Pt(31)
    house.styles["Heading 1"].style_id = "berschrift1"
    house.styles["Caption"].delete()
    house.sections[0].header.paragraphs[0].text = "Made-up Bank"
    house.sections[0].footer.paragraphs[0].add_run().add_picture(io.BytesIO(png()))
    old = house.add_paragraph("Last year's secret")
    old.add_run().add_break(WD_BREAK.PAGE)
    house.add_comment(old.runs, "A secret remark")
    house.add_picture(io.BytesIO(png("green")))
    house.core_properties.author = "A secret author"
    section = house.add_section()
    section.left_margin, section.different_first_page_header_footer = Cm(5), True
    return house


@pytest.mark.parametrize("suffix", ["docx", "dotx"])
def test_a_house_template_gives_styles_header_and_footer_and_is_stored(tmp_path, suffix):
    house = house_template()
    house.part.drop_rel(next(key for key, rel in house.part.rels.items() if rel.reltype.endswith("numbering")))
    files = unzipped(saved(house))
    if suffix == "dotx":
        files["[Content_Types].xml"] = files["[Content_Types].xml"].replace(b"document.main", b"template.main")
    (tmp_path / f"house.{suffix}").write_bytes(zipped(files))
    style = {"word_template": f"house.{suffix}", "marking": "Internal", "sections": ["data", "not_assessed"]}
    reportgen.evaluate(project(tmp_path, scored(200), style=style)).write(tmp_path / "out", "json")
    (tmp_path / f"house.{suffix}").unlink()

    report = reportgen.load(tmp_path / "out/results.json")
    document, parts = opened(report.to_bytes("docx")), unzipped(report.to_bytes("docx"))
    [section] = document.sections
    assert styled(document, "Heading 1")[0].style.font.size == Pt(31)
    assert document.styles["Caption"].base_style.name == "Normal"
    assert (words(section.header), words(section.first_page_header)) == ("Made-up BankInternal", "Internal")
    assert all(report.evaluation.id in words(footer) for footer in (section.footer, section.first_page_footer))
    assert section.left_margin.cm == pytest.approx(5, abs=0.01)
    assert png() in parts.values()
    assert png("green") not in parts.values()
    assert not any(b"secret" in part for part in parts.values())


def with_linked_picture():
    house = docx.Document()
    house.sections[0].header.part.relate_to("logo.png", docx.opc.constants.RELATIONSHIP_TYPE.IMAGE, is_external=True)
    return saved(house)


def with_part(name, change):
    files = unzipped(saved(docx.Document()))
    return zipped(files | {name: change(files.get(name))})


def with_macros(types):
    return types.replace(
        b"openxmlformats-officedocument.wordprocessingml.document.main", b"ms-word.document.macroEnabled.main"
    )


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (lambda: b"Plain text", "not a Word file"),
        (lambda: zipped({"a.txt": b""}), "not a Word file"),
        (lambda: saved(docx.Document())[:9000], "not a Word file"),
        (lambda: with_part("word/styles.xml", lambda xml: xml[:900]), "not a Word file"),
        (lambda: with_part("word/styles.xml", lambda xml: b"<other/>"), "not a Word file"),
        (lambda: with_part("[Content_Types].xml", with_macros), "macros"),
        (lambda: with_part("filler", lambda _: bytes(31_000_000)), "unpacks to over 30 MB"),
        (lambda: bytes(2_000_001), "over the limit of 2,000 KB"),
        (with_linked_picture, "links to a picture"),
    ],
)
def test_a_bad_template_is_refused_with_the_reason(tmp_path, content, expected):
    (tmp_path / "house.docx").write_bytes(content())
    with pytest.raises(reportgen.InputError, match=f"style.word_template is .*{expected}"):
        evaluate(scored(50), style={"word_template": str(tmp_path / "house.docx")})
