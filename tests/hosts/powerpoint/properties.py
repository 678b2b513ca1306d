"""PowerPoint.DocumentProperties and Shape.setHyperlink (the typings)."""

import contextlib

from lxml import etree
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI

from tests.hosts.members import members_of
from tests.hosts.powerpoint.shapes import Shape
from tests.hosts.powerpoint.slides import Presentation

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/"


@contextlib.contextmanager
def editing(deck, kind):
    package, link = deck.part.package, f"{OFFICE}relationships/{kind}-properties"
    if all(each.reltype != link for each in package._rels.values()):
        name = PackURI(f"/docProps/{'app' if kind == 'extended' else kind}.xml")
        content_type = f"application/vnd.openxmlformats-officedocument.{kind}-properties+xml"
        package.relate_to(
            Part(name, content_type, package, f'<Properties xmlns="{OFFICE}{kind}-properties"/>'.encode()), link
        )
    root = etree.fromstring((part := package.part_related_by(link)).blob)
    yield root
    part._blob = etree.tostring(root)


class CustomProperty:
    def __init__(self, deck, stored):
        self._deck, self.key = deck, stored.get("name")
        self.id = self.key
        kinds = {"bool": lambda text: text == "true", "i4": int, "r8": float}
        self.value = kinds.get(etree.QName(stored[0]).localname, str)(stored[0].text)

    def delete(self):
        with editing(self._deck, "custom") as root:
            root[:] = [each for each in root if each.get("name") != self.key]


class CustomPropertyCollection:
    def __init__(self, deck):
        self._deck = deck

    @property
    def items(self):
        with editing(self._deck, "custom") as root:
            return [CustomProperty(self._deck, each) for each in root]

    def get_item(self, key):
        return next(each for each in self.items if each.key == key)

    def add(self, key, value):
        for old in [each for each in self.items if each.key.lower() == key.lower()]:
            old.delete()
        with editing(self._deck, "custom") as root:
            identity = {"fmtid": "{D5CDD505-2E9C-101B-9397-08002B2CF9AE}", "pid": str(len(root) + 2), "name": key}
            new = etree.SubElement(root, f"{{{OFFICE}custom-properties}}property", identity)
            kind = {bool: "bool", int: "i4", float: "r8", str: "lpwstr"}[type(value)]
            etree.SubElement(new, f"{{{OFFICE}docPropsVTypes}}{kind}").text = (
                str(value).lower() if kind == "bool" else str(value)
            )
        return self.get_item(key)


class DocumentProperties:
    def __init__(self, deck):
        self._deck, self.custom_properties = deck, CustomPropertyCollection(deck)

    def read(self, name):
        if name not in ("company", "manager"):
            return getattr(self._deck.core_properties, name)
        with editing(self._deck, "extended") as root:
            return root.findtext(f"{{*}}{name.title()}") or ""

    def write(self, name, text):
        if name not in ("company", "manager"):
            setattr(self._deck.core_properties, name, text)
            return
        with editing(self._deck, "extended") as root:
            etree.strip_elements(root, tag := f"{{{OFFICE}extended-properties}}{name.title()}")
            etree.SubElement(root, tag).text = text


for builtin in ("title", "subject", "author", "keywords", "category", "comments", "company", "manager"):
    setattr(DocumentProperties, builtin, property(fset=lambda self, text, name=builtin: self.write(name, text)))


@members_of(Presentation)
class _:
    properties = property(lambda self: DocumentProperties(self.deck))


class Hyperlink:
    pass


@members_of(Shape)
class _:
    def set_hyperlink(self, options):
        self._shape.click_action.hyperlink.address = options["address"]
        return Hyperlink()
