"""The primitive that changes a paragraph's markup in ways for which Word has no call of its own."""

from office_mcp.model.document import Document
from office_mcp.model.operation import not_kept
from office_mcp.ooxml.xml import Element
from office_mcp.word.package.excerpts import open_saved_paragraph
from office_mcp.word.package.stories import describe_location
from office_mcp.word.package.watermarks import watermark_texts
from office_mcp.word.package.wordml import VAL, child, is_on, w
from office_mcp.word.primitives.anchors import paragraphs_at
from office_mcp.word.primitives.removal import RestoreParagraphs


def _features(paragraph: Element) -> dict[str, object]:
    """What a rewrite may be for, besides the text."""
    begun = [each for each in paragraph.iter(w("fldChar")) if each.get(w("fldCharType")) == "begin"]
    codes = "".join(each.text or "" for each in paragraph.iter(w("instrText")))
    stops = child(paragraph, "pPr/tabs")
    return {
        # Word stores a field, and a link, in either of two forms.
        "fields": len(begun) + len(list(paragraph.iter(w("fldSimple")))) - codes.count("HYPERLINK"),
        "tab_stops": [each.get(w("pos")) for each in (() if stops is None else stops) if each.get(VAL) != "clear"],
        "right_to_left": is_on(child(paragraph, "pPr/bidi")),
        "watermarks": watermark_texts(paragraph),
    }


class RewriteParagraphs(RestoreParagraphs):
    """Replace paragraphs with changed copies of themselves. Any tracked changes are in the copies' markup."""

    op = "rewrite_paragraphs"

    def confirm(self, document: Document) -> None:
        super().confirm(document)
        for each, found in zip(self.saved, paragraphs_at(document, self.story, self._indexes), strict=True):
            wanted = _features(open_saved_paragraph(each.package)[0])
            if wrong := {name: value for name, value in _features(found.element).items() if value != wanted[name]}:
                raise not_kept(self, **describe_location(self.story, each.index), found=wrong)
