"""The learning models of the two-step task."""
