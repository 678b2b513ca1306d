"""A table's borders and style options, styles that are linked to list levels, and protection (the VBA reference)."""

from docx.oxml.ns import qn

from tests.hosts.com.applications import colour_of
from tests.hosts.com.object_model import ComRefusal
from tests.hosts.com.word.document import Document
from tests.hosts.com.word.formats import ListLevel, Style, list_template
from tests.hosts.com.word.ranges import named
from tests.hosts.com.word.tables import Table
from tests.hosts.members import forwarded
from tests.hosts.word.markup import element, value
from tests.hosts.word.objects import members_of
from tests.hosts.word.structure import PROTECTIONS


class Border:
    def __init__(self, content):
        self.content = content

    LineStyle = forwarded("type", lambda number: named("WdLineStyle", number).removeprefix("wdLineStyle"))
    LineWidth = forwarded("width", lambda number: int(named("WdLineWidth", number)[11:-2]) / 100)
    Color = forwarded("color", colour_of)


class Borders:
    def __init__(self, table):
        self._table = table.content

    def Item(self, number):
        side = named("WdBorderType", number).removeprefix("wdBorder")
        return Border(self._table.get_border(f"Inside{side}" if side in ("Horizontal", "Vertical") else side))


@members_of(Table)
class _:
    Borders = property(Borders)
    ApplyStyleLastRow, ApplyStyleFirstColumn = forwarded("style_total_row"), forwarded("style_first_column")
    ApplyStyleRowBands = forwarded("style_banded_rows")


@members_of(ListLevel)
class _:
    def _unlink(self, name):
        assert not name, "only taking a link away is modelled"
        link = self._level.find(qn("w:pStyle"))
        self.styles.xpath(f"w:style[@w:styleId='{link.get(qn('w:val'))}']")[0].pPr.remove_all("w:numPr")
        self._level.remove(link)

    LinkedStyle = property(None, _unlink)


@members_of(Style)
class _:
    _element = property(lambda self: self.content._style.element)

    def LinkToListTemplate(self, template, level):
        document, style = self.content.document, self._element
        numbering = document.annotations("numbering")
        if not (ids := numbering.xpath(f"w:num[w:abstractNumId/@w:val='{template.key}']/@w:numId")):
            ids = [document.next_id()]
            numbering.append(element("w:num", element("w:abstractNumId", val=template.key), numId=ids[0]))
        reference = style.get_or_add_pPr().get_or_add_numPr()
        reference[:] = [element("w:ilvl", val=level - 1), element("w:numId", val=ids[0])]
        (format,) = numbering.xpath(f"w:abstractNum[@w:abstractNumId='{template.key}']/w:lvl[{level}]/w:numFmt")
        format.addnext(element("w:pStyle", val=style.styleId))

    ListLevelNumber = property(lambda self: int(value(self._element, "pPr/numPr/ilvl") or 0) + 1)

    @property
    def ListTemplate(self):
        if (id := value(self._element, "pPr/numPr/numId")) is None:
            return None
        numbering = self.content.document.annotations("numbering")
        key = numbering.xpath(f"string(w:num[@w:numId='{id}']/w:abstractNumId/@w:val)")
        template = list_template(numbering.xpath(f"w:abstractNum[@w:abstractNumId='{key}']")[0])
        for level in template.ListLevels.items:
            level.styles = self.content.document.docx.styles.element
        return template


@members_of(Document)
class _:
    password = ""

    def Protect(self, kind, no_reset, password):
        """It fails if the document is protected already (Document.Protect)."""
        if self.content.protection_type != "NoProtection":
            raise ComRefusal("The document is already protected.", 0x800A11FD)
        edit = next(edit for edit, name in PROTECTIONS.items() if f"wd{name}" == named("WdProtectionType", kind))
        self.password, settings = password, self.content.docx.settings.element
        settings.insert_element_before(element("w:documentProtection", edit=edit, enforcement=1), "w:defaultTabStop")

    def Unprotect(self, password):
        if password != self.password:
            raise ComRefusal("The password is incorrect.", 0x800A156D)
        self.content.unprotect(password)
