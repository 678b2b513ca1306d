"""The critical path method, forward then backward, with calendars, four kinds of link, lag and constraints."""

from datetime import timedelta

from tests.hosts.com.project.common import NA, pj_name


class Schedule:
    def __init__(self, plan):
        self.plan = plan
        self.tasks = [task for task in plan.rows if task]
        self.parent, self.children, above = {}, {task: [] for task in self.tasks}, []
        for task in self.tasks:
            above = [each for each in above if each.level < task.level]
            self.parent[task] = above[-1] if above else None
            if above:
                self.children[above[-1]].append(task)
            above.append(task)
        self.into, self.out_of = ({task: [] for task in self.tasks} for _ in range(2))
        for link in plan.links:
            if link.From.Active and link.To.Active:
                self.into[link.To].append(link)
                self.out_of[link.From].append(link)
        self._early, self._late = {}, {}

    def lineage(self, task):
        while task:
            yield task
            task = self.parent[task]

    def has_loop(self):
        def waits_for(task):
            return [link.From for each in self.lineage(task) for link in self.into[each]] + self.children[task]

        waiting = {task: set(waits_for(task)) for task in self.tasks}
        while waiting:
            before = len(waiting)
            for task in list(waiting):
                if not any(other in waiting for other in waiting[task]):
                    del waiting[task]
            if len(waiting) == before:
                return True
        return False

    def results(self):
        dates = [self.early(task) for task in self.tasks if task.Active]
        self.finish = max((finish for _, finish in dates), default=self.plan.start)
        return {task: self._result(task) for task in reversed(self.tasks)}

    def early(self, task):
        if task not in self._early:
            self._early[task] = self._forward(task)
        return self._early[task]

    def _forward(self, task):
        if self.children[task]:
            starts, finishes = zip(*map(self.early, self.children[task]), strict=True)
            return min(starts), max(finishes)
        calendar, length = task.calendar_in_force(), task.minutes
        if task.actual_start != NA:
            return task.actual_start, task.actual_finish if task.done == 100 else calendar.plus(
                task.actual_start, length + task.pause
            )
        if task.manual:
            return task.pinned, calendar.plus(task.pinned, length)
        start = self.plan.start
        for link in (link for each in self.lineage(task) for link in self.into[each]):
            source, target = link.ends()
            bound = link.shifted(calendar, self.early(link.From)[source == "Finish"], 1)
            start = max(start, bound if target == "Start" else calendar.plus(bound, -length))
        kind = pj_name("PjConstraint", task.constraint)
        if kind in ("pjSNET", "pjFNET", "pjMSO", "pjMFO"):
            bound = (
                task.constraint_date if kind in ("pjSNET", "pjMSO") else calendar.plus(task.constraint_date, -length)
            )
            start = bound if kind in ("pjMSO", "pjMFO") else max(start, bound)
        if task.LevelingDelay:
            start = calendar.next_work(start) + timedelta(minutes=task.LevelingDelay)
        start = calendar.next_work(start) if length else start
        return start, calendar.plus(start, length)

    def _slack_to(self, task, dates_of, ceiling):
        """The latest finish that the successors' dates allow."""
        calendar = task.calendar_in_force()
        for link in (link for each in self.lineage(task) for link in self.out_of[each]):
            source, target = link.ends()
            bound = link.shifted(calendar, dates_of(link.To)[target == "Finish"], -1)
            ceiling = min(ceiling, bound if source == "Finish" else calendar.plus(bound, task.minutes))
        return ceiling

    def late(self, task):
        if task not in self._late:
            self._late[task] = self._backward(task)
        return self._late[task]

    def _backward(self, task):
        if self.children[task]:
            starts, finishes = zip(*map(self.late, self.children[task]), strict=True)
            return min(starts), max(finishes)
        if task.done == 100:
            return self.early(task)
        calendar, kind = task.calendar_in_force(), pj_name("PjConstraint", task.constraint)
        finish = self._slack_to(
            task, self.late, self.finish if task.Deadline == NA else min(self.finish, task.Deadline)
        )
        if kind in ("pjFNLT", "pjMFO"):
            finish = min(finish, task.constraint_date)
        if kind in ("pjSNLT", "pjMSO"):
            finish = min(finish, calendar.plus(task.constraint_date, task.minutes))
        start = calendar.plus(finish, -task.minutes)
        return start, calendar.plus(start, task.minutes)

    def _result(self, task):
        calendar, (start, finish), late = task.calendar_in_force(), self.early(task), self.late(task)
        slack = calendar.between(finish, late[1])
        free = calendar.between(finish, self._slack_to(task, self.early, self.finish))
        return {
            "start": start,
            "finish": finish,
            "late_start": late[0],
            "late_finish": late[1],
            "total_slack": slack,
            "free_slack": max(0, min(free, slack)),
            "critical": slack <= 0 and task.done < 100 and task.Active,
            "children": self.children[task],
            "parent": self.parent[task],
            "duration": calendar.between(start, finish) if self.children[task] else task.minutes,
        }


def level(plan):
    """Delay whole tasks, least critical first, until no resource works on more than its units at once."""
    for task in filter(None, plan.rows):
        task.LevelingDelay = 0
    for _ in range(1_000):
        plan.calculate()
        clashes = [clash for resource in filter(None, plan.resources) if len(clash := resource.clash()) > 1]
        if not clashes:
            return
        *others, loser = sorted(clashes[0], key=lambda task: (-task.Priority, task.TotalSlack, task.ID))
        loser.LevelingDelay += (min(task.Finish for task in others) - loser.Start).total_seconds() / 60
