"""Composing whole slides from their content alone."""
