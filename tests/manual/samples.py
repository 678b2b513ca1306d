"""The documents that the manual's examples speak of: one for each app, and a few that they name."""

import docx
from PIL import Image

from office_mcp.engine.apps import app_named
from office_mcp.tools.help_replies import example_of
from tests.jobs import inherited_model, monthly_report
from tests.jobs.launch_plan import build_launch_plan

FOR_APP = {"excel": "model.xlsx", "word": "contract.docx", "powerpoint": "deck.pptx", "project": "plan.xml"}

_MONTHS = [{"date": f"2025-{month:02}-01"} for month in range(1, 13)]
_SALES = [[month, "North", 90 + n, f"{123 + n:05}", "03.04.2026"] for n, month in enumerate(_MONTHS)]
_MONTHLY = [["January"], [None], ["Item", "Planned", "Actual"], ["Rent", 1200, 1200], ["Travel", 450, 512]]
_SHEETS = {
    "Sales": [["Month", "Region", "Amount", "Id", "Date"], *_SALES],
    "Data": [["Id", "Region", "Units", "Margin"], *([n, "Nord", 3 * n, n - 5] for n in range(1, 20))],
    "Invoices": [["Id", "Paid", "Client", "Site"], [1, "yes", "Acme", "Leeds"], [2, "no", "Apex", "York"]],
    "People": [["Given name", "Surname"], ["Ann", "Lee"], ["Bo", "Ek"]],
    "Raw": [["Id", "Amount"], ["00123", "1.234,50"]],
    "Customers": [["Name", "Client"], ["Acme Ltd", "Acme Ltd"], ["ACME Limited", "ACME Limited"]],
    "January": _MONTHLY,
    **{name: [] for name in ("Summary", "Report", "Scratch", "Sheet1", "My sheet")},
}

_CONTRACT = """\
# Supply agreement

Between [client] and the Supplier, under the privacy notice and the Regulations.

Limitation of liability

1. The total liability of the Supplier is capped, subject to clause , and excludes force majeure.
2. Payment is due within thirty (30) days of written notice.
3. Either party may end this at its sole discretion after sixty (60) days.

Revenue reached 1.20m, as the chart shows.

The fees are these.

Governing law: England and Wales.

Notices go to the registered office.

Schedule 1
"""
_REVENUE = {"categories": ["2025", "2026"], "series": [{"name": "Revenue", "values": [1200, 1260]}]}


def examples_of(app):
    """What office_help and the reference show, by kind and name."""
    listed = app_named(app).catalogue.items()
    return {(kind, name): example_of(kind, name, model) for kind, models in listed for name, model in models.items()}


def _workbook(agent, path):
    operations = []
    for sheet, rows in _SHEETS.items():
        operations.append({"op": "add_sheet", "name": sheet})
        width = max(map(len, rows), default=0)
        padded = [[*row, *[None] * (width - len(row))] for row in rows]
        operations += [{"op": "set_values", "range": f"{sheet}!A1", "values": padded}] if rows else []
    agent.edit(
        inherited_model.build(path), *operations, {"op": "create_table", "range": "Sales!A1:E13", "name": "Sales"}
    )


def _contract(agent, path):
    agent.edit(
        agent.create(path),
        {"op": "insert_markdown", "markdown": _CONTRACT},
        {"op": "insert_chart", **_REVENUE, "alt_text": "Revenue", "after": "as the chart shows"},
        {"op": "insert_table", "values": monthly_report.TABLE, "after": "The fees are"},
        {"op": "insert_table", "values": [["For {{client.name}}"]], "after": "Schedule 1"},
        {"op": "insert_paragraphs", "text": "Signed"},
    )


def _deck(agent, path):
    steps = [
        {"op": "add_shape", "slide": 2, "type": "chevron", "text": name, "name": name, "left": left, "top": 470}
        | {"width": 150, "height": 30}
        for left, name in ((48, "Pilot"), (240, "Rollout"), (500, "Review"))
    ]
    agent.edit(
        agent.create(path),
        *({"op": "add_slide", "title": f"Acme, part {n}", "body": "Revenue reached 1.20m"} for n in (1, 2)),
        *({"op": "add_slide", "layout": "Title Only", "title": f"Acme, part {n}"} for n in range(3, 8)),
        *steps,
    )


def build(agent, folder):
    _workbook(agent, folder / FOR_APP["excel"])
    _contract(agent, folder / FOR_APP["word"])
    _deck(agent, folder / FOR_APP["powerpoint"])
    build_launch_plan(agent, folder / FOR_APP["project"])
    monthly_report.workbook(folder / "Monthly.xlsx")
    monthly_report.deck(folder / "Board.pptx")
    report = docx.Document()
    report.add_paragraph("Revenue was 1.20m.")
    report.save(folder / "Report.docx")
    for copy, app in (("contract as sent.docx", "word"), ("last-year.pptx", "powerpoint")):
        (folder / copy).write_bytes((folder / FOR_APP[app]).read_bytes())
    returned = docx.Document(folder / FOR_APP["word"])
    returned.paragraphs[1].add_run(" Time is of the essence.")
    for name in ("contract as returned.docx", "from tax.docx"):
        returned.save(folder / name)
    (folder / "clients.csv").write_text("client.name,fee\nHarbour Ltd,1200\nApex plc,900\n", encoding="utf-8")
    for name in ("logo.png", "chart.png", "site.jpg"):
        Image.new("RGB", (120, 80), "teal").save(folder / name)
    for table in (folder / "exports/april.csv", folder / "outputs/totals.csv"):
        table.parent.mkdir()
        table.write_text(monthly_report.ACTUALS, encoding="utf-8")
