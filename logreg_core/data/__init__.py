"""Tables: where they come from, what their columns mean, and how their rows are split."""
