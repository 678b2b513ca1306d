"""Shapes. Sources: the pages on ChartObjects.Add, Shapes.AddChart2 and Shapes.AddPicture."""

import base64
from types import SimpleNamespace

from tests.hosts.com.applications import Collection, local_path
from tests.hosts.com.excel.charts import Chart, chart_type
from tests.hosts.com.excel.ranges import Range
from tests.hosts.com.excel.workbook import Worksheet
from tests.hosts.com.object_model import constant
from tests.hosts.members import forwarded, members_of


class Shape:
    Name, AlternativeText = forwarded("name"), forwarded("alt_text_description")
    Left, Top, Width, Height = (forwarded(side, ours=float) for side in ("left", "top", "width", "height"))
    LockAspectRatio = forwarded("lock_aspect_ratio", bool)
    Chart = property(lambda self: Chart(self.content))

    def __init__(self, content, kind, box=(), com_type="Shape"):
        self.content, self.com_type, self.Type = content, com_type, constant("office", "MsoShapeType", kind)
        for side, length in zip(("left", "top", "width", "height"), box, strict=False):
            setattr(content, side, length)

    def Delete(self):
        self.content.delete()


class Shapes(Collection):
    def __init__(self, sheet):
        self.sheet = sheet.content
        charts = [Shape(each, "msoChart") for each in self.sheet.charts.items]
        others = [
            Shape(each, "msoPicture" if each.type == "Image" else "msoAutoShape") for each in self.sheet.shapes.items
        ]
        super().__init__("Shapes", [*others, *charts])

    def AddPicture(self, name, link, save, *box):
        assert save and not link
        return Shape(self.sheet.shapes.add_image(base64.b64encode(local_path(name).read_bytes())), "msoPicture", box)

    def AddChart2(self, style, kind, *box):
        """It plots the selection."""
        selected = self.sheet.workbook.get_active_cell()
        return Shape(self.sheet.charts.add(chart_type(kind), selected, "Columns"), "msoChart", box)


@members_of(Worksheet)
class _:
    Shapes = property(Shapes)

    def ChartObjects(self):
        def add(*box):
            """An empty chart."""
            chart = self.content.charts.add("ColumnClustered", self.content.get_range("A1"), "Columns")
            chart.drawn.ser, chart.drawn.title = [], None
            return Shape(chart, "msoChart", box, "ChartObject")

        return SimpleNamespace(com_type="ChartObjects", Add=add)


@members_of(Range)
class _:
    Left, Top = forwarded("left", ours=float), forwarded("top", ours=float)
