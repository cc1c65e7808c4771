"""Presentation of the two-step task, numbered as in Brands, Mathar & Peters."""

from pathlib import Path

PUBLISHED = Path(__file__).parent / "published.csv"  # the numbers in the paper's tables
