"""The enumerations of the chart object model, which Excel and PowerPoint share."""

# Each kind's own XlChartType comes first, and then its variants with markers, lines or exploded slices.
XL_CHART_TYPES = {
    "column": (51,),
    "stacked_column": (52,),
    "percent_column": (53,),
    "bar": (57,),
    "stacked_bar": (58,),
    "percent_bar": (59,),
    "line": (4, 65),
    "stacked_line": (63, 66),
    "area": (1,),
    "stacked_area": (76,),
    "percent_area": (77,),
    "pie": (5, 69),
    "doughnut": (-4120, 80),
    "scatter": (-4169, 72, 73, 74, 75),
    "radar": (-4151, 81),
    "waterfall": (119,),
    "bubble": (15, 87),
    "histogram": (118,),
    "pareto": (122,),
    "box": (121,),
    "treemap": (117,),
    "funnel": (123,),
}
XL_LEGEND_POSITIONS = {"bottom": -4107, "right": -4152, "top": -4160, "left": -4131}
XL_CATEGORY, XL_VALUE = 1, 2
