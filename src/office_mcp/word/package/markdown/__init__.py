"""Markdown as Word content."""
