"""What was read, what was dropped and why, and who was flagged."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from twostep.analysis.verdicts import listed
from twostep.layout import Data, Quality, Sample
from twostep.report import style
from twostep.report.cells import count
from twostep.report.items import Item, Method, Table, Verdict
from twostep.report.section import Section
from twostep.results import Results

EXAMPLES = 5


def _examples(subjects: pd.Series) -> str:
    more = len(subjects) - EXAMPLES
    return ", ".join(subjects.head(EXAMPLES)) + (f", and {more:,} more" if more > 0 else "")


def _counts(results: Results, source: str) -> dict[str, Any]:
    kept, quality = results.json(source, Data.dataset), results.table(source, Quality.quality)
    left_out = results.table(source, Quality.exclusions)["subject"].dropna()
    return {
        "dataset": source,
        "subjects_read": len({*quality["subject"], *left_out}),
        "subjects_kept": kept["subjects"],
        "kept_but_flagged": len(_flagged(quality)),
        "trials_read": int(quality["trials"].sum()),
        "trials_kept": kept["trials"],
    }


def _by_rule(subjects: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    """A subject's reason may open with their own number; one rule's numbers become a range."""
    each = subjects.assign(reason=subjects["reason"].astype("str").str.split("; ")).explode(
        "reason"
    )
    parts = each["reason"].astype("str").str.extract(r"(?s)^(?P<size>[\d.]*)(?P<rule>.*)")
    for rule, rows in parts.assign(subject=each["subject"].to_numpy()).groupby("rule"):
        sizes = sorted(filter(None, set(rows["size"])), key=float)
        yield "–".join(dict.fromkeys(sizes[:1] + sizes[-1:])) + str(rule), rows["subject"]


def _exclusions(results: Results, source: str) -> Iterator[dict[str, Any]]:
    dropped = results.table(source, Quality.exclusions).dropna(subset="subject")
    whole = dropped["trial"].isna()
    for reason, rows in dropped[~whole].groupby("reason"):
        size, who = count(len(rows), "trial"), count(rows["subject"].nunique(), "subject")
        yield {"dataset": source, "reason": reason, "left out": size, "who": who}
    for reason, subjects in _by_rule(dropped[whole]):
        size, who = count(len(subjects), "subject"), _examples(subjects)
        yield {"dataset": source, "reason": reason, "left out": size, "who": who}


def _files(results: Results, source: str) -> Iterator[dict[str, Any]]:
    dropped = results.table(source, Quality.exclusions)
    for reason, rows in dropped[dropped["subject"].isna()].groupby("reason"):
        size, who = count(len(rows), "file"), _examples(rows["file"].astype("str"))
        yield {"dataset": source, "reason": reason, "left out": size, "who": who}


def _flagged(quality: pd.DataFrame) -> pd.DataFrame:
    return quality[quality["flags"].notna() & ~quality["excluded"]]


def _flags(results: Results, source: str) -> Iterator[dict[str, Any]]:
    flagged = _flagged(results.table(source, Quality.quality))
    flagged = flagged.assign(flag=flagged["flags"].astype("str").str.split("; ")).explode("flag")
    for flag, rows in flagged.groupby("flag"):
        who = _examples(rows["subject"])
        yield {"dataset": source, "flag": flag, "subjects": len(rows), "who": who}


def _description(results: Results, counts: dict[str, Any]) -> str:
    kind = "simulated agent" if results.simulated(counts["dataset"]) else "subject"
    return (
        f"{counts['subjects_kept']:,} of {count(counts['subjects_read'], kind)} were analysed, "
        f"with {counts['trials_kept']:,} of the {count(counts['trials_read'], 'trial')} read."
    )


def _covariate(entry: dict[str, Any]) -> str:
    if entry["kind"] == "numeric":
        return f"{entry['name']} (mean {entry['mean']:.4g}, SD {entry['sd']:.4g})"
    sizes = zip(entry["levels"], entry["counts"], strict=True)
    return f"{entry['name']} ({', '.join(f'{level}: {size}' for level, size in sizes)})"


def _introduce(
    results: Results, counts: dict[str, Any], exclusions: list[dict[str, Any]]
) -> Iterator[Item]:
    source = counts["dataset"]
    record, description = results.json(source, Data.dataset), _description(results, counts)
    if covariates := record.get("covariates"):
        description += f" Covariates: {listed([_covariate(entry) for entry in covariates])}."
    description = " ".join([description, *record.get("notes", [])])
    flagged = counts["kept_but_flagged"]
    remarks = f" Kept but flagged: {flagged:,}." if flagged else ""
    if files := [row["who"] for row in _files(results, source)]:
        remarks += f" Files left out: {'; '.join(files)}."
    yield Verdict(source, description + remarks)
    if exclusions:
        reasons = "; ".join(f"{row['left out']}, {row['reason']}" for row in exclusions)
        description += f" Left out: {reasons}."
    citations = [record["citation"]] if record.get("citation") else []
    yield Method(f"In data set {style.dataset_label(results, source)}, {description}", citations)


def data_quality(results: Results, section: Section) -> Iterator[Item]:
    summary = [_counts(results, source) for source in section.datasets]
    exclusions = {source: list(_exclusions(results, source)) for source in section.datasets}
    for counts in summary:
        yield from _introduce(results, counts, exclusions[counts["dataset"]])

    frame = pd.DataFrame(summary)
    shown = frame.rename(columns=lambda name: name.replace("_", " "))
    caption = "Each data set's quality.csv has a row for every subject whose trials were read."
    yield Table("data_quality", "What was read and kept", frame, caption, shown)
    if rows := [row for s, own in exclusions.items() for row in (*own, *_files(results, s))]:
        caption = "A subject may have several reasons. Each data set's exclusions.csv has them all."
        yield Table(None, "Exclusions", pd.DataFrame(rows), caption)
    if rows := [row for source in section.datasets for row in _flags(results, source)]:
        caption = (
            "These subjects are in the analyses. To leave them out, use the data set's exclude "
            "settings."
        )
        yield Table(None, "Flagged subjects", pd.DataFrame(rows), caption)
    if sampled := [s for s in section.datasets if f"{s}/{Sample.balance}" in section.inputs]:
        balance = results.stacked(sampled, Sample.balance)
        shown = balance.rename(columns=lambda name: name.replace("_", " "))
        yield Table(None, "The subsample beside the full sample", shown, "Welch's t-tests.")
