"""From labelled rows and settings to a model that predicts."""
