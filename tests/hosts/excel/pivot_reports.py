"""What a pivot table shows, with at most one column field, worked out from the definition that openpyxl keeps.

Sources: ISO 29500-1, 18.10 for the markup, and workbooks that Excel saved for the three layouts.
"""

import calendar
import math
import re
import statistics

import ironcalc
from openpyxl.pivot import cache as cached
from openpyxl.pivot import fields as entries
from openpyxl.pivot import table as stored
from openpyxl.utils.datetime import from_excel

SUMMARIES = {"sum": sum, "count": len, "average": statistics.mean, "min": min, "max": max}
SUMMARIES |= {"product": math.prod, "stdDev": statistics.stdev, "var": statistics.variance}
SUMMARIES |= {"countNums": lambda values: sum(type(value) in (int, float) for value in values)}
PERIODS = {
    "years": lambda day: (day.year, str(day.year)),
    "quarters": lambda day: ((day.month + 2) // 3, f"Qtr{(day.month + 2) // 3}"),
    "months": lambda day: (day.month, calendar.month_abbr[day.month]),
    "days": lambda day: ((day.month, day.day), f"{day.day}-{calendar.month_abbr[day.month]}"),
}


def on_axis(fields):
    stated = (getattr(field, "x", getattr(field, "fld", None)) for field in fields)
    return [index for index in stated if index >= 0]


def labels_of(field):
    """The items of a cache field."""
    if field.fieldGroup and field.fieldGroup.groupItems:
        return [each.v for each in field.fieldGroup.groupItems.s]
    return [getattr(each, "v", "") for each in field.sharedItems._fields] if field.sharedItems else []


class Report:
    def __init__(self, pivot, records, sliced):
        self.pivot, self.fields = pivot, pivot.cache.cacheFields
        self.rows, self.across = on_axis(pivot.rowFields), on_axis(pivot.colFields)
        active = {*self.rows, *self.across, *on_axis(pivot.pageFields), *sliced}
        self.depths = []
        """Of each line that has been labelled."""
        for field in active:
            self.list_items(field, records)
        self.records = [each for each in records if not any(self.label(each, f) in self.hidden(f) for f in active)]
        for rule in (rule for rule in pivot.filters if rule.fld in active):
            ranking, value = rule.autoFilter.filterColumn[0].top10, pivot.dataFields[rule.iMeasureFld]
            ranked = sorted(self.groups(self.records, rule.fld), key=lambda group: self.figure(value, group[1]))
            best = ranked[:: 1 if ranking.top is False else -1][: int(ranking.val)]
            self.records = [record for _, group in best for record in group]

    def item(self, record, field):
        """Its rank and its label."""
        group = self.fields[field].fieldGroup
        if not (group and group.rangePr):
            return record[field], record[field]
        return PERIODS[group.rangePr.groupBy](from_excel(record[group.base]))

    def label(self, record, field):
        return self.item(record, field)[1]

    def list_items(self, at, records):
        field, owner = self.fields[at], self.pivot.pivotFields[at]
        hidden, known = self.hidden(at), labels_of(field)
        labels = [label for _, label in sorted({self.item(each, at) for each in records})]
        if field.fieldGroup and field.fieldGroup.rangePr:
            field.fieldGroup.groupItems = cached.GroupItems(s=[entries.Text(v=label) for label in labels])
        else:
            labels = known + [label for label in labels if label not in known]
            kinds = [entries.Text(v=label) if isinstance(label, str) else entries.Number(v=label) for label in labels]
            field.sharedItems = cached.SharedItems(_fields=kinds)
        listed = [stored.FieldItem(x=x, h=label in hidden or None) for x, label in enumerate(labels)]
        owner.items = listed + ([stored.FieldItem(t="default")] if owner.defaultSubtotal else [])

    def hidden(self, field):
        labels = labels_of(self.fields[field])
        return [labels[item.x] for item in self.pivot.pivotFields[field].items if item.h and item.x < len(labels)]

    def page_choice(self, field):
        shown = [label for label in labels_of(self.fields[field]) if label not in self.hidden(field)]
        if not self.hidden(field):
            return "(All)"
        return shown[0] if len(shown) == 1 else "(Multiple Items)"

    def groups(self, members, field):
        owner, items = self.pivot.pivotFields[field], sorted({self.item(each, field) for each in members})
        groups = [(label, [each for each in members if self.label(each, field) == label]) for _, label in items]
        if owner.autoSortScope:
            value = self.pivot.dataFields[owner.autoSortScope.pivotArea.references[0].x[0].v]
            groups.sort(key=lambda group: self.figure(value, group[1]))
        return groups[::-1] if owner.sortType == "descending" else groups

    def figure(self, value, members):
        if not (formula := self.fields[value.fld].formula):
            return SUMMARIES[value.subtotal]([each[value.fld] for each in members]) if members else None
        names = [field.name for field in self.fields]
        model = ironcalc.create("book")
        summed = re.sub(r"[A-Za-z]+", lambda name: str(sum(each[names.index(name[0])] for each in members)), formula)
        model.set_user_input(0, 1, 1, f"={summed}")
        model.evaluate()
        return model.get_cell_value(0, 1, 1)

    @property
    def columns(self):
        """Each with its heading and its records."""
        total = [("Grand Total", self.records)] if self.pivot.colGrandTotals or not self.across else []
        return [*(group for field in self.across for group in self.groups(self.records, field)), *total]

    def figures(self, members):
        def shown(value, column):
            figure = self.figure(value, [each for each in members if each in column])
            whole = {"percentOfTotal": self.records, "percentOfRow": members, "percentOfCol": column}.get(
                value.showDataAs
            )
            return figure if whole is None else (figure or 0) / self.figure(value, whole)

        return [shown(value, column) for _, column in self.columns for value in self.pivot.dataFields]

    @property
    def label_width(self):
        return 1 if self.pivot.compact else len(self.rows)

    def labels(self, depth, text):
        self.depths.append(depth)
        return [text if at == min(depth, self.label_width - 1) else None for at in range(self.label_width)]

    def lines(self, members, depth):
        owner = self.pivot.pivotFields[self.rows[depth]]
        for key, group in self.groups(members, self.rows[depth]):
            if depth + 1 == len(self.rows):
                yield self.labels(depth, key) + self.figures(group)
            elif owner.outline:
                figures = self.figures(group)
                yield self.labels(depth, key) + (figures if owner.defaultSubtotal else [None] * len(figures))
                yield from self.lines(group, depth + 1)
            else:
                inner = list(self.lines(group, depth + 1))
                inner[0][depth] = key
                yield from inner
                if owner.defaultSubtotal:
                    yield self.labels(depth, f"{key} Total") + self.figures(group)

    def head_and_body(self):
        compact, values = self.pivot.compact, self.pivot.dataFields
        names = ["Row Labels"] if compact else [self.fields[field].name for field in self.rows]
        head = [names + [value.name for value in values]]
        if self.across and values:
            caption = "Column Labels" if compact else self.fields[self.across[0]].name
            head = [[*self.labels(0, values[0].name), caption], [*names, *(key for key, _ in self.columns)]]
        self.depths.clear()
        body = list(self.lines(self.records, 0)) if self.rows else []
        if body and self.pivot.rowGrandTotals:
            body.append(self.labels(0, "Grand Total") + self.figures(self.records))
        return head, body
