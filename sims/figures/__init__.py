"""Figures. matplotlib loads only when a figure is drawn."""
