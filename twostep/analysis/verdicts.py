"""What every verdict says about the data and the fits behind it."""

from collections.abc import Iterable, Mapping
from typing import Any

from twostep.fitting.grades import CAUTION, FAILED


def listed(names: Iterable[str]) -> str:
    *rest, last = names
    return f"{', '.join(rest)} and {last}" if rest else last


def failed_fits(grades: Mapping[str, str]) -> list[str]:
    return [fit for fit, grade in grades.items() if grade == FAILED]


def held_out_caveat(evidence: Iterable[Any]) -> list[str]:
    """From each model's evidence.csv: a sentence, if leaving out some subject is unreliable."""
    tables = list(evidence)
    shaky = {s for t in tables for s in t["subject"][~(t["pareto_k"] <= 0.7) | (t["ess"] < 100)]}
    sentence = (
        f"Leaving out {len(shaky)} of the {len(tables[0])} subjects is only roughly estimated "
        "(Pareto k above 0.7, or an ESS under 100), as happens in small samples and for outliers."
    )
    return [sentence] if shaky else []


def verdict(findings: list[str], simulated: bool, grades: Mapping[str, str] | None = None) -> str:
    """Findings in context. `grades` names the fits that they rest on; a failed one blocks them."""
    grades = grades or {}
    doubtful = [fit for fit, grade in grades.items() if grade == CAUTION]
    if failed := failed_fits(grades):
        findings = [f"No verdict, because the fit of {listed(failed)} failed: see its diagnostics."]
    elif doubtful:
        findings = [*findings, f"The fit of {listed(doubtful)} is only usable with caution."]
    notice = ["These data are simulated, so this says nothing about people."] if simulated else []
    return " ".join(notice + findings)
