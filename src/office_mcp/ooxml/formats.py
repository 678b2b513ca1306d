"""Which app and main content type each extension stands for."""

from pathlib import PurePath

from office_mcp.errors import Code, OfficeError
from office_mcp.ooxml.package import Package

_STANDARD = "application/vnd.openxmlformats-officedocument"
FORMATS = {
    ".xlsx": ("excel", f"{_STANDARD}.spreadsheetml.sheet.main+xml"),
    ".xltx": ("excel", f"{_STANDARD}.spreadsheetml.template.main+xml"),
    ".xlsm": ("excel", "application/vnd.ms-excel.sheet.macroEnabled.main+xml"),
    ".xltm": ("excel", "application/vnd.ms-excel.template.macroEnabled.main+xml"),
    ".docx": ("word", f"{_STANDARD}.wordprocessingml.document.main+xml"),
    ".dotx": ("word", f"{_STANDARD}.wordprocessingml.template.main+xml"),
    ".docm": ("word", "application/vnd.ms-word.document.macroEnabled.main+xml"),
    ".dotm": ("word", "application/vnd.ms-word.template.macroEnabledTemplate.main+xml"),
    ".pptx": ("powerpoint", f"{_STANDARD}.presentationml.presentation.main+xml"),
    ".potx": ("powerpoint", f"{_STANDARD}.presentationml.template.main+xml"),
    ".ppsx": ("powerpoint", f"{_STANDARD}.presentationml.slideshow.main+xml"),
    ".pptm": ("powerpoint", "application/vnd.ms-powerpoint.presentation.macroEnabled.main+xml"),
    ".potm": ("powerpoint", "application/vnd.ms-powerpoint.template.macroEnabled.main+xml"),
    ".ppsm": ("powerpoint", "application/vnd.ms-powerpoint.slideshow.macroEnabled.main+xml"),
}
_PLANS = (".mpp", ".mpt", ".xml", ".xer", ".pmxml")
APPS = {extension: app for extension, (app, _) in FORMATS.items()} | dict.fromkeys(_PLANS, "project")
CONVERTED = {
    **dict.fromkeys((".xls", ".xlt", ".xlsb", ".ods"), "excel"),
    **dict.fromkeys((".doc", ".dot"), "word"),
    **dict.fromkeys((".ppt", ".pps", ".pot"), "powerpoint"),
}
"""Formats whose closed files are read by converting them in memory, and are never written."""
OPEN_ONLY = CONVERTED | {".csv": "excel", ".rtf": "word", ".odt": "word", ".odp": "powerpoint"}
"""Formats that can be edited only while Office has the document open."""
MAY_HAVE_MACROS = (*(extension for extension in FORMATS if extension.endswith("m")), ".xlsb")
TEXT_FORMATS = (".csv", ".txt", ".tsv")


def app_of(path: PurePath) -> str:
    extension = path.suffix.lower()
    if extension in APPS:
        return APPS[extension]
    if extension in CONVERTED:
        return CONVERTED[extension]
    if extension == ".csv":
        message = "A CSV file is a document only while Excel has it open and can be reached."
        raise OfficeError(Code.INVALID_ARGUMENT, message, fix="Read it into a workbook with the operation import_csv.")
    raise OfficeError(
        Code.INVALID_ARGUMENT,
        "That is not the path of an Office document.",
        quote=path.name,
        fix=f"Use a path ending in {', '.join(APPS | CONVERTED)}, an id from office_status, or an app's name.",
    )


def require_modern_format(path: PurePath) -> None:
    """Refuse to write a file of a kind that is only read."""
    if app := CONVERTED.get(path.suffix.lower()):
        modern = next(extension for extension, (owner, _) in FORMATS.items() if owner == app)
        message = f"A closed {path.suffix.lower()} file is in a legacy or binary format that is read but never written."
        fix = f"Work on a {modern} file: office_export converts to one. Or ask the user to open it in Office."
        raise OfficeError(Code.READ_ONLY, message, fix=fix)


def require_app(package: Package, app: str) -> None:
    content_type = package.content_type(package.main_part) or ""
    actual = next((name for name, known in FORMATS.values() if known.lower() == content_type.lower()), None)
    if actual != app:
        holds = f"holds a document for {actual}" if actual else "holds a kind of document that cannot be edited"
        raise OfficeError(Code.DOCUMENT_UNREADABLE, f"The file's extension is {app}'s, but it {holds}.")


def convert(package: Package, extension: str) -> None:
    """Make a package the kind that the extension names: Office refuses a file where the two disagree."""
    if not extension.endswith("m") and package.related(package.main_part, "vbaProject"):
        raise OfficeError(
            Code.INVALID_ARGUMENT,
            f"The source has macros, which a {extension} file cannot hold.",
            fix=f"Use the extension {extension[:-1]}m.",
        )
    package.set_content_type(package.main_part, FORMATS[extension][1])


def extension_of(package: Package) -> str:
    content_type = (package.content_type(package.main_part) or "").lower()
    return next(extension for extension, (_, known) in FORMATS.items() if known.lower() == content_type)
