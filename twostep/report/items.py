"""What a section yields. All strings are plain text, and are escaped where they are shown.

The labels that must never be forgotten are added on writing: "simulated" to every table, figure
and section that shows such data, and the grade of each (data set, model) in an item's `fits`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import matplotlib.figure
import pandas as pd

type Fits = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Text:
    text: str
    warning: bool = False


@dataclass(frozen=True)
class Verdict:
    """A plain conclusion about a data set, which the summary at the report's top repeats."""

    dataset: str
    text: str
    fits: Fits = ()
    warning: bool = False
    names_doubts: bool = False  # its text names each fit that is not good, as a job's verdict does


@dataclass(frozen=True)
class Method:
    """Sentences for the methods chapter, and the full references that they cite."""

    text: str
    references: Sequence[str] = ()


@dataclass(frozen=True)
class Table:
    """`frame` goes to tables/<name>.csv, if it has a name. The report shows `shown`, or `frame`.

    With a column `dataset` it gains `simulated`; with `model` as well, `grade`.
    """

    name: str | None
    title: str
    frame: pd.DataFrame
    caption: str = ""
    shown: pd.DataFrame | None = None
    fits: Fits = ()


@dataclass(frozen=True)
class Figure:
    """Make `drawing` with twostep.report.style.panels."""

    name: str
    title: str
    drawing: matplotlib.figure.Figure
    caption: str
    fits: Fits = ()


type Item = Text | Verdict | Method | Table | Figure
