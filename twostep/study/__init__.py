"""The study file: its keys, their checks, and what they mean."""
