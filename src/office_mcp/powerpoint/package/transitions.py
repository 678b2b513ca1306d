"""A slide's transition."""

import copy
from typing import Literal

from office_mcp.model.arguments import Json
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.package.markup import MC, P14, P, detach, fragment, local_name
from office_mcp.powerpoint.package.slide_parts import SlidePart

TransitionEffect = Literal["fade", "push", "wipe", "cover", "none"]
Side = Literal["left", "right", "top", "bottom"]
# The file says which way the new slide moves, and PowerPoint's menu where it comes from.
_MOVES = {"left": "r", "right": "l", "top": "d", "bottom": "u"}
_SECONDS = {"fast": 0.5, "med": 0.75, "slow": 1.0}


def has_direction(effect: str) -> bool:
    return effect in ("push", "wipe", "cover")


def _holders(slide: SlidePart) -> list[Element]:
    """The transition, or the choice between forms of it."""
    forms = slide.root.iterfind(f"{MC}AlternateContent/*/{P}transition/../..")
    return list(dict.fromkeys([*slide.root.iterfind(f"{P}transition"), *forms]))


def _stated(slide: SlidePart) -> Element | None:
    return next((each for holder in _holders(slide) for each in holder.iter(f"{P}transition")), None)


def read_transition(slide: SlidePart) -> Json:
    """Returns `effect`, `duration`, `side` and `advance_after`, as far as the slide has them."""
    if (stated := _stated(slide)) is None:
        return {}
    facts: Json = {}
    for effect in (each for each in stated if local_name(each) not in ("", "sndAc", "extLst")):
        duration = stated.get(f"{P14}dur", "")
        seconds = int(duration) / 1000 if duration.isdecimal() else _SECONDS.get(stated.get("spd", "fast"))
        facts = {"effect": local_name(effect), "duration": seconds}
        if has_direction(local_name(effect)):
            facts["side"] = {move: side for side, move in _MOVES.items()}.get(effect.get("dir", "l"))
    if (delay := stated.get("advTm", "")).isdecimal():
        facts["advance_after"] = int(delay) / 1000
    return facts


def write_transition(slide: SlidePart, effect: str, side: str, duration: float, advance_after: float | None) -> None:
    """Keeps the transition's sound, and when the slide advances unless that is given. 0 makes it wait for a click."""
    earlier, plain = _stated(slide), fragment("<p:transition/>")
    if effect != "none":
        plain.set("spd", next((name for name, seconds in _SECONDS.items() if duration <= seconds), "slow"))
        plain.append(plain.makeelement(f"{P}{effect}", {"dir": _MOVES[side]} if has_direction(effect) else {}))
    if earlier is not None:
        plain.attrib.update({name: value for name, value in earlier.items() if name in ("advClick", "advTm")})
        plain.extend(earlier.findall(f"{P}sndAc"))
    if advance_after:
        plain.set("advTm", str(round(advance_after * 1000)))
    elif advance_after == 0:
        for name in ("advClick", "advTm"):
            plain.attrib.pop(name, None)
    for holder in _holders(slide):
        detach(holder)
    if len(plain) or plain.attrib:
        before = list(slide.root.iterchildren(f"{P}cSld", f"{P}clrMapOvr"))[-1]
        before.addnext(plain if effect == "none" else _with_duration(plain, duration))


def _with_duration(plain: Element, seconds: float) -> Element:
    """PowerPoint 2007 knows only three speeds, so a duration needs a second form."""
    forms = fragment(
        f'<mc:AlternateContent xmlns:mc="{MC[1:-1]}" xmlns:p14="{P14[1:-1]}"><mc:Choice Requires="p14"/><mc:Fallback/>'
        "</mc:AlternateContent>"
    )
    forms[0].append(exact := copy.deepcopy(plain))
    exact.set(f"{P14}dur", str(round(seconds * 1000)))
    forms[1].append(plain)
    return forms
