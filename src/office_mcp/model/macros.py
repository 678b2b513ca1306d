"""The view of a document's macros."""

import re

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View
from office_mcp.ooxml.vba import Module, read_modules

_RUNS_BY_ITSELF = re.compile(
    r"Auto_?(Open|Close|New|Exec|Exit)|(Workbook|Worksheet|Document)_\w+|OnSlideShow\w+", re.IGNORECASE
)


def _summary(module: Module) -> Json:
    facts = {"name": module.name, "kind": module.kind, "lines": len(module.code.splitlines())}
    automatic = [name for name in module.procedures if _RUNS_BY_ITSELF.fullmatch(name)]
    return facts | {"procedures": module.procedures} | ({"run_by_office": automatic} if automatic else {})


class Macros(View, Paging):
    """The VBA modules with their procedures, and in `run_by_office` those that Office starts by itself. With `module`,
    that module's code by `lines`. Macros are only read, never run."""

    module: str | None = None
    """A module's name. `offset` and `limit` then count its lines."""

    def render(self, document: Document) -> Json:
        project = document.macro_project()
        modules = read_modules(project) if project else ()
        if self.module is None:
            return self.paged("modules", list(map(_summary, modules)))
        for module in modules:
            if module.name.casefold() == self.module.casefold():
                return {"module": module.name} | self.paged("lines", module.code.splitlines())
        names, fix = [module.name for module in modules], "Name one of these, or leave out `module`."
        raise OfficeError(Code.ITEM_NOT_FOUND, "The document has no such module. It has:", quote=names, fix=fix)
