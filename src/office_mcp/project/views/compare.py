"""How a plan differs from an earlier version."""

from collections import Counter

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View
from office_mcp.project.addressing import time_units_of
from office_mcp.project.analysis.comparison import PlanComparison
from office_mcp.project.package.plan_file import PlanFile

_LONGEST_CHAIN = 30


class Compare(View, Paging):
    """How the plan differs from an earlier version: tasks, links, resources and calendars, how far the finish moved,
    and the chain of tasks that drove it, with the days that each added."""

    view = "compare"
    example = {"other": "backup-9b20c7e1d5aa"}

    other: str
    """The earlier version: a path, an open plan, an id from the backups view, or an edit's id for this file as it was
    before that edit."""
    newer: str | None = None
    """The later version, named in the same way. By default the plan as it is."""

    def render(self, document: Document) -> Json:
        later = document.other(self.newer) if self.newer else document
        old, new = document.other(self.other).file(PlanFile), later.file(PlanFile)
        comparison = PlanComparison(old, new, time_units_of(later))
        found = list(comparison.iter_differences())
        data: Json = {"same": not found, "finish": comparison.finish()}
        if found and not self.offset:
            chain = comparison.chain()
            # Of a long chain, those that added most. Its end always shows.
            ranked = sorted(range(len(chain)), key=lambda at: (at < len(chain) - 1, -abs(chain[at]["added_days"])))
            data |= {"chain": [chain[at] for at in sorted(ranked[:_LONGEST_CHAIN])], "chain_length": len(chain)}
        return data | {"counts": dict(Counter(each["kind"] for each in found))} | self.paged("differences", found)
