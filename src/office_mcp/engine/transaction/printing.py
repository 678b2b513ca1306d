"""Choosing the program that prints a copy of a document."""

from collections.abc import Callable

from office_mcp.common.keyring import current_keyring
from office_mcp.engine.services import Services
from office_mcp.engine.transaction.drafts import Draft
from office_mcp.model.layout import Layout
from office_mcp.ooxml.formats import extension_of
from office_mcp.ooxml.package import Package
from office_mcp.rendering import libreoffice
from office_mcp.rendering.memory_folder import memory_root


def office_printer(services: Services, draft: Draft) -> Callable[[bytes], bytes] | None:
    """A function by which a private instance of Office makes a PDF of a file. None if LibreOffice is to do that."""
    office, app = services.router.office, draft.target.app.name

    def print_pdf(content: bytes) -> bytes:
        assert office
        with office.opened_copy(app, f"copy{extension_of(Package.open(content))}", content) as (copy, _):
            return copy.content("pdf")

    # LibreOffice comes first where it is installed or named, since it leaves the user's Office alone.
    has_libreoffice = services.settings.libreoffice or libreoffice.find(services.settings)
    by_office = draft.can.print_closed_copies or (office and not has_libreoffice and office.is_installed(app))
    # Office prints from a readable copy on the disk.
    return print_pdf if by_office and not current_keyring().is_confidential else None


def lay_out(services: Services, draft: Draft, content: bytes) -> Layout | None:
    """Implements `Document.lay_out`."""
    # PDFium is slow to load, and few edits need it.
    from office_mcp.rendering import raster

    if printer := office_printer(services, draft):
        renderer, pdf = "office", printer(content)
    elif libreoffice.find(services.settings) and (
        memory_root(services.settings) or not current_keyring().is_confidential
    ):
        renderer, pdf = (
            "libreoffice",
            libreoffice.print_pdf(services.settings, Package.open(content), lambda step: None),
        )
    else:
        return None
    return Layout(renderer, raster.page_count(pdf), raster.internal_links(pdf))
