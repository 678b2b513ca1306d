"""The application. Its methods act on the active plan, whichever plan the caller has in mind."""

import copy
import io
import re
from types import SimpleNamespace

from PIL import Image

from tests.hosts.com.applications import local_path, windows_path
from tests.hosts.com.object_model import ComRefusal, constant
from tests.hosts.com.project import importing
from tests.hosts.com.project.common import Members, date_given, invalid, pj, pj_name
from tests.hosts.com.project.plans import Project
from tests.hosts.com.project.scheduler import level
from tests.hosts.officejs.batches import NotModelled

ENGLISH = {"Start": "S", "Finish": "F", "day": "day", "days": "days", "rate": "₹ {}", "hour": "/hr"}
GERMAN = {"Start": "A", "Finish": "E", "day": "Tag", "days": "Tage", "rate": "{} €", "hour": "/Std."}
ENGLISH |= {"elapsed": "e", "Days": "days", "Hours": "hrs", "Minutes": "mins"}
GERMAN |= {"elapsed": "f", "Days": "Tage", "Hours": "Std.", "Minutes": "Min."}
ELAPSED_MINUTES = {"Days": 1440, "Hours": 60, "Minutes": 1}
_READS = re.compile(r"\.(Item|UniqueID|TimeScaleData|BaselineSavedDate|Activate|Duration(Value|Format))$")
_EDITS = re.compile("Level|Baseline|BaseCalendar|EditCut|EditPaste|SummaryInfo")


def _dialog(what):
    return NotModelled(f"{what} opens a modal dialog, and nobody is there to close it")


class Projects(Members):
    def __init__(self, application):
        super().__init__("Projects", application.documents)
        self.Application = application

    def Add(self, show_information=False):
        assert not show_information
        return self.Application.new()


class Application:
    app, Version = "project", "16.0"

    def __init__(self):
        self.spell = windows_path
        self.reset()

    def reset(self):
        self.documents, self.active, self.made, self.has_quit = [], None, 0, False
        self.Visible, self.DisplayAlerts, self.ScreenUpdating, self.Calculation = False, True, True, -1
        self.AutomationSecurity = constant("office", "MsoAutomationSecurity", "msoAutomationSecurityByUI")
        self.words, self.ListSeparator, self.DecimalSeparator, self.ThousandSeparator = ENGLISH, ",", ".", ","
        self.outline_level_is_writable, self.trusts_vba = True, False
        self.macros, self.vba = {}, None
        """Python functions that stand for the plan's macros, and one from a module's code to what it writes."""
        self.clipboard, self.row, self.whole_row, self.hidden = None, 1, False, set()
        self.openings = []

    def speak_german(self):
        self.words, self.ListSeparator, self.DecimalSeparator, self.ThousandSeparator = GERMAN, ";", ",", "."

    Projects = property(Projects)
    settings = property(
        lambda self: (self.DisplayAlerts, self.ScreenUpdating, self.Calculation, self.AutomationSecurity)
    )

    def after_call(self, target, label, is_method):
        """Any write or command leaves the schedule to be calculated again, and its plan unsaved."""
        if (label.endswith("=") or is_method) and not _READS.search(label):
            for plan in self.documents:
                plan.stale = True
            if self.active and not isinstance(target, Projects) and (target is not self or _EDITS.search(label)):
                getattr(target, "plan", target if isinstance(target, Project) else self.active).Saved = False

    def rate_text(self, amount, per=None):
        marks = {ord(","): self.ThousandSeparator, ord("."): self.DecimalSeparator}
        return self.words["rate"].format(f"{amount:,.2f}".translate(marks)) + (per or "")

    @property
    def ActiveProject(self):
        if self.active is None:
            raise ComRefusal("An unexpected error occurred with the method.", 0x800A03EC)
        return self.active

    def _show(self, plan):
        self.documents.append(plan)
        self.active = plan
        return plan

    def new(self, path=None):
        """With a path, as if the user had saved it there."""
        self.made += 1
        plan = self._show(Project(self, f"Project{self.made}"))
        if path:
            self._save(plan, path)
        return plan

    def _save(self, plan, path):
        plan.path, plan.Name, plan.FullName, plan.Path = path, path.name, self.spell(path), self.spell(path.parent)
        plan.Saved = True
        path.write_bytes(plan.export())

    def open(self, path):
        if path.suffix.lower() == ".xml":
            # An import is a new plan that has no file yet.
            importing.fill(plan := Project(self, path.stem), path.read_bytes())
            plan.Saved = False
            return self._show(plan)
        plan = Project.load(self, path.read_bytes())
        plan.path, plan.Name, plan.FullName, plan.Path = path, path.name, self.spell(path), self.spell(path.parent)
        return self._show(plan)

    def FileOpenEx(self, name=..., read_only=False, *options):
        no_auto = options[4] if len(options) > 4 else False
        if name is ...:
            raise _dialog("FileOpenEx without a name")
        if not (path := local_path(name)).is_file():
            raise ComRefusal("The file was not found.", 0x800A03EC)
        disabled = constant("office", "MsoAutomationSecurity", "msoAutomationSecurityForceDisable")
        self.openings.append({"auto_open": no_auto is not True, "macros": self.AutomationSecurity != disabled})
        self.open(path).ReadOnly = read_only is True
        return True

    def FileSave(self):
        if self.active.path is None or self.active.ReadOnly:
            raise _dialog("Saving a plan that has no file of its own")
        self._save(self.active, self.active.path)
        return True

    def FileSaveAs(self, name, kind=0, *options):
        """Observed: XML opens a modal dialog, and the open plan takes the new name."""
        if name.lower().endswith(".xml") or "MSProject.XML" in options:
            raise _dialog("Saving as XML")
        assert pj_name("PjFileFormat", kind).removeprefix("pj").lower() == name[-3:].lower()
        self.active.ReadOnly = False
        self._save(self.active, local_path(name))
        return True

    def FileCloseEx(self, save=..., no_auto=False):
        choice = "pjPromptSave" if save is ... else pj_name("PjSaveType", save)
        if choice == "pjPromptSave" and not self.active.Saved:
            raise _dialog("Closing a changed plan")
        if choice == "pjSave":
            self.FileSave()
        self.documents.remove(self.active)
        self.active = self.documents[-1] if self.documents else None
        return True

    def Quit(self, save=...):
        while self.documents:
            self.FileCloseEx(save)
        self.has_quit = True

    def DocumentExport(self, name=..., kind=0):
        if name is ...:
            raise _dialog("DocumentExport without a name")
        assert pj_name("PjDocExportType", kind) == "pjPDF"
        Image.new("1", (60, 40)).save(stream := io.BytesIO(), "PDF", title=self.active.Name)
        local_path(name).write_bytes(stream.getvalue())
        return True

    def DurationFormat(self, minutes, unit):
        name = pj_name("PjFormatUnit", unit).removeprefix("pjElapsed")
        amount = f"{round(minutes / ELAPSED_MINUTES[name], 2):g}".replace(".", self.DecimalSeparator)
        return f"{amount} {self.words['elapsed']}{self.words[name]}"

    def DateDifference(self, start, finish, calendar):
        """docs: the duration in minutes between two dates, by that calendar."""
        return calendar.between(date_given(start), date_given(finish))

    def DurationValue(self, text):
        amount, unit = text.split(" ")
        sizes = {self.words["hour"][1:]: 60, self.words["day"]: self.active.HoursPerDay * 60}
        if unit not in sizes:
            raise invalid()
        return float(amount) * sizes[unit]

    def elapsed_minutes(self, text):
        """Of a duration that is typed in the user's language."""
        amount, _, unit = text.partition(" ")
        for name, size in ELAPSED_MINUTES.items():
            if unit == self.words["elapsed"] + self.words[name]:
                return float(amount.replace(self.DecimalSeparator, ".")) * size
        raise invalid()

    def CalculateProject(self):
        self.active.calculate()
        return True

    def LevelNow(self, everything=...):
        level(self.active)
        return True

    def _baseline(self, everything, into, saving):
        assert everything is True
        number = re.fullmatch(r"pjIntoBaseline(\d*)", pj_name("PjSaveBaselineTo", into))[1]
        self.active.set_baseline(int(number or 0), saving)
        return True

    def BaselineSave(self, everything, source, into):
        assert source == pj("PjSaveBaselineFrom", "pjCopyCurrent")
        return self._baseline(everything, into, saving=True)

    def BaselineClear(self, everything, source):
        return self._baseline(everything, source, saving=False)

    def BaseCalendarCreate(self, name, source=...):
        plan = self.active
        if any(each.Name.lower() == name.lower() for each in plan.calendars):
            raise invalid()
        blank = type(plan.Calendar)(name)
        plan.calendars.append(blank if source is ... else plan.BaseCalendars.Item(source).copied(name))
        return True

    def BaseCalendarDelete(self, name):
        if (calendar := self.active.BaseCalendars.Item(name)) is self.active.Calendar:
            raise invalid()
        self.active.calendars.remove(calendar)
        return True

    def ProjectSummaryInfo(self, *arguments):
        names = ["Project", *["text"] * 7, "Start", "Finish", "From", "Today", "Calendar", "StatusDate", "Priority"]
        given = {name: value for name, value in zip(names, arguments, strict=False) if value is not ...}
        if not given:
            raise _dialog("ProjectSummaryInfo without arguments")
        if "Calendar" in given:
            self.active.Calendar = self.active.BaseCalendars.Item(given.pop("Calendar"))
        self.active.ProjectSummaryTask.Priority = given.pop("Priority", self.active.ProjectSummaryTask.Priority)
        assert not given, given
        return True

    def Run(self, name, *arguments):
        """Observed: a Function's value does not come back, and a name with its module is not found."""
        if module := next((each for each in self.active.modules if each.declares(name)), None):
            module.run(self.vba)
        elif name in self.macros:
            self.macros[name](self.active, *arguments)
        else:
            raise ComRefusal("The macro cannot be found.", 0x800A03EC)

    def EditGoTo(self, row):
        if row in self.hidden or not 1 <= row <= len(self.active.rows):
            raise invalid()
        self.row, self.whole_row = row, False
        return True

    def SelectRow(self, row=0, relative=True):
        """Rows are those that the view shows, so a filter or a collapsed summary shifts them."""
        shown = [n for n in range(1, len(self.active.rows) + 2) if n not in self.hidden]
        self.row, self.whole_row = shown[shown.index(self.row) + row if relative else row - 1], True
        return True

    @property
    def ActiveCell(self):
        return SimpleNamespace(com_type="Cell", Task=[*self.active.rows, None][self.row - 1])

    def EditCut(self):
        assert self.whole_row
        plan, tasks = self.active, self.active.rows[self.row - 1].subtree()
        links = [link for link in plan.links if link.From in tasks or link.To in tasks]
        self.clipboard = tasks, links, [each for each in plan.assignments if each.Task in tasks]
        tasks[0].Delete()
        return True

    def EditPaste(self):
        """Rows go in above the selected one, with new unique ids (Project's help, "Move a task or resource")."""
        assert self.whole_row
        plan, (tasks, links, assignments) = self.active, self.clipboard
        above = next(filter(None, reversed(plan.rows[: self.row - 1])), None)
        step = (above.level + above.Summary if above else 1) - tasks[0].level
        for task in tasks:
            task.UniqueID, task.level = plan.next_id("task"), task.level + step
        plan.rows[self.row - 1 : self.row - 1] = tasks
        plan.links += map(copy.copy, links)
        plan.assignments += assignments
        return True
