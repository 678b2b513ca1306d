"""Pictures, and the names of drawings. Source: the remarks in the typings."""

import base64
import io
import zipfile

from lxml import etree
from openpyxl.drawing.image import Image

from tests.hosts.excel import extended_charts
from tests.hosts.excel.anchors import Placed, anchor_at, drawing_parts
from tests.hosts.excel.collections import ChartCollection, ShapeCollection
from tests.hosts.excel.workbook import Workbook
from tests.hosts.members import members_of
from tests.hosts.officejs.batches import OfficeRefusal


class Shape(Placed):
    type = "Image"
    lock_aspect_ratio = True
    alt_text_description = property(
        lambda self: self.drawn.description, lambda self, text: setattr(self.drawn, "description", text)
    )

    def delete(self):
        self.worksheet.sheet._images.remove(self.drawn)


class Named:
    def get_item_or_null_object(self, key):
        return next((each for each in self.items if key in (each.name, each.id)), None)

    def get_item(self, key):
        if (found := self.get_item_or_null_object(key)) is None:
            raise OfficeRefusal("ItemNotFound")
        return found


members_of(ChartCollection)(Named)
members_of(ShapeCollection)(Named)


@members_of(ShapeCollection)
class _:
    items = property(lambda self: [Shape(self.worksheet, image) for image in self.worksheet.sheet._images])

    def add_image(self, encoded):
        image = Image(io.BytesIO(base64.b64decode(encoded)))
        if image.format not in ("png", "jpeg"):
            raise OfficeRefusal("InvalidArgument")
        image.anchor = anchor_at(self.worksheet.sheet, 0, 0, image.width * 0.75, image.height * 0.75)
        image.label, image.description = f"Picture {self.get_count() + 1}", ""
        self.worksheet.sheet.add_image(image)
        return Shape(self.worksheet, image)


def identities(root, tag):
    """In the order in which openpyxl reads them."""
    return [
        each
        for kind in ("absolute", "oneCell", "twoCell")
        for each in root.iterfind(f"{{*}}{kind}Anchor/{{*}}{tag}/*/{{*}}cNvPr")
    ]


@Workbook.on("opened")
def _(workbook, content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist() if "/worksheets/sheet" not in name}
    for sheet in workbook.book.worksheets:
        for drawn in [*sheet._charts, *sheet._images]:
            drawn.label, drawn.description = "Drawing", ""
    for name, part in drawing_parts(parts).items() if "xl/workbook.xml" in parts else ():
        if (sheet := workbook.book[name]) in workbook.book.worksheets:
            root = etree.fromstring(parts[part])
            for drawings, tag in ((sheet._charts, "graphicFrame"), (sheet._images, "pic")):
                for drawn, identity in zip(drawings, identities(root, tag), strict=False):
                    drawn.label, drawn.description = identity.get("name"), identity.get("descr", "")
            sheet._charts += extended_charts.read(workbook.book, parts, part)


@Workbook.on("exported")
def _(workbook, parts):
    for name, part in drawing_parts(parts).items():
        if (sheet := workbook.book[name]) in workbook.book.worksheets:
            root = etree.fromstring(parts[part])
            for drawings, tag in ((sheet._charts, "graphicFrame"), (sheet._images, "pic")):
                ordered = sorted(drawings, key=lambda drawn: drawn.anchor.tagname)
                for drawn, identity in zip(ordered, identities(root, tag), strict=True):
                    identity.attrib.update({"name": drawn.label, "descr": getattr(drawn, "description", "")})
                    if isinstance(drawn, extended_charts.Extended):
                        extended_charts.write(drawn, parts, part, identity.getparent().getparent())
            parts[part] = etree.tostring(root)
