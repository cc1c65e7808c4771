"""Each fit's grade in plain words."""

from collections.abc import Iterator

import pandas as pd

from twostep.analysis.verdicts import listed
from twostep.report.cells import count, number
from twostep.report.items import Item, Table, Text, Verdict
from twostep.report.section import Section
from twostep.results import Results

MEANING = (
    "A grade says whether the computation worked, not whether the model suits the data. A good "
    "fit can be reported as it is. In one that is usable with caution, estimates and intervals "
    "may shift somewhat in another run. A failed fit must not be interpreted. R-hat compares "
    "independent runs, and is 1 when they agree; ESS is how many independent draws the result is "
    "worth."
)


def _verdict(dataset: str, fits: pd.DataFrame) -> Verdict:
    grades = fits.groupby("grade")["model"].agg(list)
    if list(grades.index) == ["good"]:
        subject = "The fit is" if len(fits) == 1 else f"All {count(len(fits), 'fit')} are"
        return Verdict(dataset, f"{subject} good.")
    text = " ".join(
        f"{str(grade).capitalize()}: {listed(models)}." for grade, models in grades.items()
    )
    return Verdict(dataset, text, warning=True)


def diagnostics(results: Results, section: Section) -> Iterator[Item]:
    rows = []
    for dataset, model in results.study.fits(section.datasets):
        found = results.diagnostics(dataset, model)
        rows.append(
            {"dataset": dataset, "model": model}
            | {key: found[key] for key in ("grade", "method", "max_rhat", "min_ess", "seed")}
            | {"findings": " ".join(found["findings"]), "remedy": found["remedy"] or ""}
        )
    frame = pd.DataFrame(rows)
    for dataset in section.datasets:
        yield _verdict(dataset, frame[frame["dataset"] == dataset])
    yield Text(MEANING)
    shown = frame[["dataset", "model", "grade"]].assign(
        **{
            "largest R-hat": [number(value, 3) for value in frame["max_rhat"]],
            "smallest ESS": [number(value, 0) for value in frame["min_ess"]],
        },
        findings=frame["findings"],
    )
    yield Table("diagnostics", "Grade of each fit", frame, shown=shown)
    for remedy in dict.fromkeys(filter(None, frame["remedy"])):
        yield Text(f"What to do: {remedy.replace('`', '')}", warning=True)
