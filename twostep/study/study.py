"""A checked study: its data sets, its models and its seeds."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from twostep.data.locate import Entry
from twostep.equations.model import Model
from twostep.study.settings import Settings, structured
from twostep.study.task import Task


def source_of(dataset: str) -> str:
    return dataset.split(".")[0]


def halves_of(dataset: str) -> list[str]:
    return [f"{dataset}.half1", f"{dataset}.half2"]


@dataclass(frozen=True)
class Study:
    """A *source* is an entry under `datasets`. A *split* is a session or a half of one."""

    config: dict[str, Any]  # the study file with its defaults, as study.json records it
    task: Task
    models: dict[str, Model]
    folder: Path  # of the study file

    @cached_property
    def settings(self) -> Settings:
        return structured(Settings, self.config)

    @property
    def sources(self) -> list[str]:
        return list(self.config["datasets"])

    def entry(self, dataset: str) -> Entry:
        """The study file's entry for a source, or for the source of a split."""
        return dict(self.config["datasets"][source_of(dataset)])

    def reading(self, source: str) -> Entry:
        """The entry without the keys that change only how it is analysed."""
        keys = self.task.reader.schema["properties"]
        return {key: value for key, value in self.entry(source).items() if key in keys}

    def sessions(self, source: str) -> dict[str, str]:
        """The splits of a source whose sessions are separate, each with its session's label."""
        entry = self.entry(source)
        separate = source in self.sources and entry.get("sessions") == "separate"
        return {
            f"{source}.session{number}-{re.sub(r'[^A-Za-z0-9]+', '_', str(label))}": str(label)
            for number, label in enumerate(entry.get("session_labels", []), start=1)
            if separate
        }

    @property
    def datasets(self) -> list[str]:
        """What is analysed and reported: each source, or its sessions where they are separate."""
        return [name for source in self.sources for name in self.sessions(source) or [source]]

    def models_of(self, dataset: str) -> list[str]:
        return list(self.entry(dataset).get("models", self.settings.models))

    def fits(self, datasets: Iterable[str]) -> list[tuple[str, str]]:
        return [(dataset, model) for dataset in datasets for model in self.models_of(dataset)]

    def fitted(self, datasets: Iterable[str], at_least: int = 1) -> list[str]:
        return [dataset for dataset in datasets if len(self.models_of(dataset)) >= at_least]

    def candidates(self, dataset: str) -> list[str]:
        """What may be the focal model: `focal_model` if it is fitted, else any that is."""
        models, focal = self.models_of(dataset), self.settings.focal_model
        return [focal] if focal in models else models

    def deciders(self, dataset: str) -> list[str]:
        """The data sets whose comparisons of models choose among the candidates."""
        compared = list(self.sessions(dataset)) or [dataset]
        return compared if len(self.candidates(dataset)) > 1 else []

    def recovered_models(self, dataset: str) -> list[str]:
        fitted = self.models_of(dataset)
        chosen = [name for name in self.settings.recovery.models if name in fitted]
        return chosen if len(chosen) > 1 else fitted

    def seed(self, *job: object) -> int:
        """A seed for one job, which no other setting changes."""
        key = json.dumps([self.settings.seed, *map(str, job)])
        return int.from_bytes(hashlib.sha256(key.encode()).digest()[:4]) >> 1
