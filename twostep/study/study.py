"""A study file, checked and completed. Needs no package that Snakemake itself does not."""

import hashlib
import importlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from twostep.errors import InputError
from twostep.fitting.model import Model
from twostep.study.schema import load_schema, problems, suggestion, typed, with_defaults
from twostep.tasks.registry import TASKS, Task

# Keys of a data set that change how it is analysed, and so must not make it be read again.
ANALYSIS_KEYS = ("models", "paper_role", "kalman")
HALVES = ("half1", "half2")


@dataclass(frozen=True)
class Study:
    """A *source* is an entry under `datasets`; `<source>.<part>` is a session or half of one."""

    settings: dict[str, Any]
    task: Task
    models: dict[str, Model]
    folder: Path  # of the study file

    @property
    def sources(self) -> list[str]:
        return list(self.settings["datasets"])

    @property
    def sources_on_file(self) -> list[str]:
        """Those that can be read before there is a Stan program to simulate with."""
        entries = self.settings["datasets"].items()
        return [s for s, e in entries if e["format"] != "simulated" and "simulate" not in e]

    def entry(self, dataset: str) -> dict[str, Any]:
        """The study file's entry for a source, or for the source of a part."""
        entry: dict[str, Any] = self.settings["datasets"][dataset.split(".")[0]]
        return entry

    def reading(self, source: str) -> dict[str, Any]:
        return {key: value for key, value in self.entry(source).items() if key not in ANALYSIS_KEYS}

    def sessions(self, source: str) -> dict[str, str]:
        """The parts of a source whose sessions are separate, each with its session's label."""
        entry = self.entry(source)
        labels = entry.get("session_labels", []) if entry.get("sessions") == "separate" else []
        return {
            f"{source}.session{number}-{re.sub(r'[^A-Za-z0-9]+', '_', str(label))}": str(label)
            for number, label in enumerate(labels, start=1)
        }

    @property
    def datasets(self) -> list[str]:
        """What is analysed and reported: each source, or its sessions where they are separate."""
        return [name for source in self.sources for name in self.sessions(source) or [source]]

    def models_of(self, dataset: str) -> list[str]:
        return list(self.entry(dataset).get("models", self.settings["models"]))

    def focal_model(self, dataset: str) -> str | None:
        """The model behind the checks and parameter figures: the setting, else the first fitted."""
        models, focal = self.models_of(dataset), self.settings["focal_model"]
        return str(focal) if focal in models else next(iter(models), None)

    def seed(self, *job: object) -> int:
        """A seed for one job, which no other part of the study file changes."""
        key = json.dumps([self.settings["seed"], *map(str, job)])
        return int.from_bytes(hashlib.sha256(key.encode()).digest()[:4]) >> 1


def _refuse(found: list[str], origin: str) -> None:
    if found:
        raise InputError("\n  ".join([f"Please correct {origin}:", *found]))


def _task_of(settings: dict[str, Any], origin: str) -> Task:
    by_format = {name: task for task in TASKS.values() for name in task.formats}
    formats = {name: entry["format"] for name, entry in settings["datasets"].items()}
    unknown = [
        f"datasets.{name}.format: unknown format '{form}'. {suggestion(form, list(by_format))}"
        for name, form in formats.items()
        if form not in by_format
    ]
    _refuse(unknown, origin)
    task, *others = {by_format[form] for form in formats.values()}
    if others:
        _refuse(["datasets: these formats belong to different tasks. Give each a study."], origin)
    return task


def named_model(task: Task, name: str) -> Model:
    catalogue = importlib.import_module(task.catalogue)
    parts = with_defaults(catalogue.NAMED[name], load_schema(f"{task.name}_model"))
    model: Model = catalogue.compose(name, parts)
    return model


def _compose_models(settings: dict[str, Any], task: Task, found: list[str]) -> dict[str, Model]:
    catalogue = importlib.import_module(task.catalogue)
    schema = load_schema(f"{task.name}_model")
    settings.setdefault("models", list(dict.fromkeys(catalogue.DEFAULT_MODELS)))
    definitions = dict(catalogue.NAMED)
    for name, parts in settings["define_models"].items():
        found += problems(parts, schema, f"define_models.{name}")
        if name.lower() in map(str.lower, definitions):
            found.append(f"define_models.{name}: that name is taken. Choose another.")
        definitions[name] = parts
    if found:
        return {}

    fitted = [n for e in settings["datasets"].values() for n in e.get("models", settings["models"])]
    found += [
        f"define_models.{name}: it would not be fitted. Add it to `models`."
        for name in settings["define_models"]
        if name not in fitted
    ]
    wanted = {"focal_model": [settings["focal_model"]] if "focal_model" in settings else []}
    wanted["recovery.models"] = settings["recovery"].get("models", [])
    found += [
        f"{key}: '{name}' is not fitted. Add it to `models`."
        for key, names in wanted.items()
        for name in names
        if fitted and name not in fitted
    ]
    settings.setdefault("focal_model", catalogue.FOCAL_MODEL)

    models = {}
    for name in dict.fromkeys(fitted):
        if name not in definitions:
            found.append(f"models: unknown model '{name}'. {suggestion(name, list(definitions))}")
            continue
        try:
            models[name] = catalogue.compose(name, with_defaults(definitions[name], schema))
        except InputError as error:
            found.append(f"define_models.{name}: {error}")
    return models


def _unfittable(model: Model, method: str) -> list[str]:
    if not model.free:
        return [f"define_models.{model.name}: every parameter is fixed. Leave at least one free."]
    return [
        f"method: NUTS cannot sample {parameter.name} of {model.name}, because the likelihood has "
        f"steps in it. Use `method: importance`, or fix {parameter.name} under `define_models`."
        for parameter in model.free
        if method == "nuts" and not parameter.smooth
    ]


def load_study(config: dict[str, Any], file: Path | None = None) -> Study:
    """Check a study's settings, and report all that is wrong with them at once."""
    origin = str(file or "the study's settings")
    schema = load_schema("study")
    config = typed(config, schema)
    _refuse(problems(config, schema), origin)
    settings = with_defaults(config, schema)
    task = _task_of(settings, origin)

    found: list[str] = []
    models = _compose_models(settings, task, found)
    for model in models.values():
        found += _unfittable(model, settings["method"])

    dataset_schema = load_schema(f"{task.name}_dataset")
    dataset_schema["properties"] |= {key: {} for key in ANALYSIS_KEYS}
    for name, entry in settings["datasets"].items():
        found += problems(entry, dataset_schema, f"datasets.{name}")
    _refuse(found, origin)
    settings["datasets"] = {
        name: with_defaults(entry, dataset_schema) for name, entry in settings["datasets"].items()
    }
    return Study(settings, task, models, file.parent if file else Path.cwd())
