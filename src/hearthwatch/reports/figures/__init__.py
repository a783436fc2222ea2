"""Plotly figures as plain dictionaries, which are far quicker to make than graph objects."""
