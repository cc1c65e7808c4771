"""Each fit's grade in plain words, and whether the choices can be told from guesses."""

from collections.abc import Iterator

import pandas as pd

from twostep.analysis.comparison import above_chance, pooled
from twostep.analysis.verdicts import listed
from twostep.fitting.grades import FAILED
from twostep.layout import Scores, fit_folder
from twostep.report.cells import count, number
from twostep.report.items import Item, Method, Table, Text, Verdict
from twostep.report.section import Section
from twostep.results import Results

MOST_NAMED = 8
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


def meaningless(results: Results, fit: tuple[str, str], what: str) -> Verdict | None:
    """The verdict that takes the place of a fit's numbers, if they must not be read."""
    dataset, model = fit
    if results.grade(*fit) == FAILED:
        cause = f"The fit of {model} failed"
    elif not above_chance(pooled(results.table(fit_folder(*fit), Scores.loo))).item():
        cause = f"Under {model} these choices cannot be told from chance"
    else:
        return None
    return Verdict(dataset, f"{cause}, so its {what} mean nothing.", [fit], warning=True)


def cautions(results: Results, fits: list[tuple[str, str]]) -> str:
    """The same for a caption, since tables and figures travel without the summary."""
    found = filter(None, (meaningless(results, fit, "parameters") for fit in fits))
    return "".join(f" {each.dataset}: {each.text}" for each in found)


def _guessers(fit: tuple[str, str], loo: pd.DataFrame) -> Verdict:
    dataset, model = fit
    names = list(loo["subject"][~loo["above_chance"]])
    if not names:
        return Verdict(dataset, f"{model} predicts every subject better than chance.", [fit])
    more = [f"{len(names) - MOST_NAMED:,} more"] * (len(names) > MOST_NAMED)
    text = (
        f"{model} predicts the sample better than chance, but not clearly so for {len(names):,} "
        f"of {count(len(loo), 'subject')}: {listed(names[:MOST_NAMED] + more)}. They may have "
        "guessed, followed another strategy or played too few trials, so their own parameters "
        "say little. They remain in every analysis."
    )
    return Verdict(dataset, text, [fit], warning=2 * len(names) >= len(loo))


def chance(results: Results, section: Section) -> Iterator[Item]:
    fits = results.focal_fits(section.datasets)
    columns = ["dataset", "model", "subject", "trials", "elpd", "elpd_chance", "se_over_chance"]
    table = results.stacked_fits(fits, Scores.loo)[columns].assign(above_chance=above_chance)
    for fit in fits:
        own = table[table["dataset"] == fit[0]]
        yield meaningless(results, fit, "parameters") or _guessers(fit, own)
    rows = table[~table["above_chance"]]
    shown = rows[columns[:4]].assign(
        **{"elpd above chance": rows["elpd"] - rows["elpd_chance"], "se": rows["se_over_chance"]}
    )
    caption = "The model beats guessing by less than two standard errors. The file has everyone."
    title = "Subjects who cannot be told from chance"
    yield Table(section.tables[0], title, table, caption, shown, fits)
    yield Method(
        "A subject or a sample counted as better than chance if the model's cross-validated log "
        "score exceeded that of guessing by two standard errors over trials."
    )
