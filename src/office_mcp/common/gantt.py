"""What a Gantt chart shows, in a picture or on a slide."""

from typing import Literal

TaskFilter = Literal["tasks", "milestones", "critical", "unfinished", "late"]
"""`tasks` is all of them. `late` are those that finish after their baseline or their deadline."""

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
