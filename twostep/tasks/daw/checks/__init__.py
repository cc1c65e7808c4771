"""Predictive checks of a fitted two-step model."""
