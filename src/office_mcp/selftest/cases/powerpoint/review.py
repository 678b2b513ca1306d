"""Comments, sections and properties."""

from typing import Any

from lxml import etree

from office_mcp.model.arguments import Json
from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.powerpoint.decks import SLIDE, on

_NO_COMMENTS = "Office.js cannot see a deck's comments."
_NO_SECTIONS = "Office.js cannot see a deck's sections."
_COMMENTED = [*SLIDE, on("add_comment", text="Too long"), on("add_comment", text="Source?")]


def _related(links: Any, kind: str) -> list[Any]:
    return [etree.fromstring(link.target_part.blob) for link in links.values() if link.reltype.endswith(kind)]


def _threads(slide: Any) -> list[Json]:
    return [
        {
            "text": "".join(thread.xpath("*[local-name()='txBody' or local-name()='text']//text()")),
            "replies": ["".join(reply.itertext()) for reply in thread.iter("{*}reply")],
            "status": thread.get("status"),
        }
        for root in _related(slide.part.rels, "/comments")
        for thread in root
    ]


def facts(deck: Any) -> Json:
    numbers = {str(slide.slide_id): number for number, slide in enumerate(deck.slides, 1)}
    links = deck.part.package._rels
    return {
        "comments": [_threads(slide) for slide in deck.slides],
        "sections": [
            [section.get("name"), *(numbers.get(each.get("id")) for each in section.iter("{*}sldId"))]
            for section in deck.element.iter("{*}section")
        ],
        "subject": deck.core_properties.subject,
        "custom": {each.get("name"): each[0].text for root in _related(links, "/custom-properties") for each in root},
    }


CASES = [
    Case(
        "add and answer comments",
        [on("add_comment", text="Agreed", author="Reviewer"), on("reply_to_comment", comment=1, text="Cut")],
        lambda deck: (
            [(each["text"], *each["replies"]) for each in deck["comments"][0]]
            == [("Too long", "Cut"), ("Source?",), ("Agreed",)]
        ),
        setup=_COMMENTED,
        covers=["insert_comment"],
        file_only=_NO_COMMENTS,
    ),
    Case(
        "delete a comment",
        [on("delete_comment", comment=2)],
        lambda deck: [each["text"] for each in deck["comments"][0]] == ["Too long"],
        setup=[*_COMMENTED, on("reply_to_comment", comment=2, text="Annual report")],
        covers=["remove_comment"],
        undo="lossy",
        file_only=_NO_COMMENTS,
    ),
    Case(
        "resolve a comment",
        [on("resolve_comment", comment=2)],
        lambda deck: [each["status"] for each in deck["comments"][0]] == [None, "resolved"],
        setup=_COMMENTED,
        covers=["mark_resolved"],
        file_only=_NO_COMMENTS,
        not_on_com="COM has no member that resolves a comment.",
    ),
    Case(
        "add, rename and delete sections",
        [
            {"op": "add_section", "slide": 3, "name": "Annex"},
            {"op": "add_section", "slide": 2, "name": "Results"},
            {"op": "rename_section", "section": 1, "name": "Opening"},
            {"op": "delete_section", "section": "annex"},
        ],
        lambda deck: deck["sections"] == [["Opening", 1], ["Results", 2, 3]],
        setup=SLIDE * 3,
        covers=["insert_section", "name_section", "remove_section"],
        file_only=_NO_SECTIONS,
    ),
    Case(
        "set a deck's properties",
        [{"op": "set_properties", "subject": "Board", "company": "Harbour", "custom": {"old": None, "Ok": True}}],
        lambda deck: (deck["subject"], deck["custom"]) == ("Board", {"Ok": "true"}),
        setup=[{"op": "set_properties", "custom": {"Old": "x"}}],
        covers=["write_properties"],
    ),
]
