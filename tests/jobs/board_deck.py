"""The calls that make a board deck for an invented company. They name no layout and no coordinate."""

BRAND = {
    "op": "set_theme",
    "colors": {"accent1": "#12708A", "accent2": "#A3B8C2", "accent3": "#E3A22B", "hyperlink": "#12708A"},
    "fonts": {"heading": "Arial", "body": "Arial"},
}
FOOTER = {"op": "set_footer", "text": "Confidential", "slide_number": True}

COVER = """
# Results for 2026 and the plan for 2027

Harbour Logistics board meeting
12 February 2027
"""

RESULTS = """
# Contract logistics drove two thirds of the growth

```chart
{"type": "column", "title": "Revenue, €m", "categories": ["Freight", "Contract logistics", "Customs"],
 "series": [{"name": "2025", "values": [112, 78, 31], "color": "accent2"},
            {"name": "2026", "values": [118, 96, 34], "color": "accent1"}],
 "data_labels": true, "legend": "bottom", "value_axis": {"visible": false, "gridlines": "none"},
 "alt_text": "Revenue rose in all three divisions, most in contract logistics"}
```

- **Contract logistics** added €18m, from four new retail customers
- **Freight** grew 5%, as volumes made up for lower rates
- **Customs** grew 10% with no new staff

Source: management accounts, unaudited

Notes: The four retail contracts run for five years each.

# EBITDA beat the plan by €2.7m

| €m | 2025 | 2026 | Plan | Against plan |
|---|---|---|---|---|
| Revenue | 221.0 | 248.0 | 242.0 | [+6.0]{good} |
| Direct costs | (152.5) | (168.6) | (165.8) | [(2.8)]{bad} |
| **Gross profit** | 68.5 | 79.4 | 76.2 | [+3.2]{good} |
| Overheads | (39.8) | (43.2) | (42.7) | [(0.5)]{bad} |
| **EBITDA** | 28.7 | 36.2 | 33.5 | [+2.7]{good} |

Source: management accounts, unaudited

# Three of five programmes are on track

| Programme | Sponsor | Status | Next step |
|---|---|---|---|
| Warehouse automation | Operations | [On track]{good} | Second site goes live in May |
| Customer portal | Commercial | [On track]{good} | Last 40 customers move in March |
| Electric fleet | Operations | [At risk]{warning} | Chargers await a grid connection |
| Finance system | Finance | [Late]{bad} | New supplier starts in April |
| Driver academy | People | [On track]{good} | Third class begins in June |

> The finance system is four months late, but still within its budget.
"""

DECISIONS = """
# We ask the board for three decisions

1. **Approve the lease** of the Rotterdam hub, with €14m for fitting it out
2. **Adopt the 2027 budget:** revenue of €275m and EBITDA of €41m
3. **Declare a dividend** of €0.42 a share, to be paid on 30 April

> With all three, net debt stays under 2.0 times EBITDA throughout 2027.

Notes: The draft resolutions are in the board pack.
"""


def markdown(text):
    return {"op": "add_slides_from_markdown", "markdown": text}


KEY_FIGURES = {
    "op": "add_key_figures",
    "title": "2026 was our best year so far",
    "figures": [
        {"value": "€248m", "label": "Revenue", "note": "[+12%]{good} on 2025"},
        {"value": "14.6%", "label": "EBITDA margin", "note": "[+1.6 points]{good} on 2025"},
        {"value": "€19m", "label": "Free cash flow", "note": "[+€5m]{good} on 2025"},
        {"value": "96.1%", "label": "On-time delivery", "note": "[−0.8 points]{bad} on 2025"},
    ],
    "takeaway": "Growth has filled our warehouses, and service is starting to show it.",
    "source": "Source: management accounts, unaudited",
}
AGENDA = {
    "op": "add_agenda",
    "title": "Agenda",
    "items": [
        {"title": "Results for 2026", "text": "Revenue, profit and the main programmes", "detail": "30 min"},
        {"title": "Priorities for 2027", "text": "Where we invest, and where we wait", "detail": "20 min"},
        {"title": "The Rotterdam hub", "text": "Options, plan and team", "detail": "40 min"},
        {"title": "Decisions", "text": "Lease, budget and dividend", "detail": "15 min"},
    ],
}
PRIORITIES = {
    "op": "add_two_by_two",
    "title": "New capacity is the big bet for 2027",
    "x_axis": "Investment",
    "y_axis": "Effect on profit",
    "quadrants": [
        {"title": "Do now", "points": ["Reprice freight contracts", "Sell customs services to retail customers"]},
        {"title": "Commit", "points": ["Open a hub in Rotterdam", "Automate two more sites"], "highlight": True},
        {"title": "Fit in", "points": ["Renew the tracking app", "Merge the two call centres"]},
        {"title": "Wait", "points": ["Enter air freight", "Replace the head office"]},
    ],
}
OPTIONS = {
    "op": "add_comparison",
    "title": "Leasing adds capacity soonest, for the least capital",
    "options": [
        {
            "title": "Build",
            "points": ["**€46m** of capital", "Opens in **2029**", "Return of **13%**", "Needs a permit"],
        },
        {
            "title": "Lease",
            "points": ["**€14m** of capital", "Opens in **2027**", "Return of **19%**", "Can be ended in year five"],
            "highlight": True,
        },
        {
            "title": "Acquire",
            "points": ["**€62m** of capital", "Opens in **2028**", "Return of **11%**", "Brings customers"],
        },
    ],
    "takeaway": "We recommend a ten-year lease in Rotterdam.",
}
PROCESS = {
    "op": "add_process",
    "title": "Each customer moves in four steps",
    "steps": [
        {"title": "Plan", "text": "Agree volumes, service levels and a date with the customer"},
        {"title": "Connect", "text": "Link their orders to our system and test every message"},
        {"title": "Move", "text": "Transfer stock over two weekends while both sites ship"},
        {"title": "Settle", "text": "Review service daily for a month, then close the old space"},
    ],
    "takeaway": "Only one customer moves at a time, and none in the peak season.",
}
TIMELINE = {
    "op": "add_timeline",
    "title": "The hub opens in September 2027",
    "events": [
        {"date": "Feb 2027", "title": "Board approval", "text": "Lease signed within a week"},
        {"date": "Apr 2027", "title": "Fit-out starts", "text": "Racking, docks and systems"},
        {"date": "Sep 2027", "title": "Hub opens", "text": "First two customers move in", "highlight": True},
        {"date": "Mar 2028", "title": "Half full", "text": "Two old sites close"},
        {"date": "Dec 2028", "title": "Break-even", "text": "At 70% of capacity"},
    ],
}
TEAM = {
    "op": "add_org_chart",
    "title": "One director answers for the hub",
    "people": [
        {"name": "Hub director", "role": "Reports to the board monthly"},
        {"name": "Site lead", "role": "Building and IT", "reports_to": "Hub director"},
        {"name": "Customer lead", "role": "Moves and service", "reports_to": "Hub director"},
        {"name": "Finance lead", "role": "Budget and lease", "reports_to": "Hub director"},
        {"name": "Fit-out", "role": "6 people", "reports_to": "Site lead"},
        {"name": "Systems", "role": "4 people", "reports_to": "Site lead"},
        {"name": "Migration", "role": "8 people", "reports_to": "Customer lead"},
        {"name": "Hiring", "role": "3 people", "reports_to": "Customer lead"},
        {"name": "Control", "role": "2 people", "reports_to": "Finance lead"},
    ],
}
SLIDES = [
    markdown(COVER),
    AGENDA,
    KEY_FIGURES,
    markdown(RESULTS),
    PRIORITIES,
    OPTIONS,
    PROCESS,
    TIMELINE,
    TEAM,
    markdown(DECISIONS),
]


def make_deck(agent, path, **start):
    """In two calls. Returns the receipt."""
    agent.create(path, **start)
    return agent.edit(path, BRAND, *SLIDES, FOOTER, expect=[{"check": "no_layout_faults"}])
