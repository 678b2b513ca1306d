"""A three-statement model: the operations that build it, and its figures worked out without a spreadsheet."""

from office_mcp.selftest.cases.excel.builders import formulas, op

YEARS, COLUMNS = range(2027, 2032), "CDEFG"
SCENARIOS = {"Base": (0.08, 0.22), "Upside": (0.12, 0.25), "Downside": (0.01, 0.17)}
"""Each with its growth and its EBITDA margin."""
DRIVERS = {"Rate": 0.07, "TaxRate": 0.25, "Capex": 0.06, "Wear": 0.1, "Working": 0.15, "Sweep": 0.8}
DRIVER_LABELS = ["Interest rate", "Tax rate", "Capex, of revenue", "Depreciation, of plant"]
DRIVER_LABELS += ["Working capital, of revenue", "Cash flow that repays debt"]
OPENING = {"revenue": 50_000, "cash": 2_000, "working": 7_500, "plant": 30_000, "debt": 36_000}
RATES = [0.05, 0.06, 0.07, 0.08, 0.09]
NAVY, MONEY = "#1F3864", "#,##0_);(#,##0)"


def forecast(growth, margin, rate=DRIVERS["Rate"]):
    """Each year's figures. Interest is on average debt, which it helps to set, so that is solved by algebra."""
    years, last, kept = [], OPENING, 1 - DRIVERS["TaxRate"]
    for _ in YEARS:
        revenue = last["revenue"] * (1 + growth)
        ebitda, depreciation = revenue * margin, last["plant"] * DRIVERS["Wear"]
        capex, working = revenue * DRIVERS["Capex"], revenue * DRIVERS["Working"]
        unlevered = (ebitda - depreciation) * kept + depreciation - (working - last["working"]) - capex
        interest = rate * (last["debt"] - DRIVERS["Sweep"] * unlevered / 2) / (1 - rate * DRIVERS["Sweep"] * kept / 2)
        free = unlevered - interest * kept
        last = {"revenue": revenue, "ebitda": ebitda, "interest": interest, "working": working} | {
            "income": (ebitda - depreciation - interest) * kept,
            "plant": last["plant"] + capex - depreciation,
            "debt": last["debt"] - DRIVERS["Sweep"] * free,
            "cash": last["cash"] + (1 - DRIVERS["Sweep"]) * free,
        }
        years.append(last)
    return years


def net_debt(growth, margin, rate):
    last = forecast(growth, margin, rate)[-1]
    return last["debt"] - last["cash"]


def look(range, **properties):
    return op("format_range", range=range, **properties)


def heading(range):
    return look(range, bold=True, font_color="white", fill_color=NAVY)


INPUTS = [
    op("rename_sheet", sheet="Sheet1", name="Inputs"),
    formulas(
        "Inputs!A1",
        [
            ["Assumptions", None, None, None, None],
            ["Scenario (1 to 3)", 1, None, None, None],
            [None] * 5,
            ["By scenario", "In use", *SCENARIOS],
            ["Revenue growth", "=OFFSET(B5,0,Scenario)", *(growth for growth, _ in SCENARIOS.values())],
            ["EBITDA margin", "=INDEX(C6:E6,Scenario)", *(margin for _, margin in SCENARIOS.values())],
        ],
    ),
    formulas(
        "Inputs!A8",
        list(
            zip(
                DRIVER_LABELS,
                DRIVERS.values(),
                strict=True,
            )
        ),
    ),
    look("Inputs!B5:E13", number_format="0.0%"),
    look("Inputs!B2,C5:E6,B8:B13", font_color="#0000FF"),
    heading("Inputs!A1:E1"),
    look("Inputs!A4:E4", bold=True),
    look("Inputs!B4:E4", horizontal_alignment="right"),
    op("set_column_width", range="Inputs!A:A", width=170),
    op("set_column_width", range="Inputs!B:E", width=64),
    op("set_validation", range="Inputs!B2", kind="list", values=[1, 2, 3]),
]
_CELLS = {"Scenario": 2, "Growth": 5, "Margin": 6} | {name: row for row, name in enumerate(DRIVERS, 8)}
INPUTS[1:1] = [op("define_name", name=name, refers_to=f"Inputs!$B${row}") for name, row in _CELLS.items()]

# Each line has its label, its opening figure, and its formula for the first year of the forecast.
LINES = [
    ("Income statement, $000", 2026, "=B1+1"),
    ("Revenue", OPENING["revenue"], "=B2*(1+Growth)"),
    ("EBITDA", None, "=C2*Margin"),
    ("Depreciation", None, "=-B12*Wear"),
    ("Interest, on average debt", None, "=-Rate*AVERAGE(B14,C14)"),
    ("Tax", None, "=-TaxRate*SUM(C3:C5)"),
    ("Net income", None, "=SUM(C3:C6)"),
    (None, None, None),
    ("Balance sheet", "=B1", "=C1"),
    ("Cash", OPENING["cash"], "=B10+C25"),
    ("Working capital", OPENING["working"], "=C2*Working"),
    ("Plant", OPENING["plant"], "=B12-C22+C4"),
    ("Assets", "=SUM(B10:B12)", "=SUM(C10:C12)"),
    ("Debt", OPENING["debt"], "=B14+C24"),
    ("Equity", "=B13-B14", "=B15+C7"),
    ("Check: assets less debt and equity", None, "=ROUND(C13-C14-C15,0)"),
    (None, None, None),
    ("Cash flow", None, "=C1"),
    ("Net income", None, "=C7"),
    ("Depreciation", None, "=-C4"),
    ("Change in working capital", None, "=B11-C11"),
    ("Capex", None, "=-C2*Capex"),
    ("Free cash flow", None, "=SUM(C19:C22)"),
    ("Debt repaid", None, "=-Sweep*C23"),
    ("Change in cash", None, "=C23+C24"),
    (None, None, None),
    ("Net debt", "=B14-B10", "=C14-C10"),
    ("Net debt to EBITDA", None, "=C27/C3"),
]
ROWS = {"revenue": 2, "ebitda": 3, "income": 7, "cash": 10, "working": 11, "plant": 12, "debt": 14}
STATEMENTS = [
    op("add_sheet", name="Model"),
    formulas("Model!A1", [line[:2] for line in LINES]),
    *(formulas(f"Model!C{row}:G{row}", [[line[2]]]) for row, line in enumerate(LINES, 1) if line[2]),
    look("Model!B2:G8,B10:G17,B19:G27", number_format=MONEY),
    look("Model!B28:G28", number_format='0.0"x"'),
    heading("Model!A1:G1,A9:G9,A18:G18"),
    look("Model!A7:G7,A13:G13,A23:G23,A25:G25", bold=True, borders=[{"edges": ["top"]}]),
    op("set_column_width", range="Model!A:A", width=190),
    op("freeze_panes", sheet="Model", rows=1, columns=1),
]

DATA_TABLE = [
    formulas("Inputs!A16", [["Net debt in 2031, by rate and scenario"]]),
    formulas("Inputs!B17", [["=Model!G27", 1, 2, 3], *([rate, None, None, None] for rate in RATES)]),
    op("add_data_table", range="Inputs!B17:E22", row_input="Scenario", column_input="Rate"),
    look("Inputs!B17,C18:E22", number_format=MONEY),
    look("Inputs!B18:B22", number_format="0.0%"),
    heading("Inputs!A16:E16"),
]

DASHBOARD = [
    op("add_sheet", name="Dashboard"),
    op("set_column_width", range="Dashboard!A:J", width=72),
    formulas(
        "Dashboard!A1", [['="Five-year plan: "&INDEX(Inputs!C4:E4,Scenario)&" case"'], ["In thousands of dollars"]]
    ),
    formulas(
        "Dashboard!A4",
        [
            [
                "Revenue 2031",
                None,
                "EBITDA 2031",
                None,
                "Net income 2031",
                None,
                "Net debt 2031",
                None,
                "Balance check",
            ],
            [
                *("=Model!G2", None, "=Model!G3", None, "=Model!G7", None, "=Model!G27", None),
                '=IF(SUMSQ(Model!C16:G16)=0,"OK","ERROR")',
            ],
        ],
    ),
    look("Dashboard!A1", bold=True, font_size=20, font_color=NAVY),
    look("Dashboard!A2,A4:J4", font_color="#595959"),
    look("Dashboard!A4:J5", fill_color="#EEF2F8", horizontal_alignment="left"),
    look("Dashboard!A5:J5", bold=True, font_size=16, number_format=MONEY),
    op("add_chart", kind="column", title="Revenue and EBITDA", at="Dashboard!A7", width=355, height=235)
    | {"categories": "Model!C1:G1"}
    | {
        "series": [
            {"name": "Revenue", "values": "Model!C2:G2", "color": NAVY},
            {"name": "EBITDA", "values": "Model!C3:G3", "color": "#8FAADC"},
        ]
    },
    op("add_chart", kind="column", title="Net debt and leverage", at="Dashboard!F7", width=355, height=235)
    | {"categories": "Model!C1:G1", "secondary_axis": {"number_format": '0.0"x"'}}
    | {
        "series": [
            {"name": "Net debt", "values": "Model!C27:G27", "color": NAVY},
            {"name": "To EBITDA", "values": "Model!C28:G28", "kind": "line", "axis": "secondary", "color": "#ED7D31"},
        ]
    },
    formulas("Dashboard!A24", [["Net debt in 2031"], ["Interest rate"]]),
    formulas("Dashboard!B25:D25", [["=Inputs!C4"]]),
    formulas("Dashboard!A26:D30", [["=Inputs!B18"]]),
    formulas(
        "Dashboard!F24",
        [["Summary"], ["Revenue"], ["EBITDA"], ["Interest"], ["Net income"], ["Free cash flow"], ["Net debt"]],
    ),
    *(
        formulas(f"Dashboard!H{row}", [[f"=Model!{column}{line}" for column in "CEG"]])
        for row, line in enumerate((1, 2, 3, 5, 7, 23, 27), 24)
    ),
    heading("Dashboard!A24:D24,F24:J24"),
    look("Dashboard!A25:D25", bold=True, borders=[{"edges": ["bottom"]}]),
    look("Dashboard!B25:D25", horizontal_alignment="right"),
    look("Dashboard!A26:A30", number_format="0.0%", horizontal_alignment="left"),
    look("Dashboard!B26:D30,H25:J30", number_format=MONEY),
    op("set_sheet_view", sheet="Dashboard", gridlines=False, activate=True),
    op("set_page", sheet="Dashboard", orientation="landscape", paper="A4", pages_wide=1, pages_tall=1)
    | {"print_area": "A1:J30", "center_horizontally": True, "footer": {"right": "Page {page} of {pages}"}},
]
