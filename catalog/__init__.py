"""An event-sourced catalog of machine-learning operators."""
