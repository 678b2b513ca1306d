"""Comments on slides: the older kind, and the modern threads ([MS-PPTX], 2018/8/main)."""

from collections.abc import Collection
from typing import NamedTuple

from office_mcp.model.arguments import Json
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.package.markup import P, detach
from office_mcp.powerpoint.package.text import text_of

MODERN = "{http://schemas.microsoft.com/office/powerpoint/2018/8/main}"
COMMANDS = "{http://schemas.microsoft.com/office/powerpoint/2013/main/command}"
_AUTHOR_PARTS = ("commentAuthors", "authors")
_SHAPE_MARKS = ("{*}spMk", "{*}picMk", "{*}graphicFrameMk", "{*}grpSpMk", "{*}cxnSpMk")


class Thread(NamedTuple):
    """A comment and its replies, with the part that holds them."""

    part: str
    comment: Element
    replies: list[Element]

    @property
    def is_modern(self) -> bool:
        return self.comment.tag == f"{MODERN}cm"


def related_parts(package: Package, source: str, *kinds: str) -> list[str]:
    return [link.target for link in package.relationships(source) if link.kind in kinds and link.target in package]


def _message(comment: Element, authors: dict[str, str]) -> Json:
    return {
        "author": authors.get(comment.get("authorId", ""), ""),
        "date": comment.get("created") or comment.get("dt"),
        "text": comment.findtext(f"{P}text") or text_of(comment.find(f"{MODERN}txBody")),
    }


def threads_on(package: Package, slide: str) -> list[Thread]:
    """Returns a slide's threads, in the order of the file."""
    threads: list[Thread] = []
    for part in related_parts(package, slide, "comments"):
        threads += _older_threads(part, package.xml(part))
        modern = package.xml(part).iterfind(f"{MODERN}cm")
        threads += (Thread(part, comment, list(comment.iter(f"{MODERN}reply"))) for comment in modern)
    return threads


def _older_threads(part: str, root: Element) -> list[Thread]:
    threads: dict[object, Thread] = {}
    for comment in root.iterfind(f"{P}cm"):
        parents = [(each.get("authorId"), each.get("idx")) for each in comment.iter("{*}parentCm")]
        if parents and parents[0] in threads:
            threads[parents[0]].replies.append(comment)
        else:
            key = comment.get("authorId"), comment.get("idx")
            threads[comment if key in threads else key] = Thread(part, comment, [])
    return list(threads.values())


def comments_on(package: Package, slide: str) -> list[Json]:
    """Returns the first message of each of a slide's threads, with its `replies`."""
    threads = threads_on(package, slide)
    lists = related_parts(package, package.main_part, *_AUTHOR_PARTS) if threads else []
    authors = {each.get("id", ""): each.get("name", "") for name in lists for each in package.xml(name)}
    return [_describe(thread, authors) for thread in threads]


def _describe(thread: Thread, authors: dict[str, str]) -> Json:
    comment = thread.comment
    optional = {
        "resolved": comment.get("status") in ("resolved", "closed"),
        "shape": next((each.get("id") for each in reversed(list(comment.iter(*_SHAPE_MARKS)))), None),
        "assigned_to": [authors.get(id, "") for id in comment.get("assignedTo", "").split()],
        "replies": [_message(reply, authors) for reply in thread.replies],
    }
    return _message(comment, authors) | {name: fact for name, fact in optional.items() if fact}


def release_comments(package: Package, slide: str, shapes: Collection[str]) -> int:
    """Anchor the comments on these shapes to their slide instead. Returns how many there were."""
    count = 0
    for part in related_parts(package, slide, "comments"):
        for anchor in package.xml(part).findall(f"{MODERN}cm/*"):
            if any(mark.get("id") in shapes for mark in anchor.iterchildren(*_SHAPE_MARKS)):
                package.edit(part)
                anchor.tag = f"{COMMANDS}sldMkLst"
                anchor[:] = list(anchor.iterchildren(f"{COMMANDS}docMk", f"{COMMANDS}sldMk"))
                count += 1
    return count


def drop_unused_authors(package: Package) -> None:
    parts = [part for part in package if (package.content_type(part) or "").endswith("comments+xml")]
    values = (value for part in parts for each in package.xml(part).iter("{*}*") for value in each.attrib.items())
    used = {id for name, value in values if name in ("authorId", "assignedTo", "id") for id in str(value).split()}
    for part in related_parts(package, package.main_part, *_AUTHOR_PARTS):
        for author in [each for each in package.xml(part).iterchildren("{*}*") if each.get("id") not in used]:
            package.edit(part)
            detach(author)
