"""A consultant's draft of a report, with the two charts that it shows."""

from PIL import Image, ImageDraw, ImageFont

DEPOTS = ["Harbour", "Northgate", "Riverside", "Eastfield", "Millbrook", "Westway", "Old Town", "Airport"]
_FINDINGS = [
    "Vans at {0} covered {1} km on an average weekday, and the longest round that was logged in the year was {2} km. "
    "That leaves a wide margin against the winter range of the vans that were tried, so no round has to be split.",
    "The yard has room for a row of chargers along its north wall. The supply is shared with the workshop, whose load "
    "falls after six in the evening, which is when charging would start. The network operator has confirmed that no "
    "new connection is needed for the first two phases.",
    "Drivers who took part in the trial at {0} liked the quiet cab and the easier driving in traffic. Their main worry "
    "was the loss of range with the heater on, and pre-heating the cab while the van is still plugged in removed it.",
    "The depot's mechanics would need four days of training each before they could work on high-voltage parts. Routine "
    "servicing is simpler than on a diesel van, and the trial vans were off the road for half as many days. Tyres wore "
    "a little faster, which the running costs allow for.",
    "The change at {0} would take one quarter. Chargers go in first, the new vans arrive in three batches, and the old "
    "ones are sold only after each batch has run for a month, so that no round is left without a van.",
]


def _depot(number, name):
    return f"## {name} depot\n\n" + "\n\n".join(_FINDINGS).format(name, 84 + 7 * number, 150 + 6 * number)


_YEARS = range(2027, 2035)
_CASH_FLOWS = "\n".join(
    f"| {name} | " + " | ".join(f"{(year - 2028) * (41 + 9 * at) + 12:,}" for year in _YEARS) + " |"
    for at, name in enumerate(DEPOTS)
)

DRAFT = rf"""---
title: Electrifying the delivery fleet
subtitle: Business case for the board
author: Operations Strategy
date: March 2027
header: "Electrifying the delivery fleet\tConfidential"
footer: "Operations Strategy\tPage {{PAGE}} of {{NUMPAGES}}"
cover: true
toc: true
lof: true
lot: true
number-sections: true
---

# Summary

Replacing the 240 diesel vans with electric ones over four years costs **£9.6m** and saves £2.1m a year once it is
complete. At a discount rate of 7% the programme has a net present value of £3.4m, and it pays back in its sixth year.
@fig:cost shows the cost of a van under each option, and @tbl:options sets the options side by side.

We recommend that the board:

1. approves the first phase, of 60 vans at the Harbour and Northgate depots;
2. delegates the later phases to the finance committee, subject to the tests in section @sec:risks;
3. asks for a report on the first phase after one full winter.

> The case does not depend on grants. It holds at any diesel price above £1.18 a litre.

How the figures were reached is set out under [Method](#method), and the cash flows are in @sec:flows.

# Background

The fleet makes 31,000 deliveries a day from eight depots. Its vans are on average 5.4 years old, and two thirds of them
are due for replacement by 2030 whichever fuel is chosen.[^age] Fuel and upkeep together took 38% of the fleet's budget
last year, up from 31% three years earlier.

Three of the cities that we serve will charge diesel vans for entry from 2028. On today's rounds those charges would
come to £410,000 a year, and the largest customer has asked all its carriers for a plan to cut their emissions.

## Options

Three options were costed over the same eight years:

- **Renew** replaces each diesel van with another as it falls due.
- **Mixed** uses electric vans in the cities and diesel ones elsewhere.
- **Electric** replaces the whole fleet in four phases.

Table: The three options over eight years {{#tbl:options}}

| Option | Capital (£m) | Running cost (£m a year) | Net present value (£m) | Emissions cut |
|---|---|---|---|---|
| Renew | 6.2 | 5.8 | 0.0 | 4% |
| Mixed | 7.9 | 4.7 | 1.9 | 46% |
| Electric | 9.6 | 3.7 | 3.4 | 88% |

The electric option has the highest capital cost and by far the lowest running cost.

![Cost of a van over eight years, in thousands of pounds](cost.png){{#fig:cost width=85%}}

# Method

Each option is valued by discounting its yearly cash flow $C_t$ at the rate $r$, less the first outlay $I_0$:

$$\mathrm{{NPV}} = \sum_{{t=1}}^{{n}} \frac{{C_t}}{{(1+r)^t}} - I_0$$ {{#eq:npv}}

The rate in equation @eq:npv is the company's cost of capital.[^rate] A van's energy use was measured in a trial of
twelve vans over fourteen months. Its spread between rounds is the usual standard deviation:

$$
\sigma = \sqrt{{\frac{{1}}{{N}} \sum_{{i=1}}^{{N}} \left( x_i - \bar{{x}} \right)^2}}
$$

Prices are those of January 2027. The vans were quoted at $52,000 and the chargers at $4,100, both converted at the
rate of that month.

# Findings by depot

Every depot can run its rounds on one overnight charge, as @fig:range shows.

![Longest daily round at each depot, in kilometres](range.png){{#fig:range width=85%}}

{chr(10).join(_depot(number, name) + chr(10) for number, name in enumerate(DEPOTS))}

# Risks {{#sec:risks}}

Each later phase goes ahead only if the tests in @tbl:risks are met.

Table: Risks, and the test for each {{#tbl:risks}}

| Risk | Test before the next phase | Effect on value (£m) |
|---|---|---|
| Electricity costs more | The night rate is under 19p a kilowatt-hour | (0.9) |
| Batteries wear faster | They keep 92% of their capacity after a year | (0.6) |
| Connections come late | The operator has given a firm date | (0.3) |

No single risk turns the value negative, and neither do all three together.

# Cash flows by depot {{#sec:flows .appendix .landscape}}

Table: Net cash flow against renewing, in thousands of pounds

| Depot | {" | ".join(map(str, _YEARS))} |
|---|{"---|" * len(_YEARS)}
{_CASH_FLOWS}

The first year is negative at every depot, because the chargers are paid for before the first vans arrive.

# Terms {{.appendix}}

- **Net present value** is what future cash flows are worth today, less the outlay.
- **Round** is one van's deliveries in one day, from the depot and back.
- **Winter range** is the distance that a loaded van covered at freezing point with its heater on.

[^age]: From the asset register at 31 December 2026.
[^rate]: Set by the finance committee. See the [treasury policy](https://example.com/treasury), *section 4*.
"""


def draw_charts(folder):
    charts = {
        "cost.png": {"Renew": 219, "Mixed": 190, "Electric": 163},
        "range.png": {name: 150 + 6 * number for number, name in enumerate(DEPOTS)},
    }
    for name, bars in charts.items():
        picture, font, step = Image.new("RGB", (1200, 560), "white"), ImageFont.load_default(24), 1200 // len(bars)
        pen = ImageDraw.Draw(picture)
        for at, (label, value) in enumerate(bars.items()):
            middle, top = at * step + step // 2, 510 - value * 2
            pen.rectangle((middle - step // 3, top, middle + step // 3, 510), "#1F3A5F")
            pen.text((middle, top - 8), str(value), "black", font, "ms")
            pen.text((middle, 545), label, "black", font, "ms")
        picture.save(folder / name)
