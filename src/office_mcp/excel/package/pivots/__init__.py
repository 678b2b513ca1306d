"""Pivot tables: reading their XML, changing it, and computing the cells that Excel would show."""
