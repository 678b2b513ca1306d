"""Reading the automatic numbers from which clauses' full numbers are worked out."""

from office_mcp.model.document import Probe, State


class ListLabelsState(State):
    """Each numbered paragraph's index, its number, and its level from 0."""

    labels: list[tuple[int, str, int]]


class ListLabels(Probe[ListLabelsState]):
    """The numbers, without bullets, of the body's paragraphs up to this one."""

    probe = "list_labels"
    state = ListLabelsState

    through: int
