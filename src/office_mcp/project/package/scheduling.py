"""Asking MPXJ for dates. It is sent only what bears on them, in a form that it schedules as Project does."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from typing import NamedTuple

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json
from office_mcp.model.storage import CannotSettle
from office_mcp.project.package.links import lag_of, predecessors
from office_mcp.project.package.markup import NAMESPACE, Entry, spell_minutes
from office_mcp.project.package.mpxj import Dates
from office_mcp.project.package.plan import MINUTES, PERCENT, Plan, is_elapsed, type_of
from office_mcp.project.package.working_time import Spans, WorkingClock
from office_mcp.project.probes import LagUnit

_NOT_BEFORE, _FINISH_BY = 4, 7
_ON_THE_START, _ON_THE_FINISH = (2, 4, 5), (3, 6, 7)
_FINISH_TO_START, _START_TO_START = 1, 3
# Added to a task's unique id, for the tasks that only MPXJ sees.
_UNDELAYED, _EARLIEST = 1_000_000_000, 1_500_000_000
_MOST_CALENDAR_ROUNDS = 400
_TASK_DATES = ("ActualStart", "ActualFinish", "ConstraintDate", "Deadline")
DATES = ("Start", "Finish", "EarlyStart", "EarlyFinish", "LateStart", "LateFinish")


def regular_work(assignment: Entry) -> float:
    return assignment.minutes("Work") - assignment.minutes("OvertimeWork")


def drivers(plan: Plan, task: Entry) -> list[tuple[Entry, Entry]]:
    """The assignments whose work sets the task's length. MPXJ knows no contours or delays, so with any of those the
    duration does."""
    if task.integer("Type") == 1 or is_elapsed(task.integer("DurationFormat")):
        return []
    pairs = [(each, resource) for each, resource in plan.assigned_resources(task) if type_of(resource) == "work"]
    if any(each.integer("WorkContour") or each.number("Delay") or each.number("LevelingDelay") for each, _ in pairs):
        return []
    return [(each, resource) for each, resource in pairs if each.number("Units", 1) > 0 and regular_work(each) > 0]


def _tags(**values: object) -> str:
    return "".join(f"<{name}>{value}</{name}>" for name, value in values.items() if value is not None)


def _day(spans: Spans) -> str:
    def time_text(minute: int) -> str:
        return f"{minute // 60 % 24:02}:{minute % 60:02}:00"

    times = "".join(_tags(WorkingTime=_tags(FromTime=time_text(a), ToTime=time_text(b))) for a, b in spans)
    return _tags(DayWorking=int(bool(spans)), WorkingTimes=times or None)


def _runs(special: dict[date, Spans]) -> Iterator[tuple[date, date, Spans]]:
    days, first = sorted(special), 0
    for position, day in enumerate(days):
        if special.get(day + timedelta(1)) != special[day]:
            yield days[first], day, special[day]
            first = position + 1


def _calendar(uid: int, clock: WorkingClock) -> str:
    days = [_tags(DayType=(weekday + 1) % 7 + 1) + _day(spans) for weekday, spans in enumerate(clock.week)]
    for first, last, spans in _runs(clock.special):
        period = _tags(FromDate=f"{first}T00:00:00", ToDate=f"{last}T23:59:00")
        days.append(_tags(DayType=0, TimePeriod=period) + _day(spans))
    week = "".join(_tags(WeekDay=day) for day in days)
    return _tags(Calendar=_tags(UID=uid, Name=uid, IsBaseCalendar=1, WeekDays=week))


def _pause(plan: Plan, task: Entry) -> float:
    """The working time between what is done of a task and where the rest resumes."""
    stop, resume = task.date("Stop"), task.date("Resume")
    clock = plan.duration_clock(task)
    if not (stop and resume and stop < resume and (pause := clock.between(stop, resume))):
        return 0
    # What is done may have had gaps of its own, and the rest must still count from where it resumes.
    return max(pause, clock.between(task.date("ActualStart") or resume, resume) - task.minutes("ActualDuration"))


class _Bounds(NamedTuple):
    """What summaries impose on their subtasks. MPXJ looks only at a task's own constraint and deadline."""

    earliest: str = ""
    latest: str = "9"

    def within(self, summary: Entry) -> "_Bounds":
        constraint, day = summary.integer("ConstraintType"), summary.date("ConstraintDate")
        starts = [self.earliest, constraint == _NOT_BEFORE and day, summary.flag("Manual") and summary.date("Start")]
        finishes = [self.latest, constraint == _FINISH_BY and day, summary.date("Deadline")]
        return _Bounds(max(each or "" for each in starts), min(each or "9" for each in finishes))

    def impose(self, facts: Json) -> None:
        if self.earliest and facts.get("ConstraintType", 0) in (0, _NOT_BEFORE):
            own = facts["ConstraintDate"] if facts.get("ConstraintType") else ""
            facts |= {"ConstraintType": _NOT_BEFORE, "ConstraintDate": max(self.earliest, own)}
        if self.latest < (facts.get("Deadline") or "9"):
            facts["Deadline"] = self.latest


def _in_working_time(plan: Plan, task: Entry, constraint: int, moment: str) -> str:
    """MPXJ would start or finish the task at a constraint's very date, even on a day off."""
    own, people = plan.duration_clock(task), drivers(plan, task)
    teams = [[plan.clocks.of(resource.integer("ID"))] for _, resource in people]
    if plan.calendar_name(task):
        teams = [] if task.flag("IgnoreResourceCalendar") else [[*team, own] for team in teams]
    teams = teams or [[own]]
    if constraint in _ON_THE_START:
        return min(_next_shared_work(team, moment) for team in teams)
    if constraint in _ON_THE_FINISH and not any(team[0].works_on(moment) for team in teams):
        return max(team[0].last_work_before(moment) for team in teams)
    return moment


def _next_shared_work(clocks: list[WorkingClock], moment: str) -> str:
    # A calendar with no work left is for the scheduler to refuse, and the edit in hand may be mending it.
    with contextlib.suppress(OfficeError):
        for _ in range(_MOST_CALENDAR_ROUNDS):
            if (later := max(clock.after(moment, 0, starting=True) for clock in clocks)) == moment:
                break
            moment = later
    return moment


def _link(predecessor: int, kind: int, lag: float = 0, unit: LagUnit = "minutes") -> str:
    code = {"minutes": MINUTES, "elapsed_minutes": MINUTES + 1, "percent": PERCENT}[unit]
    return (
        f"<PredecessorLink><PredecessorUID>{predecessor}</PredecessorUID><Type>{kind}</Type>"
        f"<LagFormat>{code}</LagFormat><LinkLag>{round(lag if unit == 'percent' else lag * 10)}</LinkLag>"
        "</PredecessorLink>"
    )


def _length(duration: float, done: float = 0, elapsed: bool = False) -> str:
    return (
        f"<Duration>{spell_minutes(duration)}</Duration><ActualDuration>{spell_minutes(done)}</ActualDuration>"
        f"<RemainingDuration>{spell_minutes(max(duration - done, 0))}</RemainingDuration>"
        f"<DurationFormat>{MINUTES + elapsed}</DurationFormat>"
    )


def leveling_delay(task: Entry) -> float:
    """The elapsed minutes by which it holds the task back, which it cannot once that is fixed by hand or has begun."""
    delay = task.number("LevelingDelay") / 10
    return delay if delay and not (task.flag("Manual") or task.date("ActualStart")) else 0


def undelayed_start(task: Entry, scheduled: Mapping[int, Dates]) -> str | None:
    """Where a task would start without its levelling delay. None if it has no delay."""
    twin = scheduled.get(task.integer("UID") + _UNDELAYED)
    return twin[0] if twin else None


def _date_limits(plan: Plan, task: Entry, duration: float, bounds: _Bounds) -> Json:
    """Returns the task's actual dates, constraint and deadline, with what its summaries impose, by element name."""
    limits: Json = {name: task.date(name) for name in _TASK_DATES if task.has(name)}
    if (constraint := task.integer("ConstraintType")) == 1 or limits.get("ConstraintDate"):
        limits["ConstraintType"] = constraint
    bounds.impose(limits)
    if duration and limits.get("ConstraintDate") and limits["ConstraintType"] and not plan.is_summary(task):
        limits["ConstraintDate"] = _in_working_time(plan, task, limits["ConstraintType"], limits["ConstraintDate"])
    return limits


def _tasks_for(plan: Plan, task: Entry, calendar: int | None, bounds: _Bounds) -> dict[int, str]:
    """The task's elements by its unique id, after those of any tasks that are made up to hold it back.

    MPXJ applies a levelling delay only to a task with no link or constraint, and knows one constraint for each task.
    So a delayed task follows an undelayed twin, and a summary's earliest start becomes a milestone.
    """
    uid, pause, leaf = task.integer("UID"), _pause(plan, task), not plan.is_summary(task)
    duration, done = task.minutes("Duration") + pause, task.minutes("ActualDuration") + pause
    fixed = (task.flag("Manual") or task.flag("ExternalTask")) and task.date("Start") and task.date("Finish")
    optional = _date_limits(plan, task, duration, bounds)
    if fixed and leaf:
        optional |= {"Manual": 1, **{name: task.date(name) for name in DATES}}
    if not duration:
        optional["Milestone"] = 1
    if not (active := task.flag("Active", True)):
        optional["Active"] = 0
    if calendar:
        optional |= {"CalendarUID": calendar, "IgnoreResourceCalendar": int(task.flag("IgnoreResourceCalendar"))}
    text = _length(duration, done, is_elapsed(task.integer("DurationFormat"))) + (_tags(**optional) if optional else "")
    for link, other in predecessors(plan, task):
        text += _link(other.integer("UID"), link.integer("Type", 1) % 4, *lag_of(link))
    made_up: dict[int, str] = {}
    if leaf and active and not fixed:
        if bounds.earliest and optional["ConstraintType"] != _NOT_BEFORE:
            milestone = _tags(Milestone=1, ConstraintType=_NOT_BEFORE, ConstraintDate=bounds.earliest)
            made_up[uid + _EARLIEST] = _length(0) + milestone
            text += _link(uid + _EARLIEST, _FINISH_TO_START)
        if delay := leveling_delay(task):
            made_up[uid + _UNDELAYED] = text
            text += _link(uid + _UNDELAYED, _START_TO_START, delay, "elapsed_minutes")
    return made_up | {uid: text}


def request_for(plan: Plan) -> bytes:
    if not plan.root.flag("ScheduleFromStart", True):
        fix = "Open the plan in Project, or schedule it from its start with set_properties."
        message = "Only Project can schedule a plan backwards from its finish date."
        raise CannotSettle(Code.UNSUPPORTED_OPERATION, message, fix=fix)
    if plan.start is None:
        fix = "Give it a `start` with set_properties."
        raise CannotSettle(Code.INVALID_OPERATION, "The plan has no start date to schedule from.", fix=fix)
    clocks: dict[WorkingClock, int] = defaultdict(lambda: len(clocks) + 1)
    head = _tags(StartDate=plan.start, CalendarUID=clocks[plan.clocks.plan], MinutesPerDay=480, MinutesPerWeek=2400)
    tasks, assignments = list[str](), list[str]()
    levels: dict[Entry | None, int] = {}
    bounds: dict[Entry | None, _Bounds] = {}
    resources: dict[Entry, str] = {}
    for task in plan.tasks:
        levels[task] = levels.get(plan.parent.get(task), 0) + 1
        imposed, clock = bounds.get(plan.parent.get(task), _Bounds()), plan.duration_clock(task)
        if plan.is_summary(task):
            bounds[task] = imposed.within(task)
        calendar = clocks[clock] if plan.calendar_name(task) or clock is not plan.clocks.plan else None
        sent = _tasks_for(plan, task, calendar, imposed)
        for id, text in sent.items():
            place = f"<UID>{id}</UID><ID>{len(tasks) + 1}</ID><OutlineLevel>{levels[task]}</OutlineLevel>"
            tasks.append(f"<Task>{place}{text}</Task>")
        staffed = [id for id in sent if id < _EARLIEST]
        for assignment, resource in () if plan.is_summary(task) or _pause(plan, task) else drivers(plan, task):
            uid, work, done = resource.integer("UID"), regular_work(assignment), assignment.minutes("ActualWork")
            if resource not in resources:
                own = clocks[plan.clocks.of(resource.integer("ID"))]
                resources[resource] = _tags(Resource=_tags(UID=uid, ID=len(resources) + 1, Type=1, CalendarUID=own))
            share = (
                f"<ResourceUID>{uid}</ResourceUID><Units>{assignment.number('Units', 1):.6f}</Units>"
                f"<Work>{spell_minutes(work)}</Work><ActualWork>{spell_minutes(min(done, work))}</ActualWork>"
                f"<RemainingWork>{spell_minutes(max(work - done, 0))}</RemainingWork>"
            )
            for id in staffed:
                ids = f"<UID>{len(assignments) + 1}</UID><TaskUID>{id}</TaskUID>"
                assignments.append(f"<Assignment>{ids}{share}</Assignment>")
    body = _tags(
        Calendars="".join(_calendar(uid, clock) for clock, uid in clocks.items()),
        Tasks="".join(tasks),
        Resources="".join(resources.values()),
        Assignments="".join(assignments),
    )
    return f'<Project xmlns="{NAMESPACE}">{head}{body}</Project>'.encode()
