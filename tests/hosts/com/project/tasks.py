"""Tasks and the links between them."""

import re
from datetime import timedelta

from tests.hosts.com.project.calendars import ROUND_THE_CLOCK
from tests.hosts.com.project.common import (
    NA,
    Members,
    baseline_defaults,
    calculated,
    custom_defaults,
    date_given,
    invalid,
    pj,
    pj_name,
    with_defaults,
)
from tests.hosts.com.project.resources import Assignments
from tests.hosts.com.project.scheduler import Schedule
from tests.hosts.com.project.timescale import timescale_values

PERCENT = 19
"""PjFormatUnit's page leaves it out; LagFormat in the Project XML schema has it."""


class TaskDependency:
    def __init__(self, source, target, kind, lag):
        self.From, self.To, self.Type, self.Lag = source, target, kind, lag

    @property
    def Lag(self):
        return self.lag

    @Lag.setter
    def Lag(self, lag):
        """docs: a number is minutes, and text names its unit."""
        if not isinstance(lag, str):
            self.lag, self.LagType = lag, pj("PjFormatUnit", "pjDays")
        elif lag.endswith("%"):
            self.lag, self.LagType = float(lag[:-1]), PERCENT
        else:
            self.lag, self.LagType = self.To.plan.Application.elapsed_minutes(lag), pj("PjFormatUnit", "pjElapsedDays")

    elapsed = property(lambda self: self.LagType == pj("PjFormatUnit", "pjElapsedDays"))

    def ends(self):
        return pj_name("PjTaskLinkType", self.Type).removeprefix("pj").split("To")

    def shifted(self, calendar, moment, direction):
        minutes = self.lag * direction * (self.From.Duration / 100 if self.LagType == PERCENT else 1)
        return moment + timedelta(minutes=minutes) if self.elapsed else calendar.plus(moment, minutes)

    def text(self, number):
        """As the Predecessors column shows it: in the user's language, with the lag rounded."""
        words = self.To.plan.Application.words
        kind = "".join(words[end] for end in self.ends())
        if not self.lag:
            return str(number) if self.ends() == ["Finish", "Start"] else f"{number}{kind}"
        if self.LagType == PERCENT:
            return f"{number}{kind}{self.lag:+g}%"
        days = self.lag / (1440 if self.elapsed else self.To.plan.HoursPerDay * 60)
        amount = f"{round(days, 2):+g}".replace(".", self.To.plan.Application.DecimalSeparator)
        return f"{number}{kind}{amount} {words['elapsed'] * self.elapsed}{words['day' if abs(days) == 1 else 'days']}"

    def Delete(self):
        self.To.plan.links.remove(self)


class TaskDependencies(Members):
    """Those into the task and those out of it (docs: TaskDependencies object)."""

    def __init__(self, task):
        super().__init__("TaskDependencies", [link for link in task.plan.links if task in (link.From, link.To)])
        self._task = task

    def Add(self, source, kind=..., lag=0):
        plan = self._task.plan
        if any((link.From, link.To) == (source, self._task) for link in self.items):
            raise invalid("You cannot link a predecessor task twice to one successor task.")
        kind = pj("PjTaskLinkType", "pjFinishToStart") if kind is ... else kind
        plan.links.append(added := TaskDependency(source, self._task, kind, lag))
        if Schedule(plan).has_loop():
            added.Delete()
            raise invalid("Linking these tasks would create a circular relationship.")
        return added


def rolled_up(name, own=lambda task: 0):
    return lambda task: own(task) + sum(getattr(each, name) for each in (*task.assignments, *task.children))


def link_list(end, other, number):
    def read(self):
        links = [link for link in self.plan.links if getattr(link, end) is self]
        text = self.plan.Application.ListSeparator.join(
            link.text(getattr(getattr(link, other), number)) for link in links
        )
        # Project's list fields hold 255 characters, and end a longer list with dots.
        return text if len(text) <= 255 else text[:252] + "..."

    return property(read)


@with_defaults(custom_defaults() | baseline_defaults(Start=NA, Finish=NA, Duration=0, Work=0, Cost=0.0, FixedCost=0.0))
class Task:
    Hyperlink = HyperlinkAddress = HyperlinkSubAddress = Contact = Subproject = ""
    FixedCost, Priority, Type, LevelingDelay, OvertimeWork, PhysicalPercentComplete = 0.0, 500, 0, 0, 0, 0
    EffortDriven = IgnoreResourceCalendar = Confirmed = ExternalTask = Recurring = Marked = False
    HideBar = Rollup = Estimated = elapsed = False
    Active, Deadline, FixedCostAccrual, EarnedValueMethod = True, NA, 3, 0
    minutes, done, constraint, flagged, own_calendar, notes, own_work = 480, 0, 0, None, None, "", 0
    actual_start = actual_finish = constraint_date = NA
    unforeseen_cost, pause = 0.0, 0

    def __init__(self, plan, name, level):
        self.plan, self.Name, self.level, self.UniqueID = plan, name, level, plan.next_id("task")
        # Observed: a new task is manually scheduled, so that links do not move it.
        self.manual, self.pinned = plan.NewTasksCreatedAsManual, plan.start
        self.Estimated = True

    ID = property(lambda self: self.plan.rows.index(self) + 1)
    assignments = property(lambda self: [each for each in self.plan.assignments if each.Task is self])
    fixed = property(lambda self: pj_name("PjTaskFixedType", self.Type).removeprefix("pjFixed"))
    Assignments, TaskDependencies = property(Assignments), property(TaskDependencies)
    EarlyStart, EarlyFinish = calculated("start"), calculated("finish")
    LateStart, LateFinish = calculated("late_start"), calculated("late_finish")
    TotalSlack, FreeSlack, Critical = calculated("total_slack"), calculated("free_slack"), calculated("critical")
    Predecessors, UniqueIDPredecessors = link_list("To", "From", "ID"), link_list("To", "From", "UniqueID")
    Successors, UniqueIDSuccessors = link_list("From", "To", "ID"), link_list("From", "To", "UniqueID")
    Summary = property(lambda self: bool(self.subtree()[1:]))
    children = property(lambda self: [each for each in self.subtree() if each.level == self.level + 1])
    Cost = property(rolled_up("Cost", lambda task: task.FixedCost))
    ACWP = property(lambda self: self.ActualCost)
    RemainingCost = property(lambda self: self.Cost - self.ActualCost)
    BCWP = property(lambda self: self.BaselineCost * self.PercentComplete / 100)
    Overallocated = property(lambda self: any(self in each.Resource.clash() for each in self.assignments))

    def TimeScaleData(self, first, last, kind, unit):
        below = filter(None, self.plan.rows) if self is self.plan.ProjectSummaryTask else self.subtree()
        leaves = [task for task in below if not task.Summary]
        return timescale_values(leaves, first, last, pj_name("PjTaskTimescaledData", kind), unit)

    def subtree(self):
        found = [self]
        for task in filter(None, (self.plan.rows[n] for n in range(self.ID, len(self.plan.rows)))):
            if task.level <= self.level:
                break
            found.append(task)
        return found

    def calendar_in_force(self):
        if self.elapsed:
            return ROUND_THE_CLOCK
        working = [each.Resource for each in self.assignments if each.Resource.kind == "Work"]
        return self.own_calendar or (working[0].Calendar if working else self.plan.Calendar)

    def share_out(self, work):
        """An effort-driven task keeps its work when resources come and go."""
        units = sum(each.units for each in self.assignments if each.Resource.kind == "Work")
        if (self.EffortDriven or self.fixed == "Work") and self.fixed != "Duration" and work and units:
            self.minutes = work / units

    def _leaf(self):
        if self.Summary:  # docs: Task.Duration
            raise invalid()

    @property
    def Duration(self):
        return self.plan.scheduled(self)["duration"] if self.Summary else self.minutes

    @Duration.setter
    def Duration(self, minutes):
        self._leaf()
        self.elapsed, self.Estimated = isinstance(minutes, str), False
        minutes = self.plan.Application.elapsed_minutes(minutes) if self.elapsed else minutes
        if minutes < 0:
            raise invalid()
        if self.fixed == "Work" and minutes:
            for each in self.assignments:
                each.units *= self.minutes / minutes
        # The work done stays done, so the percentage follows the new length.
        spent, self.minutes = self.ActualDuration, minutes
        if spent:
            self.PercentComplete = min(100, 100 * spent / minutes) if minutes else 100

    @property
    def DurationText(self):
        application = self.plan.Application
        if self.elapsed:
            return application.DurationFormat(self.minutes, pj("PjFormatUnit", "pjElapsedDays"))
        days = f"{round(self.Duration / self.plan.HoursPerDay / 60, 2):g}".replace(".", application.DecimalSeparator)
        return f"{days} {application.words['days']}" + "?" * self.Estimated

    @property
    def Work(self):
        return rolled_up("Work")(self) if self.assignments or self.Summary else self.own_work

    @Work.setter
    def Work(self, minutes):
        self._leaf()
        if not self.assignments or not self.Work:
            self.own_work = minutes
        elif self.fixed == "Duration":
            factor = minutes / self.Work
            for each in self.assignments:
                each.units *= factor
        else:
            self.minutes *= minutes / self.Work

    @property
    def Milestone(self):
        return self.Duration == 0 if self.flagged is None else self.flagged

    @Milestone.setter
    def Milestone(self, flagged):
        self.flagged = None if flagged == (self.Duration == 0) else flagged

    @property
    def Manual(self):
        return self.manual

    @Manual.setter
    def Manual(self, manual):
        self.pinned, self.manual = self.Start if manual else self.pinned, bool(manual)

    def _constrain(self, kind, moment):
        self.constraint, self.constraint_date = pj("PjConstraint", kind), moment

    @property
    def Start(self):
        return self.plan.scheduled(self)["start"]

    @Start.setter
    def Start(self, moment):
        """Project's help on the Start field: a date typed for an automatic task becomes a constraint."""
        if self.manual:
            self.pinned = date_given(moment)
        else:
            self._constrain("pjSNET", date_given(moment))

    @property
    def Finish(self):
        return self.plan.scheduled(self)["finish"]

    @Finish.setter
    def Finish(self, moment):
        if self.manual:
            self.minutes = self.calendar_in_force().between(self.pinned, date_given(moment))
        else:
            self._constrain("pjFNET", date_given(moment))

    @property
    def ConstraintType(self):
        return self.constraint

    @ConstraintType.setter
    def ConstraintType(self, value):
        kind = pj_name("PjConstraint", value)
        if self.manual and value != self.constraint:
            raise invalid()
        if kind in ("pjASAP", "pjALAP"):
            self._constrain(kind, NA)
        else:
            own = self.Finish if "F" in kind else self.Start
            self._constrain(kind, own if self.constraint_date == NA else self.constraint_date)

    @property
    def ConstraintDate(self):
        return self.constraint_date

    @ConstraintDate.setter
    def ConstraintDate(self, moment):
        if self.constraint_date == NA or moment == NA:
            self._constrain("pjASAP" if moment == NA else "pjSNET", date_given(moment))
        else:
            self.constraint_date = date_given(moment)

    @property
    def PercentComplete(self):
        leaves = [each for each in self.subtree()[1:] if not each.Summary]
        if not any(each.minutes for each in leaves):
            return round(self.done)
        return round(sum(each.done * each.minutes for each in leaves) / sum(each.minutes for each in leaves))

    @PercentComplete.setter
    def PercentComplete(self, percent):
        """Project's help on % Complete: progress fills in the actual start, and 100 the actual finish."""
        if not 0 <= percent <= 100:
            raise invalid()
        for task in self.subtree()[bool(self.Summary) :]:
            if percent and task.actual_start == NA:
                task.actual_start = task.Start
            finish = task.calendar_in_force().plus(task.actual_start, task.minutes) if percent == 100 else NA
            task.done, task.actual_finish = percent, finish

    PercentWorkComplete = PercentComplete

    @property
    def ActualStart(self):
        return self.actual_start

    @ActualStart.setter
    def ActualStart(self, moment):
        self.actual_start = date_given(moment)
        if moment == NA:
            self.done, self.actual_finish = 0, NA

    @property
    def ActualFinish(self):
        return self.actual_finish

    @ActualFinish.setter
    def ActualFinish(self, moment):
        if date_given(moment) == NA:
            self.done, self.actual_finish = min(self.done, 99), NA
        else:
            self.PercentComplete = 100
            self.actual_finish, self.minutes = moment, self.calendar_in_force().between(self.actual_start, moment)

    @property
    def Stop(self):
        return NA if self.actual_start == NA else self.calendar_in_force().plus(self.actual_start, self.ActualDuration)

    @property
    def Resume(self):
        """docs: when the remaining portion is scheduled to resume, and NA without progress."""
        calendar = self.calendar_in_force()
        return NA if self.actual_start == NA else calendar.next_work(calendar.plus(self.Stop, self.pause))

    @Resume.setter
    def Resume(self, moment):
        self.pause = self.calendar_in_force().between(self.Stop, date_given(moment))

    def _spend(self, part, whole):
        self.PercentComplete = min(100, 100 * part / whole) if whole else 0

    def _leave(self, minutes):
        spent = self.ActualDuration
        self.minutes = spent + minutes
        self._spend(spent, self.minutes)

    ActualDuration = property(lambda self: self.minutes * self.done / 100, lambda self, m: self._spend(m, self.minutes))
    RemainingDuration = property(lambda self: self.Duration - self.ActualDuration, _leave)
    ActualWork = property(
        lambda self: self.Work * self.PercentComplete / 100, lambda self, m: self._spend(m, self.Work)
    )
    RemainingWork = property(
        lambda self: self.Work - self.ActualWork, lambda self, m: self._leave(m * self.minutes / self.Work)
    )

    @property
    def ActualCost(self):
        accrued = rolled_up("ActualCost", lambda task: task.FixedCost * task.done / 100)(self)
        return accrued + self.unforeseen_cost

    @ActualCost.setter
    def ActualCost(self, amount):
        self._leaf()
        if self.plan.AutoCalcCosts:  # docs: Task.ActualCost
            raise invalid()
        self.unforeseen_cost += amount - self.ActualCost

    @property
    def BCWS(self):
        if self.BaselineStart == NA or not self.BaselineDuration:
            return 0.0
        today = self.plan.CurrentDate if self.plan.StatusDate == NA else self.plan.StatusDate
        share = self.plan.Calendar.between(self.BaselineStart, today) / self.BaselineDuration
        return self.BaselineCost * min(1, max(0, share))

    SV, CV = property(lambda self: self.BCWP - self.BCWS), property(lambda self: self.BCWP - self.ACWP)
    SPI = property(lambda self: self.BCWP / self.BCWS if self.BCWS else 0.0)
    CPI = property(lambda self: self.BCWP / self.ACWP if self.ACWP else 0.0)

    @property
    def Notes(self):
        return self.notes

    @Notes.setter
    def Notes(self, text):
        if re.search("[\x00-\x09\x0b\x0c\x0e-\x1f]", text):  # docs: Task.Notes
            raise invalid()
        self.notes = text

    @property
    def Calendar(self):
        return self.own_calendar.Name if self.own_calendar else "None"  # docs: Task.Calendar

    @Calendar.setter
    def Calendar(self, name):
        self.own_calendar = None if name == "None" else self.plan.BaseCalendars.Item(name)

    CalendarObject = property(lambda self: self.own_calendar)

    @property
    def ResourceNames(self):
        names = [each.ResourceName + (f"[{each.units:.0%}]" if each.units != 1 else "") for each in self.assignments]
        return self.plan.Application.ListSeparator.join(names)

    @property
    def OutlineNumber(self):
        numbers = []
        for task in filter(None, self.plan.rows[: self.ID]):
            numbers = [*numbers, 0][: task.level]
            numbers[-1] += 1
        return ".".join(map(str, numbers))

    WBS = OutlineNumber

    @property
    def OutlineLevel(self):
        return self.level

    @OutlineLevel.setter
    def OutlineLevel(self, level):
        """Observed: there is no Indent method, and older builds refuse this. Subtasks go with their summary."""
        if not self.plan.Application.outline_level_is_writable:
            raise invalid()
        self._move_to(level)

    def _move_to(self, level):
        above = [task.level for task in self.plan.rows[: self.ID - 1] if task]
        if not 1 <= level <= (above[-1] if above else 0) + 1:
            raise invalid()
        step = level - self.level
        for task in self.subtree():
            task.level += step

    def OutlineIndent(self):
        self._move_to(self.level + 1)

    def OutlineOutdent(self):
        self._move_to(self.level - 1)

    def Delete(self):
        gone, plan = self.subtree(), self.plan
        plan.links[:] = [link for link in plan.links if link.From not in gone and link.To not in gone]
        plan.assignments[:] = [each for each in plan.assignments if each.Task not in gone]
        plan.rows[:] = [task for task in plan.rows if task not in gone]


class Tasks(Members):
    def __init__(self, plan):
        super().__init__("Tasks", plan.rows)
        self._plan = plan

    def Add(self, name, before=...):
        """A new row takes the level of the row above it, or of that row's first subtask."""
        position = len(self.items) if before is ... else before - 1
        if not 0 <= position <= len(self.items) or len(name) > 255:
            raise invalid()
        above = next(filter(None, reversed(self.items[:position])), None)
        self.items.insert(position, added := Task(self._plan, name, above.level + above.Summary if above else 1))
        return added
