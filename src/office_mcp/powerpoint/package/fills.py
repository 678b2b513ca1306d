"""Gradients and backgrounds."""

import hashlib

from office_mcp.model.arguments import Json
from office_mcp.ooxml.pictures import decode_picture
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.arguments import Backdrop, Gradient
from office_mcp.powerpoint.package.markup import A, P, R, detach, ensure_child, fragment, local_name
from office_mcp.powerpoint.package.slide_parts import SlidePart
from office_mcp.powerpoint.package.theme import SLOTS, Theme, fill_in, fill_markup

_NAMES = {slot: name for name, slot in SLOTS.items()}


def colour_name(theme: Theme, holder: Element) -> str | None:
    """The colour inside an element: the name of the theme's if it is just that, else its value."""
    if len(holder) and local_name(holder[0]) == "schemeClr" and not len(holder[0]):
        return _NAMES.get(holder[0].get("val", "")) or theme.colour(holder)
    return theme.colour(holder)


def gradient_markup(gradient: Gradient) -> Element:
    fill = fragment(
        f'<a:gradFill rotWithShape="1"><a:gsLst/><a:lin ang="{gradient.angle * 60_000}" scaled="0"/></a:gradFill>'
    )
    for at, colour in enumerate(gradient.colors):
        stop = fill.makeelement(f"{A}gs", pos=str(100_000 * at // (len(gradient.colors) - 1)))
        stop.append(fill_markup(colour)[0])
        fill[0].append(stop)
    return fill


def read_gradient(theme: Theme, fill: Element) -> Json:
    """A gradient that is not linear has no `angle`."""
    stops = sorted(fill.iterfind(f"{A}gsLst/{A}gs"), key=lambda stop: float(stop.get("pos", "0").rstrip("%")))
    gradient: Json = {"colors": [colour_name(theme, stop) for stop in stops]}
    if (line := fill.find(f"{A}lin")) is not None:
        gradient["angle"] = round(int(line.get("ang", "0")) / 60_000)
    return gradient


def picture_checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def describe_backdrop(backdrop: Backdrop) -> Json:
    """What `read_background` gives once this has been written."""
    described = backdrop.model_dump(exclude_none=True)
    return described | (
        {"picture": picture_checksum(decode_picture(backdrop.picture).content)} if backdrop.picture else {}
    )


def read_background(slide_part: SlidePart) -> Json:
    """Its own background, as `color`, `gradient`, `picture` (a checksum) or `other`. Empty if it inherits one."""
    theme, package = slide_part.theme, slide_part.package
    holder = slide_part.root.find(f"{P}cSld/{P}bg/*")
    if holder is None:
        return {}
    is_reference = local_name(holder) == "bgRef"
    fill = theme.style(holder) if is_reference else fill_in(holder)
    kind = "" if fill is None else local_name(fill)
    if fill is None or (is_reference and (kind != "solidFill" or len(fill[0]))):
        return {"other": "from the theme"}
    if kind == "solidFill" and (colour := colour_name(theme, holder if is_reference else fill)):
        return {"color": colour}
    if kind == "gradFill":
        return {"gradient": read_gradient(theme, fill)}
    for blip in fill.iterfind(f"{A}blip"):
        if (link := package.relationship(slide_part.part, blip.get(f"{R}embed", ""))) and link.target in package:
            return {"picture": picture_checksum(package.read(link.target))}
    return {"other": kind}


def write_background(slide_part: SlidePart, backdrop: Backdrop) -> None:
    package, common = slide_part.package, ensure_child(slide_part.root, f"{P}cSld")
    for earlier in common.findall(f"{P}bg"):
        detach(earlier)
    if backdrop.picture:
        link = package.relate(slide_part.part, decode_picture(backdrop.picture).store(package, "ppt/media"), "image")
        fill = fragment(
            f'<a:blipFill dpi="0" rotWithShape="1"><a:blip r:embed="{link}"/><a:srcRect/>'
            "<a:stretch><a:fillRect/></a:stretch></a:blipFill>"
        )
    elif backdrop.gradient:
        fill = gradient_markup(backdrop.gradient)
    elif backdrop.color:
        fill = fill_markup(backdrop.color)
    else:
        return
    common.insert(0, background := fragment("<p:bg><p:bgPr><a:effectLst/></p:bgPr></p:bg>"))
    background[0].insert(0, fill)
