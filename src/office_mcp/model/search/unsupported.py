"""What users ask for that the product cannot do yet. Delete a row when its feature lands."""

# ruff: noqa: E501

from dataclasses import dataclass

from office_mcp.model.search.words import stems

_DOCUMENTS = "excel word powerpoint"


@dataclass(frozen=True)
class Unsupported:
    """A missing feature, the phrases by which users ask for it, and the nearest thing that can be done."""

    apps: str
    feature: str
    phrases: str
    instead: str = "Ask the user to do it in Office."


# fmt: off
UNSUPPORTED = (
    Unsupported("excel", "writing Power Query queries", "add power query, create power query, edit power query", "The queries view reads them. The sql view joins and groups, and unpivot and lookup_columns reshape."),
    Unsupported("excel", "matching one payment to several invoices", "split payment, partial payment, batch payment", "Add the invoices up with write_sql, then use the reconcile view."),
    Unsupported(_DOCUMENTS, "running or writing macros", "run macro, run vba, write macro, write vba, edit macro, add macro, record macro", "The macros view reads them. A file's macros are kept, and never run."),
    Unsupported(_DOCUMENTS, "encrypting a file in place", "encrypt, decrypt, password open", 'The tools take `password` for an encrypted file. office_export with {"encrypt": true} or false makes a copy with or without one.'),
    Unsupported(_DOCUMENTS, "checking spelling, and translating", "spell, spellcheck, grammar, translate", "Read the text, and change it with replace_text."),
    Unsupported("word", "page backgrounds and borders", "set background, page background, background image, page color, page border"),
    Unsupported("powerpoint", "video, sound, and exit or motion animations", "exit animation, motion path, morph, video, movie, audio, sound", "Those that a deck has are kept."),
    Unsupported("powerpoint", "SmartArt", "add smartart", "add_process, add_org_chart and the like draw diagrams from shapes."),
    Unsupported("powerpoint", "tracked changes, and merging two versions", "track changes, merge versions, accept changes", "The compare view lists what differs, and copy_slide brings a slide from the other version."),
    Unsupported("project", "risk simulation", "monte carlo", "The what_if view tries one delay."),
)
# fmt: on


def find_unsupported(app: str, words: str) -> Unsupported | None:
    """The app's missing feature that these words ask for: all words of one of its phrases are among them."""
    asked = set(stems(words))
    for row in UNSUPPORTED:
        if app in row.apps.split() and any(asked.issuperset(stems(phrase)) for phrase in row.phrases.split(",")):
            return row
    return None
