"""Sets transitions, and adds and removes animations."""

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.powerpoint.com.objects import MSO_TRUE, follow_members, tri_state
from office_mcp.powerpoint.package.animations import PRESETS
from office_mcp.powerpoint.primitives.animations import AnimateShape, RemoveAnimations, WriteTransition

# PpEntryEffect names the way in which the new slide moves, so ppEffectPushLeft comes from the right.
_DIRECTED = {
    "cover": {"right": 1281, "bottom": 1282, "left": 1283, "top": 1284},
    "wipe": {"right": 2817, "bottom": 2818, "left": 2819, "top": 2820},
    "push": {"top": 3852, "right": 3853, "left": 3854, "bottom": 3855},
}
_PLAIN = {"none": 0, "fade": 3849}
_TRIGGERS = {"on_click": 1, "with_previous": 2, "after_previous": 3}
_DIRECTIONS = {"top": 1, "right": 2, "bottom": 3, "left": 4}
_AS_ONE, _BY_FIRST_LEVEL = 0, 2


@on_com(WriteTransition)
def _write_transition(deck: ComObject, edit: WriteTransition) -> None:
    transition = deck.item("Slides", edit.slide).child("SlideShowTransition")
    transition.put("EntryEffect", _PLAIN[edit.effect] if edit.effect in _PLAIN else _DIRECTED[edit.effect][edit.side])
    if edit.effect != "none":
        transition.put("Duration", float(edit.duration))
    if edit.advance_after is not None:
        transition.put("AdvanceOnTime", tri_state(bool(edit.advance_after)))
    if edit.advance_after:
        transition.put("AdvanceTime", float(edit.advance_after))
    elif edit.advance_after == 0:
        transition.put("AdvanceOnClick", MSO_TRUE)


@on_com(AnimateShape)
def _animate(deck: ComObject, edit: AnimateShape) -> None:
    slide, entrance = deck.item("Slides", edit.slide), edit.entrance
    sequence = follow_members(slide, "TimeLine.MainSequence")
    earlier, level = sequence.get("Count"), _BY_FIRST_LEVEL if entrance.by_paragraph else _AS_ONE
    sequence.get(
        "AddEffect", slide.item("Shapes", edit.at + 1), PRESETS[entrance.effect], level, _TRIGGERS[entrance.start]
    )
    for effect in (sequence.child("Item", index + 1) for index in range(earlier, sequence.get("Count"))):
        if entrance.effect in ("wipe", "fly_in"):
            effect.child("EffectParameters").put("Direction", _DIRECTIONS[entrance.side])
        if entrance.effect != "appear":
            effect.child("Timing").put("Duration", float(entrance.duration))
        effect.child("Timing").put("TriggerDelayTime", float(entrance.delay))


@on_com(RemoveAnimations)
def _remove(deck: ComObject, edit: RemoveAnimations) -> None:
    slide = deck.item("Slides", edit.slide)
    ids, timeline = {slide.item("Shapes", at + 1).get("Id") for at in edit.shapes}, slide.child("TimeLine")
    for sequence in (timeline.child("MainSequence"), *reversed(timeline.items("InteractiveSequences"))):
        # Deleting one paragraph's effect may take the shape's others with it.
        index = sequence.get("Count")
        while index:
            if (effect := sequence.child("Item", index)).child("Shape").get("Id") in ids:
                effect.get("Delete")
            index = min(index - 1, sequence.get("Count")) if index > 1 else 0
