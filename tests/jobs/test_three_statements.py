"""A three-statement model with scenarios, circular interest, a data table and a one-page dashboard."""

from pytest import approx
from python_calamine import CalamineWorkbook

from office_mcp.selftest.cases.excel.builders import op, values
from tests.jobs import three_statements as model
from tests.jobs.workbook_job import WorkbookJob
from tests.support.pictures import export, pdf_texts


def cents(figures):
    return approx(figures, abs=0.005)


def require_figures(job, scenarios, chosen):
    """As another reader finds them in the saved file."""
    book = CalamineWorkbook.from_path(job.path)
    inputs, statements = (book.get_sheet_by_name(name).to_python() for name in ("Inputs", "Model"))
    years = model.forecast(*scenarios[chosen])
    for name, row in model.ROWS.items():
        assert statements[row - 1][2:] == cents([year[name] for year in years]), name
    assert statements[4][2:] == cents([-year["interest"] for year in years])
    assert statements[15][2:] == [0] * 5
    for row, rate in zip(inputs[17:22], model.RATES, strict=True):
        assert row[2:5] == cents([model.net_debt(*case, rate) for case in scenarios.values()]), rate


def test_a_three_statement_model_with_a_dashboard(agent, folder):
    job, scenarios = WorkbookJob(agent, agent.create(folder / "plan.xlsx")), dict(model.SCENARIOS)
    blank = job.content()
    job.edits.append(agent.edit(job.path, *model.INPUTS).edit)
    assert "circular_reference" in job.preview(*model.STATEMENTS).kinds("warnings")
    built = agent.edit(
        job.path, op("set_calculation", iterate=True), *model.STATEMENTS, expect=[{"check": "no_formula_errors"}]
    )
    job.edits.append(built.edit)
    assert built.data["warnings"] == job.step(*model.DATA_TABLE).data["warnings"] == []
    job.edits.append(agent.edit(job.path, *model.DASHBOARD).edit)
    require_figures(job, scenarios, "Base")
    table = job.saved()["Inputs"]["C18"].value
    assert (table.t, table.ref, table.r1, table.r2) == ("dataTable", "C18:E22", "B2", "B8")

    # The statements do not move, and only the table shows this change.
    scenarios["Downside"] = -0.02, scenarios["Downside"][1]
    assert job.step(values("Inputs!E5", [[-0.02]])).data["warnings"] == []
    require_figures(job, scenarios, "Base")
    assert job.step(values("Scenario", [[2]])).data["warnings"] == []
    require_figures(job, scenarios, "Upside")

    export(agent, job.path, folder / "dashboard.pdf", sheet="Dashboard")
    (page,) = pdf_texts(folder / "dashboard.pdf")
    last, worst = model.forecast(*scenarios["Upside"])[-1], model.net_debt(*scenarios["Downside"], 0.09)
    expected = ["Five-year plan: Upside case", "Net debt and leverage", "OK", "Page 1 of 1"]
    assert all(text in page for text in [*expected, f"{last['revenue']:,.0f}", f"{worst:,.0f}"]), page
    assert "#" not in page

    job.undo_all()
    assert job.content() == blank
