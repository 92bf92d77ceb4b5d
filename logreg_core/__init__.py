"""Logistic regression from a file to a saved model, with no user interface."""
