"""What-if data tables."""

from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.excel.builders import formulas, op
from office_mcp.selftest.cases.excel.tables import cells

MODEL = formulas("A1", [[2, None, "=A1*A2", 10, 20], [3, None, 4, None, None], [None, None, 5, None, None]])

CASES = [
    Case(
        "a data table of two inputs",
        [op("add_data_table", range="C1:E3", row_input="A1", column_input="A2")],
        cells(D2=("f", "=TABLE(A1,A2)"), E3=None),
        [MODEL],
        covers=["put_data_table"],
        file_only="Office.js has no data tables.",
    ),
]
