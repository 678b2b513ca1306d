"""Turning the differences between documents into tracked changes."""
