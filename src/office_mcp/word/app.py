"""The `App` that registers Word with the engine."""

from office_mcp.model.app import App
from office_mcp.model.storage import PackageStorage
from office_mcp.ooxml.formats import convert
from office_mcp.ooxml.package import Package
from office_mcp.word.analysis.fingerprints.document import DocumentFingerprinter
from office_mcp.word.package.blank import new_document
from office_mcp.word.package.word_file import WordFile


def _create(extension: str, template: Package | str | None) -> Package:
    package = template if isinstance(template, Package) else new_document()
    convert(package, extension)
    return package


APP = App("word", PackageStorage("word", WordFile, _create), fingerprinter=DocumentFingerprinter())
