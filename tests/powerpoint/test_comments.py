"""Writing comments of both generations, and sections, in closed files."""

import shutil
import zipfile

from tests.powerpoint.decks import on, seen, titled
from tests.support.packages import new_findings
from tests.support.shared import shared_path


def test_a_deck_with_older_comments_gets_more_of_them(agent, folder):
    path = shutil.copyfile(shared_path("corpus/pptx/poi_45545_Comment.pptx"), folder / "old.pptx")
    start, earlier = path.read_bytes(), agent.read(path, "comments")["comments"]
    reply = agent.edit(
        path,
        on(earlier[0]["slide"], "reply_to_comment", comment=1, text="Agreed", author="Finance"),
        on(3, "add_comment", shape=agent.read(path, "shapes", slide=3)["shapes"][0]["id"], text="Source?"),
    )
    assert reply.kinds("warnings") == ["comment_not_anchored"] and new_findings(start, path.read_bytes()) == []
    assert not any("modern" in name or "authors" in name for name in zipfile.ZipFile(path).namelist())
    first = agent.read(path, "comments")["comments"][0]
    assert (first["text"], [each["author"] for each in first["replies"]]) == (earlier[0]["text"], ["Finance"])
    assert "older kind" in agent.refused(path, on(3, "resolve_comment", comment=1)).message
    agent.edit(path, on(2, "hide_slide"))
    agent.undo(edit=reply.edit)
    assert agent.read(path, "comments")["comments"] == earlier
    assert b"Finance" not in zipfile.ZipFile(path).read("ppt/commentAuthors.xml")


def test_a_deleted_thread_comes_back_in_its_place_and_the_last_takes_its_part(agent, folder):
    path = titled(folder / "deck.pptx", "One", "Two")
    thread = on(1, "reply_to_comment", comment=1, text="Yes"), on(1, "resolve_comment", comment=1)
    agent.edit(path, on(1, "add_comment", text="First"), on(1, "add_comment", text="Second", shape="title"), *thread)
    start = agent.read(path, "comments")["comments"]
    assert [(each["comment"], each.get("shape"), "resolved" in each) for each in start] == [
        (1, None, True),
        (2, "2", False),
    ]
    deletion = agent.edit(path, on(1, "delete_comment", comment=1))
    agent.edit(path, on(2, "hide_slide"))
    agent.undo(edit=deletion.edit)
    assert agent.read(path, "comments")["comments"] == start
    assert agent.refused(path, on(1, "delete_comment", comment=1, reply=2)).code == "ITEM_NOT_FOUND"
    agent.edit(path, *[on(1, "delete_comment", comment=1)] * 2)
    saved = zipfile.ZipFile(path)
    assert b"commentRel" not in saved.read("ppt/slides/slide1.xml") and not any(
        "comments" in n for n in saved.namelist()
    )


def test_sections_follow_their_slides_and_refuse_what_powerpoint_refuses(agent, folder):
    path = titled(folder / "deck.pptx", "One", "Two", "Three")
    assert agent.edit(path, on(3, "add_section", name="Annex")).kinds("effects") == ["section_added"]
    assert "already starts" in agent.refused(path, on(3, "add_section", name="Again")).message
    assert "no section before" in agent.refused(path, {"op": "delete_section", "section": 1}).message
    assert "section_emptied" in agent.edit(path, on(3, "delete_slide"), on(1, "duplicate_slide")).kinds("effects")
    assert seen(path)["sections"] == [["Default Section", 1, 2, 3], ["Annex"]]
    agent.edit(path, {"op": "delete_section", "section": "Annex"}, {"op": "delete_section", "section": 1})
    assert b"section" not in zipfile.ZipFile(path).read("ppt/presentation.xml")
