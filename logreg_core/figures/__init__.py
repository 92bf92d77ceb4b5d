"""Results in, Plotly figures and frames out, as plain dictionaries."""
