"""What can be said about a table, a run or a model."""
