"""Every argument that takes a colour, in every app and on every back end, as other libraries read the saved file.

The documents start from those libraries' own themes, whose colours are not the ones that we fall back on.
"""

import io
import zipfile

import docx
import openpyxl
import pptx
import pytest
from docx.oxml.ns import qn
from pydantic import TypeAdapter

from office_mcp.common.colours import parse_colour
from office_mcp.engine.apps import app_named

RED = ["FF0000", "#ff0000", "red"]
ACCENT1, TEXT2 = "4F81BD", "1F497D"


def editor(agent, back_end, office=None):
    """Returns a function that makes an edit through a back end, and gives the receipt and the bytes then saved."""

    def edit(path, *operations):
        document = office and office.open(path)
        receipt = agent.edit(path, *operations)
        assert receipt.head["backend"] == back_end and "read_back_from_copy" not in receipt.kinds("warnings")
        return receipt, io.BytesIO(document.export() if document else path.read_bytes())

    return edit


def stored(colour):
    return colour.theme if colour.type == "theme" else colour.rgb[2:]


def check_excel(back_end, edited, folder):
    book = openpyxl.Workbook()
    book.active.append(["Name", "Fee"])
    book.active.append(["Acme", 5])
    book.create_sheet("Other")
    book.save(path := folder / "book.xlsx")
    colours, rule = [*RED, "accent1", "text2"], {"op": "add_conditional_format", "range": "Other!H1:H3"}
    groups = [{"label": "Who", "columns": "A:A", "color": "red"}, {"label": "What", "columns": "B:B", "color": "text2"}]
    receipt, saved = edited(
        path,
        {"op": "add_grouped_header", "range": "Sheet!A1:B2", "groups": groups},
        *(
            {"op": "format_range", "range": f"Other!B{2 * at}", "font_color": colour, "fill_color": colour}
            | {"borders": [{"edges": ["left"], "color": colour}]}
            for at, colour in enumerate(colours, 1)
        ),
        {"op": "set_tab_color", "sheet": "Sheet", "color": "red"},
        {"op": "set_tab_color", "sheet": "Other", "color": "accent1"},
        rule | {"kind": "duplicates", "format": {"font_color": "accent1", "fill_color": "text2"}},
        rule | {"kind": "color_scale", "colors": ["FF0000", "red", "accent1"]},
        rule | {"kind": "data_bar", "colors": ["text2"]},
    )

    accent, text = (ACCENT1, TEXT2) if back_end == "addin" else (4, 3)
    first, other = openpyxl.load_workbook(saved)
    for at, expected in enumerate(["FF0000"] * 3 + [accent, text], 1):
        cell = other.cell(2 * at, 2)
        assert [stored(each) for each in (cell.font.color, cell.fill.fgColor, cell.border.left.color)] == [expected] * 3
    assert [stored(cell.fill.fgColor) for cell in first[1]] == ["FF0000", text]
    assert stored(first["B1"].font.color) == "FFFFFF"
    assert [stored(sheet.sheet_properties.tabColor) for sheet in (first, other)] == ["FF0000", accent]
    rules = {each.type: each for held in other.conditional_formatting for each in held.rules}
    highlight = rules["duplicateValues"].dxf
    assert (stored(highlight.font.color), stored(highlight.fill.bgColor)) == (accent, text)
    assert [stored(each) for each in rules["colorScale"].colorScale.color] == ["FF0000", "FF0000", accent]
    assert stored(rules["dataBar"].dataBar.color) == text
    assert ("theme_color_fixed" in receipt.kinds("warnings")) == (back_end == "addin")


def check_word(back_end, edited, folder):
    document, colours = docx.Document(), [*RED, "accent1", "text2"]
    for colour in colours:
        # Without the space, the stand-in for Word marks the text with xml:space when it is first read.
        document.add_paragraph(f"In {colour} ")
    document.add_table(2, 1)
    document.save(path := folder / "text.docx")
    receipt, saved = edited(
        path,
        *({"op": "format_text", "paragraph": at, "font_color": colour} for at, colour in enumerate(colours, 1)),
        {"op": "format_text", "paragraph": 1, "highlight": "#FF0000"},
        {"op": "format_text", "paragraph": 2, "highlight": "green"},
        {"op": "define_style", "name": "Warning", "font_color": "accent1"},
        {"op": "format_table", "table": 1, "row": 1, "fill_color": "red"},
        {"op": "format_table", "table": 1, "row": 2, "fill_color": "accent1"},
    )

    def read(element, value, theme):
        return element.get(qn(value)), element.get(qn(theme))

    document = docx.Document(saved)
    accent, text = (None, None) if back_end == "addin" else ("accent1", "text2")
    owners = [*(each.runs[0].element for each in document.paragraphs[:5]), document.styles["Warning"].element]
    found = [read(each.rPr.color, "w:val", "w:themeColor") for each in owners]
    assert found == [("FF0000", None)] * 3 + [(ACCENT1, accent), (TEXT2, text), (ACCENT1, accent)]
    assert document.element.xpath("//w:highlight/@w:val") == ["red", "green"]
    shades = [read(each, "w:fill", "w:themeFill") for each in document.element.xpath("//w:tcPr/w:shd")]
    assert shades == [("FF0000", None), (ACCENT1, "accent1" if back_end == "file" else None)]
    assert ("theme_color_fixed" in receipt.kinds("warnings")) == (back_end != "file")


def check_powerpoint(back_end, edited, folder):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    deck.save(path := folder / "deck.pptx")
    shape = {"op": "add_shape", "slide": 1, "text": "Word", "left": 0, "top": 0, "width": 99, "height": 99}
    _, saved = edited(
        path,
        *(shape | dict.fromkeys(["fill_color", "line_color", "font_color"], each) for each in [*RED, "accent1"]),
        {"op": "add_connector", "slide": 1, "start": [0, 200], "end": [99, 200], "line_color": "red"},
    )

    shapes = pptx.Presentation(saved).slides[0].shapes
    found = [each.element.xpath(".//a:solidFill/*/@val") for each in shapes]
    assert found == [["FF0000"] * 3] * 3 + [["accent1"] * 3, ["FF0000"]]


every_app = pytest.mark.parametrize("check", [check_excel, check_word, check_powerpoint])


@every_app
def test_a_closed_file_takes_every_form_of_colour(check, agent, folder):
    check("file", editor(agent, "file"), folder)


@every_app
def test_com_takes_every_form_of_colour(check, agent, com, folder):
    check("com", editor(agent, "com", com), folder)


@every_app
def test_a_pane_takes_every_form_of_colour(check, agent, office, folder):
    check("addin", editor(agent, "addin", office), folder)


def test_a_file_without_a_theme_gets_one_and_word_follows_its_colour_mapping(agent, folder):
    book, text = agent.create(folder / "new.xlsx"), agent.create(folder / "new.docx")
    agent.edit(book, {"op": "format_range", "range": "A1", "fill_color": "accent2"})
    written = {"op": "format_text", "paragraph": 1, "font_color": "accent2"}
    agent.edit(text, {"op": "insert_paragraphs", "text": "One"}, written)
    for path, home in ((book, "xl"), (text, "word")):
        with zipfile.ZipFile(path) as package:
            assert b'<a:accent2><a:srgbClr val="ED7D31"/>' in package.read(f"{home}/theme/theme1.xml")

    document = docx.Document()
    document.add_paragraph("Light on dark")
    document.settings.element.find(qn("w:clrSchemeMapping")).set(qn("w:t1"), "light2")
    document.save(text)
    agent.edit(text, written | {"font_color": "text1"})
    assert docx.Document(text).element.xpath("//w:r/w:rPr/w:color/@w:val") == ["EEECE1"]


def test_a_themed_rule_is_read_by_name_and_comes_back_with_undo(agent, com, folder):
    openpyxl.Workbook().save(path := folder / "book.xlsx")
    agent.edit(path, {"op": "add_conditional_format", "range": "A1:A3", "kind": "data_bar", "colors": ["accent3"]})
    book = com.open(path)
    agent.edit(path, {"op": "clear_conditional_formats", "range": "A1:A3"})
    agent.undo(path)
    [formats] = openpyxl.load_workbook(io.BytesIO(book.export())).active.conditional_formatting
    assert formats.rules[0].dataBar.color.theme == 6


@pytest.mark.parametrize("given", ["", "none", "reddish", "accent7", "#FF00", "#FFFF0000", "rgba(255, 0, 0, 9)"])
def test_what_is_no_colour_is_refused_with_the_forms_that_are(given):
    with pytest.raises(ValueError, match="#RRGGBB, a name such as red, or one of the theme's: text1"):
        parse_colour(given)


@pytest.mark.parametrize("app", ["excel", "word", "powerpoint"])
def test_every_argument_that_takes_a_colour_takes_the_same_forms(app):
    def models(annotation):
        if hasattr(annotation, "model_fields"):
            yield annotation
            for field in annotation.model_fields.values():
                yield from models(field.annotation)
        for argument in getattr(annotation, "__args__", ()):
            yield from models(argument)

    found = {model for operation in app_named(app).public_operations.values() for model in models(operation)}
    fields = {(model.__name__, name): each for model in found for name, each in model.model_fields.items()}
    coloured = {key: field for key, field in fields.items() if key[1].endswith(("color", "colors"))}
    assert coloured
    for key, field in coloured.items():
        adapter, given = TypeAdapter(field.rebuild_annotation()), [*RED, "Accent1"]
        validate, shape = adapter.validate_python, str(adapter.json_schema())
        if "ThemeColours" in shape:
            # A theme's own colours cannot be named after the theme.
            assert [validate({"accent1": each}).accent1 for each in RED] == ["#FF0000"] * 3, key
            continue
        if "'object'" in shape:
            name = "high" if "high" in shape else "#0000FF"
            found = [validate({name: each})[name] for each in given]
        else:
            found = validate(given) if "'array'" in shape else list(map(validate, given))
        assert found == ["#FF0000"] * 3 + ["accent1"], key
