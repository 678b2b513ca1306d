"""A theme's colours and fonts, and the edits that each app's cases make to them."""

from lxml import etree

from office_mcp.model.arguments import Json

FIRST_THEME = {"op": "set_theme", "colors": {"accent1": "#111111"}, "fonts": {"body": "Calibri"}}
BRAND = {"op": "set_theme", "colors": {"accent1": "#0B5C4D", "text2": "navy"}, "fonts": {"heading": "Georgia"}}


def theme_facts(markup: bytes | None) -> Json | None:
    """None unless a case has set the first accent, since Office gives a theme to a document that has none."""
    if markup is None:
        return None
    root = etree.fromstring(markup)
    slots = root.iterfind("{*}themeElements/{*}clrScheme/*")
    facts = {etree.QName(slot).localname: slot[0].get("lastClr", slot[0].get("val")) for slot in slots}
    facts["fonts"] = "/".join(font.get("typeface", "") for font in root.iterfind("{*}themeElements/*/*/{*}latin"))
    return facts if facts.get("accent1") in ("111111", "0B5C4D") else None


def shows_brand(projection: Json) -> bool:
    return [projection["theme"][name] for name in ("accent1", "dk2", "fonts")] == [
        "0B5C4D",
        "000080",
        "Georgia/Calibri",
    ]
