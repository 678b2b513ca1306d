"""Getting an embedded picture back from each app."""

import docx
import openpyxl
import pptx
import pytest
from openpyxl.drawing.image import Image as SheetImage
from PIL import Image

from tests.support.pictures import pictures


def in_word(path, files):
    document = docx.Document()
    for each in files:
        document.add_picture(each)
    document.save(path)


def in_excel(path, files):
    workbook = openpyxl.Workbook()
    for each in files:
        workbook.create_sheet().add_image(SheetImage(each), "A1")
    workbook.save(path)


def in_powerpoint(path, files):
    deck = pptx.Presentation()
    for each in files:
        deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_picture(each, 0, 0)
    deck.save(path)


@pytest.mark.parametrize(
    ("name", "build", "place"),
    [
        ("a.docx", in_word, {"in": "body"}),
        ("a.xlsx", in_excel, {"sheet": "Sheet2"}),
        ("a.pptx", in_powerpoint, {"slide": 2}),
    ],
)
def test_a_picture_comes_back_as_an_image_or_as_its_own_bytes(agent, folder, name, build, place):
    files = [folder / "red.png", folder / "blue.jpg"]
    for each in files:
        Image.new("RGB", (60, 40), each.stem).save(each)
    build(path := folder / name, list(map(str, files)))

    assert place.items() <= agent.read(path, "embedded_pictures")["pictures"][1].items()
    (image,) = pictures(agent.call("office_render", document=path, options={"picture": 1}).succeeded())
    assert image.size == (60, 40) and image.convert("RGB").getpixel((5, 5)) == (255, 0, 0)

    def export(target, number):
        return agent.call("office_export", document=path, target=folder / target, options={"picture": number})

    assert export("out.jpeg", 2).ok and (folder / "out.jpeg").read_bytes() == files[1].read_bytes()
    assert export("out.png", 2).ok and Image.open(folder / "out.png").format == "PNG"
    assert (export("wrong.gif", 2).code, export("none.png", 3).code) == ("INVALID_ARGUMENT", "ITEM_NOT_FOUND")
