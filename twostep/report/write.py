"""Write a section's tables, figures and captions, labelled as simulated and with their grades."""

import html
import re
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.layout_engine import ConstrainedLayoutEngine

from twostep.analysis.verdicts import verdict
from twostep.files import whole, write_table
from twostep.fitting.grades import CAUTION, FAILED, GOOD, GRADES
from twostep.layout import TABLE, FigureFile
from twostep.report import style
from twostep.report.cells import cells
from twostep.report.items import Figure, Fits, Item, Method, Table, Text, Verdict
from twostep.report.section import Section
from twostep.results import Results

LINE = 0.14  # inches of height for a line of a figure's footnote


def grade_note(results: Results, fits: Fits) -> str:
    """The grade of each fit, the worst first."""
    by_grade: dict[str, dict[str, list[str]]] = {grade: {} for grade in reversed(GRADES)}
    for dataset, model in dict.fromkeys(fits):
        by_grade[results.grade(dataset, model)].setdefault(dataset, []).append(model)
    if len(fits) > 2 and not (by_grade[FAILED] or by_grade[CAUTION]):
        return f"All {len(set(fits))} fits are good."
    several = len({dataset for dataset, _ in fits}) > 1

    def named(dataset: str, models: list[str]) -> str:
        return ", ".join(models) + (
            f" on {style.dataset_name(results, dataset)}" if several else ""
        )

    return " ".join(
        f"Fit of {'; '.join(named(*entry) for entry in datasets.items())}: {grade}."
        for grade, datasets in by_grade.items()
        if datasets
    )


def simulated_note(results: Results, datasets: list[str]) -> str:
    names = "; ".join(
        style.dataset_name(results, name) for name in datasets if results.simulated(name)
    )
    return f"Simulated data, not people: {names}." if names else ""


def _heading(name: str | None, title: str) -> str:
    numbered = re.fullmatch(r"(table|figure)(S?\d+)", name or "")
    return f"{numbered[1].title()} {numbered[2]}. {title}" if numbered else title


def _labelled(frame: pd.DataFrame, results: Results) -> pd.DataFrame:
    if "dataset" not in frame:
        return frame
    if "model" in frame:
        fits = list(zip(frame["dataset"], frame["model"], strict=True))
        study = results.study
        grades = {
            (dataset, model): results.grade(dataset, model)
            for dataset, model in set(fits)
            if dataset in study.datasets and model in study.models_of(dataset)
        }
        if "grade" not in frame:
            frame = frame.assign(grade=[grades.get(fit, "") for fit in fits])
    if "simulated" in frame:
        return frame
    return frame.assign(simulated=[results.simulated(dataset) for dataset in frame["dataset"]])


def _write_table(table: Table, results: Results, section: Section) -> dict[str, Any]:
    frame = _labelled(table.frame, results)
    if section.datasets and "simulated" not in frame:
        frame = frame.assign(simulated=any(map(results.simulated, section.datasets)))
    if table.name:
        write_table(frame, results.folder / TABLE.format(name=table.name))
    shown = (frame if table.shown is None else table.shown).drop(
        columns="simulated", errors="ignore"
    )
    if "dataset" in shown:
        labels = [style.dataset_label(results, dataset) for dataset in shown["dataset"]]
        shown = shown.assign(dataset=labels)
    return {
        "name": table.name,
        "heading": _heading(table.name, table.title),
        "caption": table.caption,
        "note": grade_note(results, table.fits),
        **cells(shown),
    }


def _add_footnote(drawing: Any, notes: list[str]) -> None:
    width, height = drawing.get_size_inches()
    lines = [line for note in notes for line in textwrap.wrap(note, int(width * 17))]
    space = LINE * len(lines) + 0.04
    drawing.set_size_inches(width, height + space)
    share = space / (height + space)
    drawing.set_layout_engine(
        ConstrainedLayoutEngine(w_pad=0.06, h_pad=0.05, rect=(0, share, 1, 1 - share))
    )
    drawing.text(
        0.008, 0.04 / (height + space), "\n".join(lines), size=7, style="italic", va="bottom"
    )


def _write_figure(figure: Figure, results: Results, section: Section) -> dict[str, Any]:
    notes = [simulated_note(results, section.datasets), grade_note(results, figure.fits)]
    _add_footnote(figure.drawing, notes)
    files = {kind: results.folder / kind.format(name=figure.name) for kind in FigureFile}
    with whole(files[FigureFile.png]) as part:
        figure.drawing.savefig(part, format="png", dpi=style.DPI)
    figure.drawing.set_layout_engine("none")  # laying out is half the cost, and once is enough
    with whole(files[FigureFile.pdf]) as part:
        figure.drawing.savefig(part, format="pdf", dpi=style.DPI, metadata={"CreationDate": None})

    heading, note = _heading(figure.name, figure.title), " ".join(filter(None, notes))
    _write_caption(f"{heading}. {figure.caption} {note}", files[FigureFile.caption])
    width = float(figure.drawing.get_figwidth() / style.WIDTH)
    caption = {"heading": heading, "caption": figure.caption, "note": note}
    return {"name": figure.name, "width": width, **caption}


def _write_caption(text: str, file: Path) -> None:
    # Snakemake runs a caption through Jinja and docutils; neither may act on a user's words.
    inert = html.escape(" ".join(text.split())).replace("{", "&#123;")
    file.write_text(f".. raw:: html\n\n   <p>{inert}</p>\n", encoding="utf-8")


def _verdict(item: Verdict, results: Results) -> dict[str, Any]:
    grades = {results.grade(*fit) for fit in item.fits}
    already_said = item.names_doubts and grades != {GOOD}
    return {
        "dataset": style.dataset_label(results, item.dataset),
        # The label before it, and the section's banner, say that much.
        "text": item.text.removeprefix(verdict([], simulated=True)).strip(),
        "note": "" if already_said else grade_note(results, item.fits),
        "warning": item.warning or FAILED in grades,
    }


def _write_item(item: Item, results: Results, section: Section) -> dict[str, Any]:
    match item:
        case Table():
            return {"kind": "table", **_write_table(item, results, section)}
        case Figure():
            return {"kind": "figure", **_write_figure(item, results, section)}
        case Verdict():
            return {"kind": "verdict", **_verdict(item, results)}
        case Method():
            return {"kind": "method", "text": item.text, "references": list(item.references)}
        case Text():
            return {"kind": "text", "text": item.text, "warning": item.warning}


def _write_blanks(section: Section, results: Results) -> None:
    """Snakemake expects a section's files before it is known which model will be selected."""
    for name in section.tables:
        _write_table(Table(name, "", pd.DataFrame(columns=["dataset"])), results, section)
    for name in section.figures:
        drawing, axes = style.panels(1, 1)
        style.nothing_to_show(axes[0, 0], reason := "This does not apply to the selected model.")
        _write_figure(Figure(name, section.title, drawing, reason), results, section)


def write_section(section: Section, results: Results) -> dict[str, Any] | None:
    """Write a section's files, and return what the report shows of it, if anything."""
    if needs := section.needs:
        fits = results.focal_fits(section.datasets)
        suited = [dataset for dataset, model in fits if needs(results.study.models[model])]
        section = replace(section, datasets=suited)
        if not suited:
            _write_blanks(section, results)
            return None
    build = section.builder()
    with matplotlib.rc_context(style.SETTINGS):
        items = [_write_item(item, results, section) for item in build(results, section)]
    simulated = simulated_note(results, section.datasets)
    return {"title": section.title, "simulated": simulated, "items": items}
