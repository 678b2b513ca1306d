"""Pivot tables and their slicers."""

import io
import zipfile
from typing import Any

from lxml import etree

from office_mcp.model.arguments import Json


def _slicers(content: bytes) -> dict[str | None, str | None]:
    """Each one's caption, by its name. openpyxl does not read them."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [archive.read(name) for name in archive.namelist() if name.startswith("xl/slicers/slicer")]
    return {slicer.get("name"): slicer.get("caption") for part in parts for slicer in etree.fromstring(part)}


def facts(workbook: Any, content: bytes) -> Json:
    return {
        "slicers": _slicers(content),
        "pivots": {
            pivot.name: {
                "ref": f"{sheet.title}!{pivot.location.ref}",
                "axes": [[field.x for field in axis if field.x >= 0] for axis in (pivot.rowFields, pivot.colFields)],
                "filters": [field.fld for field in pivot.pageFields],
                "values": [(field.name, field.fld, field.subtotal) for field in pivot.dataFields],
            }
            for sheet in workbook.worksheets
            for pivot in sheet._pivots
        },
    }
