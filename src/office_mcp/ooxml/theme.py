"""A package's theme: reading and changing its colours and fonts, and adding one where there is none."""

import re
from collections.abc import Mapping

from lxml import etree

from office_mcp.ooxml import xml
from office_mcp.ooxml.package import Package

_OFFICE_COLOURS = {
    "dk1": "000000",
    "lt1": "FFFFFF",
    "dk2": "44546A",
    "lt2": "E7E6E6",
    "accent1": "4472C4",
    "accent2": "ED7D31",
    "accent3": "A5A5A5",
    "accent4": "FFC000",
    "accent5": "5B9BD5",
    "accent6": "70AD47",
    "hlink": "0563C1",
    "folHlink": "954F72",
}
_FONT_SCHEMES = {"heading": "majorFont", "body": "minorFont"}
_A = f"{{{xml.DRAWING}}}"


def theme_part(package: Package, master: int = 0) -> str | None:
    """Returns the part of the theme. A deck has one for each of its masters, which count from 0."""
    owner = package.main_part
    # Only a deck's main part is small enough to parse for this.
    if package.related(owner, "slideMaster"):
        for entry in package.xml(owner).findall("{*}sldMasterIdLst/{*}sldMasterId")[master:][:1]:
            link = package.relationship(owner, entry.get(f"{{{xml.RELATIONSHIPS}}}id", ""))
            owner = link.target if link else owner
    return package.related(owner, "theme")


def read_theme_fonts(package: Package, master: int = 0) -> dict[str, str]:
    """Returns the Latin fonts, as `heading` and `body`."""
    if (part := theme_part(package, master)) is None:
        return dict.fromkeys(_FONT_SCHEMES, "Calibri")
    return {
        role: font.get("typeface", "")
        for role, scheme in _FONT_SCHEMES.items()
        for font in package.xml(part).iterfind(f"{_A}themeElements/{_A}fontScheme/{_A}{scheme}/{_A}latin")
    }


def write_theme(package: Package, colours: Mapping[str, str], fonts: Mapping[str, str], master: int = 0) -> None:
    """Takes colours and fonts in the form in which they are read. Without a theme, nothing is written."""
    if (part := theme_part(package, master)) is None:
        return
    theme = package.edit(part)
    for name, value in colours.items():
        for slot in theme.iterfind(f"{_A}themeElements/{_A}clrScheme/{_A}{name}"):
            slot.clear()
            etree.SubElement(slot, f"{_A}srgbClr", val=value.removeprefix("#"))
    for role, typeface in fonts.items():
        for font in theme.iterfind(f"{_A}themeElements/{_A}fontScheme/{_A}{_FONT_SCHEMES[role]}/{_A}latin"):
            # The other attributes describe the earlier font.
            font.attrib.clear()
            font.set("typeface", typeface)


def read_theme_colours(package: Package, master: int = 0) -> dict[str, str]:
    """Returns `#RRGGBB` by the name of each element of the colour scheme. Without a theme, Office uses its own."""
    if (part := theme_part(package, master)) is None:
        return {name: f"#{digits}" for name, digits in _OFFICE_COLOURS.items()}
    found = {}
    for name in _OFFICE_COLOURS:
        for colour in package.xml(part).iterfind(f"{{*}}themeElements/{{*}}clrScheme/{{*}}{name}/*"):
            if re.fullmatch("[0-9A-Fa-f]{6}", digits := colour.get("lastClr") or colour.get("val", "")):
                found[name] = f"#{digits.upper()}"
    return found


def ensure_theme(package: Package, home: str) -> None:
    """Adds Office's theme under the folder `home` if there is none. Other readers would show no theme colours."""
    if package.related(package.main_part, "theme"):
        return
    colours = "".join(f'<a:{name}><a:srgbClr val="{rgb}"/></a:{name}>' for name, rgb in _OFFICE_COLOURS.items())
    font = '<a:latin typeface="Calibri"/><a:ea typeface=""/><a:cs typeface=""/>'
    fill = '<a:solidFill><a:schemeClr val="phClr"/></a:solidFill>'
    line, effect = f'<a:ln w="9525">{fill}</a:ln>', "<a:effectStyle><a:effectLst/></a:effectStyle>"
    theme = xml.parse(
        f'<a:theme xmlns:a="{xml.DRAWING}" name="Office"><a:themeElements>'
        f'<a:clrScheme name="Office">{colours}</a:clrScheme><a:fontScheme name="Office">'
        f"<a:majorFont>{font}</a:majorFont><a:minorFont>{font}</a:minorFont></a:fontScheme>"
        f'<a:fmtScheme name="Office"><a:fillStyleLst>{fill * 3}</a:fillStyleLst>'
        f"<a:lnStyleLst>{line * 3}</a:lnStyleLst><a:effectStyleLst>{effect * 3}</a:effectStyleLst>"
        f"<a:bgFillStyleLst>{fill * 3}</a:bgFillStyleLst></a:fmtScheme></a:themeElements></a:theme>"
    )
    part = package.free_name(f"{home}/theme/theme{{}}.xml")
    package.put(part, theme, "application/vnd.openxmlformats-officedocument.theme+xml")
    package.relate(package.main_part, part, "theme")
