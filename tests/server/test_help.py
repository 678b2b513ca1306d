"""Finding things with office_help, and what a wrong name or argument is told."""

import pytest

from office_mcp.compat.workbook.actions.catalogue import ACTIONS
from office_mcp.engine.apps import app_named
from office_mcp.model.app import APP_NAMES
from office_mcp.model.search.unsupported import UNSUPPORTED, find_unsupported
from office_mcp.model.search.vocabulary import KEYWORDS
from office_mcp.tools.core import TOOLSET
from tests.server.search_phrases import TUNED, UNTUNED, grade


def test_search_finds_what_users_ask_for(agent, record_property):
    tuned, untuned = grade(agent, TUNED), grade(agent, UNTUNED)
    first = sum(place == 1 for place in untuned.values())
    listed = sum(place > 0 for place in untuned.values())
    record_property("figures", f"of {len(untuned)} further phrases, {first} are answered first and {listed} at all")
    assert [words for words, place in tuned.items() if place != 1] == []
    assert first >= 0.85 * len(untuned)


def test_search_understands_another_products_words(agent, record_property):
    """Open Workbook's names for its actions are nobody's here. The right answers are what each action becomes."""
    mapped = {name: action.uses for name, action in ACTIONS.items() if hasattr(action, "uses")}
    phrases = [
        f"{name.replace('_', ' ')} | excel | {uses}" for name, uses in mapped.items() if name not in uses.split()
    ]
    places = grade(agent, "\n".join(phrases)).values()
    first, listed = sum(place == 1 for place in places), sum(place > 0 for place in places)
    record_property("figures", f"of {len(places)} actions' names, {first} are answered first and {listed} at all")
    assert listed >= 0.6 * len(places)


def test_search_says_what_is_missing_in_place_of_a_poor_match(agent):
    def search(words):
        return agent.call("office_help", search=words).succeeded().data

    assert search("dropdown")["matches"][0]["name"] == "set_validation"
    risk, spell, nothing = search("monte carlo"), search("spellcheck"), search("brew coffee")
    assert risk["matches"] == spell["matches"] == nothing["matches"] == []
    assert "what_if" in risk["not_supported"][0]["instead"] and "excel" in spell["not_supported"][0]["apps"]
    assert "may not be supported" in nothing["note"]
    landscape = {(match["app"], match["name"]) for match in search("landscape")["matches"]}
    assert landscape == {("word", "set_page"), ("excel", "set_page")}


def test_the_vocabulary_names_what_exists_and_no_missing_feature_has_an_operation():
    entries = [entry for name in APP_NAMES for entry in app_named(name).entries]
    known = {key for entry in entries for key in (entry.name, f"{entry.app}.{entry.name}")}
    assert KEYWORDS.keys() - known - {tool.tool for tool in TOOLSET.tools} == set()
    assert {app for row in UNSUPPORTED for app in row.apps.split()} <= set(APP_NAMES)
    assert [(entry.app, entry.name) for entry in entries if find_unsupported(entry.app, entry.name)] == []


def test_several_names_explain_what_they_share_once(agent):
    names = ["insert_rows", "delete_rows", "parse_dates", "trim_text"]
    together = agent.call("office_help", app="excel", names=[*names, "dedupe"]).succeeded()
    assert together.texts[1].count("title rows above the header") == 1
    assert "remove_duplicates" in together.data["unknown"]["dedupe"]
    for name, match in zip(names, together.data["matches"], strict=True):
        (alone,) = agent.call("office_help", app="excel", name=name).data["matches"]
        shared = {key: together.data["shared_arguments"][key] for key in match["shared"].split()}
        assert match["arguments"] | shared == alone["arguments"]
    assert alone["arguments"]["range"].startswith("required text. ")
    assert agent.call("office_help", app="excel", name=names).data["matches"] == together.data["matches"]
    assert "add_chart" in agent.call("office_help", app="excel", brief=True).data["operations"]


@pytest.mark.parametrize(
    ("document", "cases"),
    [
        (
            "a.pptx",
            [
                ({"op": "add_video"}, "Not supported in powerpoint: video", "delete_backup"),
                ({"op": "add_image", "slide": 1, "source": "a.png"}, "Did you mean 'path'? The arguments", "'force'"),
                ({"op": "add_slide", "sound": "chime"}, "Not supported in powerpoint: video, sound", "you mean"),
            ],
        ),
        (
            "a.xlsx",
            [
                ({"op": "add_chart", "type": "bar"}, "Did you mean 'kind'?", "'top'"),
                ({"op": "unhide_rows"}, "You may mean show_rows.", "hide_rows."),
                ({"op": "audit"}, "You may mean the view audit.", "or "),
                ({"op": "frobnicate"}, "may not be supported", "You may mean"),
                ({"op": "add_sheet", "flavour": 1}, "The arguments are: force, name, position", "you mean"),
            ],
        ),
    ],
)
def test_a_suggestion_goes_by_meaning(agent, document, cases):
    agent.create(document)
    for operation, said, unsaid in cases:
        refusal = agent.refused(document, operation)
        assert refusal.code == "INVALID_ARGUMENT" and said in f"{refusal.message} {refusal.fix}"
        assert f" {unsaid}" not in refusal.message
