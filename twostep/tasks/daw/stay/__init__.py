"""Model-agnostic analyses of first-stage choices in the two-step task."""
