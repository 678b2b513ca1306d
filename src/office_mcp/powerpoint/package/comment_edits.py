"""Writing comments. PowerPoint keeps a deck's comments in one generation, so a new one joins those that are there."""

import uuid
import zlib
from datetime import datetime

from lxml import etree

from office_mcp.model.arguments import Arguments
from office_mcp.ooxml import xml
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.package.comments import COMMANDS, MODERN, Thread, related_parts, threads_on
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.markup import (
    NAMESPACES,
    P14,
    TYPE,
    P,
    detach,
    ensure_child,
    fragment,
    local_name,
    remove_references,
)
from office_mcp.powerpoint.package.slide_parts import Shape
from office_mcp.powerpoint.package.text import write_text

_MODERN_LINKS = "http://schemas.microsoft.com/office/2018/10/relationships"
_ALL_NAMESPACES = f'{NAMESPACES} xmlns:p188="{MODERN[1:-1]}"'
_DRAWING_COMMANDS = "http://schemas.microsoft.com/office/drawing/2013/main/command"
_SHAPE_MARKS = {"pic": "picMk", "graphicFrame": "graphicFrameMk", "grpSp": "grpSpMk", "cxnSp": "cxnSpMk"}
_THREADING = (
    '<p:extLst><p:ext uri="{C676402C-5697-4E1C-873F-D02D1690AC5C}"><p15:threadingInfo timeZoneBias="0" '
    'xmlns:p15="http://schemas.microsoft.com/office/powerpoint/2012/main"><p15:parentCm/></p15:threadingInfo></p:ext>'
    "</p:extLst>"
)
_OLDER_UNITS_PER_POINT = 8
_MARKER_POINTS = 18


class Message(Arguments):
    """A comment or a reply."""

    author: str
    date: str | None
    text: str


def timestamp(now: datetime) -> str:
    return f"{now:%Y-%m-%dT%H:%M:%S}.000"


def initials_of(author: str) -> str:
    return "".join(word[0] for word in author.split())[:3].upper()


def stable_guid(*facts: object) -> str:
    """The same edit gives the same file, so that a plan can be checked by planning again."""
    return f"{{{str(uuid.uuid5(uuid.NAMESPACE_OID, repr(facts))).upper()}}}"


def uses_older_comments(deck: Deck) -> bool:
    package = deck.package
    if package.related(deck.part, "authors") or not package.related(deck.part, "commentAuthors"):
        return False
    return any(package.related(part, "comments") for _, part in deck.entries)


def _author(deck: Deck, name: str, is_modern: bool) -> Element:
    """Returns the author's entry, marked for saving. It is added if there is none."""
    package, kind = deck.package, "authors" if is_modern else "commentAuthors"
    if (part := package.related(deck.part, kind)) is None:
        part = f"ppt/{kind}.xml"
        root = xml.parse(f"<p188:authorLst {_ALL_NAMESPACES}/>" if is_modern else f"<p:cmAuthorLst {NAMESPACES}/>")
        family = "application/vnd.ms-powerpoint" if is_modern else f"{TYPE}.presentationml"
        package.put(part, root, f"{family}.{kind}+xml")
        package.relate(deck.part, part, f"{_MODERN_LINKS}/authors" if is_modern else kind)
    authors = package.edit(part)
    if (known := next((each for each in authors if each.get("name") == name), None)) is not None:
        return known
    if is_modern:
        facts = {"id": stable_guid(name), "userId": name, "providerId": "None"}
    else:
        id = str(max((int(each.get("id", "0")) for each in authors), default=0) + 1)
        facts = {"id": id, "lastIdx": "0", "clrIdx": id}
    return etree.SubElement(
        authors, f"{MODERN}author" if is_modern else f"{P}cmAuthor", facts, name=name, initials=initials_of(name)
    )


def _extension(owner: Element, uri: str, content: str) -> Element:
    extensions = ensure_child(owner, f"{P}extLst")
    extensions.append(extension := fragment(f'<p:ext uri="{{{uri}}}">{content}</p:ext>'))
    return extension


def _comments_part(deck: Deck, number: int, is_modern: bool) -> str:
    package, slide = deck.package, deck.slide(number)
    for part in related_parts(package, slide.part, "comments"):
        if (package.xml(part).tag == f"{MODERN}cmLst") == is_modern:
            return part
    if not is_modern:
        part = package.free_name("ppt/comments/comment{}.xml")
        package.put(part, xml.parse(f"<p:cmLst {NAMESPACES}/>"), f"{TYPE}.presentationml.comments+xml")
        package.relate(slide.part, part, "comments")
        return part
    part = package.free_name(f"ppt/comments/modernComment_{int(deck.slide_id(number)):X}_{{}}.xml")
    package.put(part, xml.parse(f"<p188:cmLst {_ALL_NAMESPACES}/>"), "application/vnd.ms-powerpoint.comments+xml")
    link = package.relate(slide.part, part, f"{_MODERN_LINKS}/comments")
    reference = f'<p188:commentRel xmlns:p188="{MODERN[1:-1]}" r:id="{link}"/>'
    _extension(package.edit(slide.part), "6950BFC3-D8DA-4A85-94F7-54DA5524770B", reference)
    return part


def _creation_id(deck: Deck, number: int) -> str:
    """A modern comment names its slide by this and by its id. A slide that has none is given one."""
    slide = deck.slide(number)
    if (found := slide.root.find(f"{P}cSld/{P}extLst/{P}ext/{P14}creationId")) is None:
        creation = f'<p14:creationId xmlns:p14="{P14[1:-1]}" val="{zlib.crc32(deck.slide_id(number).encode())}"/>'
        common = ensure_child(deck.package.edit(slide.part), f"{P}cSld")
        found = _extension(common, "BB962C8B-B14F-4D97-AF65-F5344CB8AC3E", creation)[0]
    return found.get("val", "0")


def _anchor(deck: Deck, number: int, shape: Shape | None) -> Element:
    holder = "pc:sldMkLst" if shape is None else "ac:deMkLst"
    anchor = xml.parse(f'<{holder} xmlns:pc="{COMMANDS[1:-1]}" xmlns:ac="{_DRAWING_COMMANDS}"><pc:docMk/></{holder}>')
    etree.SubElement(anchor, f"{COMMANDS}sldMk", cId=_creation_id(deck, number), sldId=deck.slide_id(number))
    if shape:
        tag = _SHAPE_MARKS.get(local_name(shape.element), "spMk")
        mark = etree.SubElement(anchor, f"{{{_DRAWING_COMMANDS}}}{tag}", id=shape.id)
        for creation in shape.identity.iter("{*}creationId"):
            mark.set("creationId", creation.get("id", ""))
    return anchor


def _modern_message(deck: Deck, part: str, tag: str, message: Message) -> Element:
    root = deck.package.edit(part)
    id = stable_guid(
        part, message.model_dump(), [each.get("id") for each in root.iter(f"{MODERN}cm", f"{MODERN}reply")]
    )
    made = root.makeelement(f"{MODERN}{tag}", id=id, authorId=_author(deck, message.author, True).get("id", ""))
    made.set("created", message.date or "1970-01-01T00:00:00.000")
    made.append(body := xml.parse(f"<p188:txBody {_ALL_NAMESPACES}><a:bodyPr/><a:lstStyle/></p188:txBody>"))
    write_text(body, message.text, levels=False)
    return made


def _older_message(deck: Deck, message: Message, x: object, y: object) -> Element:
    author = _author(deck, message.author, False)
    author.set("lastIdx", index := str(int(author.get("lastIdx", "0")) + 1))
    made = fragment("<p:cm><p:pos/><p:text/></p:cm>")
    made.attrib.update(
        {"authorId": author.get("id", ""), "idx": index} | ({"dt": message.date} if message.date else {})
    )
    made[0].attrib.update({"x": str(x), "y": str(y)})
    made[1].text = message.text.replace("\v", "\n")
    return made


def add_thread(deck: Deck, number: int, position: int, message: Message, shape: Shape | None) -> None:
    """`position` counts the slide's threads from 1. An older comment is not tied to the shape, but stands by it."""
    threads = threads_on(deck.package, deck.slide(number).part)
    is_modern = threads[-1].is_modern if threads else not uses_older_comments(deck)
    part = _comments_part(deck, number, is_modern)
    if is_modern:
        made = _modern_message(deck, part, "cm", message)
        made.insert(0, _anchor(deck, number, shape))
    else:
        corner = (shape.box.right, shape.box.top) if shape else (2, 2 + _MARKER_POINTS * len(threads))
        made = _older_message(deck, message, *(round(side * _OLDER_UNITS_PER_POINT) for side in corner))
    root = deck.package.edit(part)
    following = [each.comment for each in threads[position - 1 :] if each.part == part]
    root.insert(root.index(following[0]) if following else len(root), made)


def add_reply(deck: Deck, thread: Thread, message: Message) -> None:
    if thread.is_modern:
        replies = xml.child_in_order(thread.comment, f"{MODERN}replyLst", ["replyLst", "txBody", "extLst"])
        replies.append(_modern_message(deck, thread.part, "reply", message))
        return
    place = ensure_child(thread.comment, f"{P}pos")
    made = _older_message(deck, message, place.get("x", "0"), place.get("y", "0"))
    made.append(threading := fragment(_THREADING))
    threading[0][0][0].attrib.update({name: thread.comment.get(name, "") for name in ("authorId", "idx")})
    deck.package.edit(thread.part)
    [thread.comment, *thread.replies][-1].addnext(made)


def remove_messages(package: Package, slide: str, thread: Thread, reply: int | None) -> None:
    """Removes one reply, from 1, or else the whole thread. A part that is left empty goes too."""
    root = package.edit(thread.part)
    for message in thread.replies[reply - 1 : reply] if reply else (*thread.replies, thread.comment):
        detach(message)
    for replies in thread.comment.findall(f"{MODERN}replyLst"):
        if not len(replies):
            detach(replies)
    if not len(root):
        ids = {link.id for link in package.relationships(slide) if link.target == thread.part}
        remove_references(package.edit(slide), ids)
        package.unrelate(slide, *ids)
