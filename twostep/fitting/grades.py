"""The grades that a fit can get, from the best to the worst."""

from collections.abc import Iterable

GRADES = GOOD, CAUTION, FAILED = "good", "usable with caution", "failed"


def worst_grade(grades: Iterable[str]) -> str:
    return max(grades, key=GRADES.index)
