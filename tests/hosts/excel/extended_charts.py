"""The charts of Office 2016, which openpyxl lacks. One is kept as a bar chart, and saved as [MS-ODRAWXML] describes."""

import posixpath
from xml.sax.saxutils import escape

from lxml import etree
from openpyxl.chart import BarChart
from openpyxl.chart.data_source import AxDataSource, NumDataSource, NumRef, StrRef
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.legend import Legend
from openpyxl.chart.series import Series, SeriesLabel
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, OneCellAnchor
from openpyxl.drawing.xdr import XDRPositiveSize2D

from tests.hosts.excel.anchors import links_of

EXTENDED = "http://schemas.microsoft.com/office/drawing/2014/chartex"
COMPATIBILITY = "http://schemas.openxmlformats.org/markup-compatibility/2006"
LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
LAYOUTS = {
    "Pareto": ["clusteredColumn", "paretoLine"],
    "Histogram": ["clusteredColumn"],
    "Waterfall": ["waterfall"],
    "Boxwhisker": ["boxWhisker"],
    "Treemap": ["treemap"],
    "Funnel": ["funnel"],
    "Sunburst": [],
}
BIN_SIZES = {"BinWidth": ("binSize", "width"), "BinCount": ("binCount", "count")}


class Extended(BarChart):
    __elements__ = BarChart.__elements__
    __nested__ = BarChart.__nested__
    __attrs__ = BarChart.__attrs__

    def __init__(self, name="Waterfall"):
        super().__init__()
        self.name, self.legend, self.totals, self.bins = name, None, set(), {}


def title_of(owner):
    rich = owner.title and owner.title.tx and owner.title.tx.rich
    return "\n".join("".join(run.t for run in line.r) for line in rich.p) if rich else ""


def read_bins(root):
    bins = {"type": "Category"} if root.find(".//{*}aggregation") is not None else {}
    for kind, (tag, member) in BIN_SIZES.items():
        for size in root.iter(f"{{*}}{tag}"):
            bins |= {"type": kind, member: size.get("val")}
    for binning in root.iter("{*}binning"):
        for tail in {"underflow", "overflow"} & set(binning.attrib):
            bins |= {f"allow_{tail}": True, f"{tail}_value": binning.get(tail)}
    return bins


def layout_of(chart):
    bins = chart.bins
    if chart.name == "Waterfall":
        return "<subtotals>{}</subtotals>".format("".join(f'<idx val="{index}"/>' for index in sorted(chart.totals)))
    if chart.name not in ("Histogram", "Pareto") or bins.get("type") == "Category":
        return "<aggregation/>" if bins else ""
    tails = "".join(
        ' {}="{}"'.format(tail, bins[f"{tail}_value"])
        for tail in ("underflow", "overflow")
        if bins.get(f"allow_{tail}")
    )
    tag, member = BIN_SIZES.get(bins.get("type"), (None, None))
    size = f'<{tag} val="{bins[member]}"/>' if tag else ""
    return f"<binning{tails}>{size}</binning>"


def read(book, parts, drawing):
    def cells(formula):
        return book.defined_names[formula].attr_text if formula in book.defined_names else formula

    for link in etree.fromstring(parts[drawing]).iter(f"{{{EXTENDED}}}chart"):
        root, chart = etree.fromstring(parts[links_of(parts, drawing)[link.get(LINK)][1]]), Extended()
        layouts = [each.get("layoutId") for each in root.iter("{*}series")]
        chart.name = next(name for name, known in LAYOUTS.items() if known == layouts[: len(known)])
        chart.bins = read_bins(root)
        anchor = next(link.iterancestors("{*}oneCellAnchor", "{*}twoCellAnchor"))
        size = anchor.find("{*}ext")
        chart.anchor = OneCellAnchor(
            AnchorMarker.from_tree(anchor[0]),
            XDRPositiveSize2D(1, 1) if size is None else XDRPositiveSize2D.from_tree(size),
        )
        chart.label, chart.title = anchor.find(".//{*}cNvPr").get("name"), root.findtext("{*}chart/{*}title//{*}v")
        name, labels, values = (cells(root.findtext(f".//{{*}}{tag}/{{*}}f")) for tag in ("txData", "strDim", "numDim"))
        label = SeriesLabel(StrRef(name)) if name else SeriesLabel(v=root.findtext(".//{*}series//{*}v"))
        chart.ser = [Series(tx=label, cat=labels and AxDataSource(NumRef(labels)), val=NumDataSource(NumRef(values)))]
        chart.dLbls = DataLabelList(showVal=root.find(".//{*}dataLabels") is not None)
        chart.legend = next((Legend(each.get("pos")) for each in root.iter("{*}legend")), None)
        chart.totals = {int(each.get("val")) for each in root.iterfind(".//{*}subtotals/{*}idx")}
        yield chart


def write(chart, parts, drawing, frame):
    (series,), data = chart.ser, frame.find(".//{*}graphicData")
    link, part = links_of(parts, drawing)[data[0].get(LINK)]
    source, text = (series.tx.strRef, series.tx.v) if series.tx else (None, "Series1")
    name = f"<f>{escape(source.f)}</f>" if source else f"<v>{escape(text)}</v>"
    labels = f'<strDim type="cat"><f>{escape(series.cat.numRef.f)}</f></strDim>' if series.cat else ""
    title = f"<title><tx><txData><v>{escape(title_of(chart))}</v></txData></tx></title>" if chart.title else ""
    layout, *line = LAYOUTS[chart.name]
    labelled = series.dLbls or chart.dLbls
    parts[part] = (
        f'<chartSpace xmlns="{EXTENDED}"><chartData><data id="0">{labels}<numDim type="val">'
        f"<f>{escape(series.val.numRef.f)}</f></numDim></data></chartData><chart>{title}<plotArea><plotAreaRegion>"
        f'<series layoutId="{layout}"><tx><txData>{name}</txData></tx>'
        f'{"<dataLabels/>" * bool(labelled and labelled.showVal)}<dataId val="0"/>'
        f"<layoutPr>{layout_of(chart)}</layoutPr></series>"
        + "".join(f'<series layoutId="{each}" ownerIdx="0"/>' for each in line)
        + "</plotAreaRegion></plotArea>"
        + (f'<legend pos="{chart.legend.position}"/>' if chart.legend else "")
        + "</chart></chartSpace>"
    ).encode()
    link.set("Type", "http://schemas.microsoft.com/office/2014/relationships/chartEx")
    parts[f"{posixpath.dirname(drawing)}/_rels/{posixpath.basename(drawing)}.rels"] = etree.tostring(link.getparent())
    types = etree.fromstring(parts["[Content_Types].xml"])
    types.find(f"*[@PartName='/{part}']").set("ContentType", "application/vnd.ms-office.chartex+xml")
    parts["[Content_Types].xml"] = etree.tostring(types)
    data.set("uri", EXTENDED)
    data[0].tag = f"{{{EXTENDED}}}chart"
    frame.addprevious(choices := etree.Element(f"{{{COMPATIBILITY}}}AlternateContent"))
    etree.SubElement(choices, f"{{{COMPATIBILITY}}}Choice").append(frame)
