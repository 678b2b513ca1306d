"""Reading and switching Track Changes in a package."""

from office_mcp.model.app import on_file
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import child, detach, is_on, is_set, local_name, make, w
from office_mcp.word.primitives.tracking import Review, ReviewState, SetTracking

BEFORE_TRACKING = """writeProtection view zoom removePersonalInformation removeDateAndTime doNotDisplayPageBoundaries
displayBackgroundShape printPostScriptOverText printFractionalCharacterWidth printFormsData embedTrueTypeFonts
embedSystemFonts saveSubsetFonts saveFormsData mirrorMargins alignBordersAndEdges bordersDoNotSurroundHeader
bordersDoNotSurroundFooter gutterAtTop hideSpellingErrors hideGrammaticalErrors activeWritingStyle proofState
formsDesign attachedTemplate linkStyles stylePaneFormatFilter stylePaneSortMethod documentType mailMerge revisionView"""


def switch_tracking(file: WordFile, on: bool) -> None:
    if not on and child(file.part("settings"), "trackRevisions") is None:
        return
    settings = file.edit_part("settings")
    for switch in settings.findall(w("trackRevisions")):
        detach(switch)
    if on:
        earlier = [each for each in settings if local_name(each) in BEFORE_TRACKING.split()]
        settings.insert(settings.index(earlier[-1]) + 1 if earlier else 0, make("trackRevisions"))


@on_file(SetTracking)
def _set_tracking(file: WordFile, edit: SetTracking) -> None:
    switch_tracking(file, edit.on)


@on_file(Review)
def _read_review(file: WordFile, probe: Review) -> ReviewState:
    settings = file.part("settings")
    protection = child(settings, "documentProtection")
    kind = protection.get(w("edit"), "none") if protection is not None and is_set(protection, "enforcement") else "none"
    kind = kind if kind in ("none", "comments", "forms", "trackedChanges") else "readOnly"
    return ReviewState.model_validate({"tracking": is_on(child(settings, "trackRevisions")), "protection": kind})
