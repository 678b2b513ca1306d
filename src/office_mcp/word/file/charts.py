"""Reading and replacing a chart in a package."""

from office_mcp.model.app import on_file
from office_mcp.model.charts import facts_of
from office_mcp.ooxml.charts import parts
from office_mcp.word.package.charts import chart_at, chart_digest, charts_in
from office_mcp.word.package.digests import digest
from office_mcp.word.package.excerpts import open_excerpt
from office_mcp.word.package.importing import copy_part
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.primitives.charts import ChartAt, ChartState, WriteChart


@on_file(ChartAt)
def _read_chart(file: WordFile, probe: ChartAt) -> ChartState:
    if (found := chart_at(file, probe.story, probe.index, probe.position)) is None:
        return ChartState(gist=None)
    return ChartState(
        gist=chart_digest(chart := found.read(file)), look=digest(facts_of(chart) | {"series": 0, "categories": 0})
    )


@on_file(WriteChart)
def _write_chart(file: WordFile, edit: WriteChart) -> None:
    source = open_excerpt(edit.saved[0].package)
    changed, part = charts_in(source, "body")[edit.position].part, edit.locate(file).part
    if not parts.overwrite_chart(source.package, changed, file.package, part):
        copy_part(source.package, changed, file.package, part)
