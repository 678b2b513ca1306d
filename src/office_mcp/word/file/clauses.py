"""Reading a package's automatic numbers."""

from office_mcp.model.app import on_file
from office_mcp.word.package.cross_references import body_lines
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.primitives.clauses import ListLabels, ListLabelsState


@on_file(ListLabels)
def _read_list_labels(file: WordFile, probe: ListLabels) -> ListLabelsState:
    lines = body_lines(file)[: probe.through]
    return ListLabelsState(labels=[(each.paragraph, each.label, each.depth) for each in lines if each.label])
