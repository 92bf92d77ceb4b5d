"""One script for each page: gather input, call the core, show the result."""
