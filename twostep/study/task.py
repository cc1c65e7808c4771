"""What a behavioural task offers to the rest of the library and to the workflow."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from twostep.data.locate import Entry, Places
from twostep.equations.compose import Draft, compose
from twostep.equations.model import Model
from twostep.study.schema import Schema, with_defaults

if TYPE_CHECKING:
    from twostep.report.section import Section
    from twostep.study.study import Study


@dataclass(frozen=True)
class Catalogue:
    """A task's models. Each is composed of parts, which `schema` lists."""

    schema: Schema
    named: Mapping[str, dict[str, Any]]
    default: Sequence[str]
    focal: str
    draft: Callable[[Mapping[str, Any]], Draft]


@dataclass(frozen=True)
class Simulation:
    """Data that the workflow makes up before it reads them."""

    file: str  # in the data set's folder
    subjects: int
    trials: int  # of all subjects together, roughly


@dataclass(frozen=True)
class Reader:
    """Where the data of an entry under `datasets` come from. `schema` lists the entry's keys."""

    schema: Schema
    places: Callable[[Entry, Path], Places]  # given the study file's folder
    files: Callable[[Entry, Places], list[Path]]
    download: Callable[[Entry], Entry | None]
    simulation: Callable[[Entry], Simulation | None]

    @property
    def formats(self) -> list[str]:
        return list(self.schema["properties"]["format"]["enum"])


@dataclass(frozen=True)
class Task:
    """Making one must need no package that Snakemake itself does not."""

    name: str  # as results record it
    folder: Path  # its package; its folder under rules/ has the same name
    reader: Reader
    catalogue: Catalogue
    schema: Schema  # the keys that it adds to a study file, other than the reader's
    problems: Callable[["Study"], list[str]]  # beyond the schemas; each starts with its key
    sections: Callable[["Study"], list["Section"]]
    constants: Callable[[Entry, list[Model]], Any] = lambda entry, models: None  # those it sets
    colour: Callable[[Entry], int | None] = lambda entry: None  # its place in the palette

    def model(self, name: str, keys: dict[str, Any] | None = None, folder: Path = Path()) -> Model:
        """A named model, or one from the keys of a definition, whose files lie in `folder`."""
        keys = with_defaults(
            self.catalogue.named[name] if keys is None else keys, self.catalogue.schema
        )
        return compose(name, self.name, keys, self.catalogue.draft, folder)
