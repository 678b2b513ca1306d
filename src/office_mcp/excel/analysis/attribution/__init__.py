"""Explaining why the outputs of a workbook differ between two versions."""
