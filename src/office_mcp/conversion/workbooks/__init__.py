"""Workbooks: a reader for each format fills a `WorkbookContent`, and one writer makes the package."""
