"""The view of charts."""

from office_mcp.model.arguments import Json
from office_mcp.model.chart_settings import with_options
from office_mcp.model.charts import with_dates
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View
from office_mcp.ooxml.charts.parts import read_options
from office_mcp.word.package.charts import charts_in
from office_mcp.word.package.importing import WORD_DRAWING
from office_mcp.word.package.stories import BODY, StoryName
from office_mcp.word.package.word_file import WordFile

_MOST_POINTS_LISTED = 500


class ChartsView(View, Paging):
    """The charts of a story, with their type, titles, data and options."""

    view = "charts"

    story: StoryName = BODY
    """Such as `body` or `header:1:default`."""

    def render(self, document: Document) -> Json:
        file, listed = document.file(WordFile), []
        for number, chart in enumerate(charts_in(file, self.story), 1):
            facts = with_dates(shown := chart.read(file))
            points = max([len(facts["categories"]), *(len(each["values"]) for each in facts["series"])])
            if points * len(facts["series"]) > _MOST_POINTS_LISTED:
                facts |= {"points": points, "categories": [], "series": [{"name": s["name"]} for s in facts["series"]]}
                facts.pop("groups", None)
            facts = with_options(facts, read_options(file.package, chart.part), shown.data.date1904)
            names = (
                each.find(f"{{{WORD_DRAWING}}}docPr") for each in chart.frame.iterancestors(f"{{{WORD_DRAWING}}}*")
            )
            alt_text = next((each.get("descr", "") for each in names if each is not None), "")
            listed.append({"chart": number, "paragraph": chart.index, "alt_text": alt_text, **facts})
        return self.paged("charts", listed)
