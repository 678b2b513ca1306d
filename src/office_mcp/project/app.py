"""The App that the engine loads for Project."""

from office_mcp.errors import Code, OfficeError
from office_mcp.model.app import App
from office_mcp.project.analysis.fingerprinter import PlanFingerprinter
from office_mcp.project.analysis.link_sources import read_source
from office_mcp.project.com.control import SET_ASIDE_EXTENSION
from office_mcp.project.com.forecasts import ProjectSchedules
from office_mcp.project.package.storage import PlanStorage


def _none_open() -> OfficeError:
    fix = "Pass the path of a .mpp or .xml plan or, on Windows, ask the user to open it in Project."
    return OfficeError(Code.APP_NOT_CONNECTED, "No plan that may be reached is open in Project.", fix=fix)


APP = App(
    "project",
    PlanStorage(),
    cells=read_source,
    scheduler=ProjectSchedules(),
    fingerprinter=PlanFingerprinter(),
    leaves_owner_file=False,
    none_open=_none_open,
    set_aside_extension=SET_ASIDE_EXTENSION,
)
