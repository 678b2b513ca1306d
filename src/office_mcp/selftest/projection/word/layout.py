"""Page numbering, tab stops, borders, watermarks, equations and protection."""

from typing import Any

from office_mcp.model.arguments import Json

_SIDE = "*[not(@w:val='none' or @w:val='nil')]"


def _margins(document: Any) -> list[Any]:
    """The header and the footer that each section shows, without making any that it lacks."""
    shown, found = dict[str, Any](), []
    for section in document.sections:
        for reference in section._sectPr.xpath(
            "w:headerReference[@w:type='default'] | w:footerReference[@w:type='default']"
        ):
            shown[reference.tag] = document.part.related_parts[reference.rId].element
        found += [shown[tag] for tag in sorted(shown)]
    return found


def _heading_numbers(document: Any) -> list[str]:
    found = []
    for style in document.styles.element.xpath(
        "w:style[starts-with(w:name/@w:val, 'heading')][w:pPr/w:numPr/w:numId/@w:val != 0]"
    ):
        numbering, depth = document.part.numbering_part.element, style.xpath("string(.//w:ilvl/@w:val)") or 0
        key = numbering.xpath(
            f"string(w:num[@w:numId='{style.xpath('string(.//w:numId/@w:val)')}']/w:abstractNumId/@w:val)"
        )
        found += numbering.xpath(f"w:abstractNum[@w:abstractNumId='{key}']/w:lvl[@w:ilvl='{depth}']/w:lvlText/@w:val")
    return found


def facts(document: Any) -> Json:
    body, margins = document.element.body, _margins(document)
    sections = [each._sectPr for each in document.sections]
    return {
        "page_numbers": [
            (each.xpath("string(w:pgNumType/@w:fmt)") or "decimal", each.xpath("string(w:pgNumType/@w:start)"))
            for each in sections
        ],
        "column_gaps": [
            (each.xpath("string(w:cols/@w:space)") or "720", each.xpath("w:cols/@w:sep = 1")) for each in sections
        ],
        "tab_stops": body.xpath(".//w:p/w:pPr/w:tabs/w:tab[@w:val != 'clear']/@w:pos"),
        "margin_stops": [stop for each in margins for stop in each.xpath(".//w:tabs/w:tab[@w:val='right']/@w:pos")],
        "watermarks": [text for each in margins for text in each.xpath(".//*[local-name()='textpath']/@string")],
        "right_to_left": len(body.xpath(".//w:p/w:pPr/w:bidi[not(@w:val='0')]")),
        "equations": ["".join(each.itertext("{*}t", with_tail=False)) for each in body.iter("{*}oMath")],
        "floating": len(body.xpath(".//wp:anchor")),
        "table_borders": [len(each.xpath(f"w:tblPr/w:tblBorders/{_SIDE}")) for each in body.xpath(".//w:tbl")],
        "total_rows": len(body.xpath(".//w:tblLook[@w:lastRow='1']")),
        "heading_numbers": _heading_numbers(document),
        "protection": document.settings.element.xpath("string(w:documentProtection[@w:enforcement='1']/@w:edit)"),
    }
