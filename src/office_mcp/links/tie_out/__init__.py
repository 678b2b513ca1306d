"""Matching the figures of a document or a deck to a workbook, with no links."""
