"""From a study's settings to a checked `Study`. Needs no package that Snakemake itself does not."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from twostep.equations.model import Model
from twostep.errors import InputError
from twostep.study.file import as_written, line_of, study_node
from twostep.study.schema import (
    Problem,
    Schema,
    joined,
    load_schema,
    problems,
    suggestion,
    typed,
    with_defaults,
)
from twostep.study.study import Study
from twostep.study.task import Task
from twostep.tasks.registry import TASKS

SCHEMA = load_schema(Path(__file__).with_name("schema.yaml"))
MODEL_SCHEMA = load_schema(Path(__file__).with_name("models.yaml"))


class SettingsError(InputError):
    """All that is wrong with the settings, each with its key, so that its line can be found."""

    def __init__(self, found: list[Problem], origin: object = "the study's settings") -> None:
        super().__init__("\n  ".join([f"Please correct {origin}:", *(text for _, text in found)]))
        self.found = found


def _refuse(messages: Iterable[str]) -> None:
    if found := [(message.partition(": ")[0], message) for message in messages]:
        raise SettingsError(found)


def _outdated(config: dict[str, Any]) -> Iterator[str]:
    if config.get("method") == "importance":
        yield (
            "method: `importance` has been replaced by `mcmc`, which is exact and is the default. "
            "Remove this line."
        )
    if "importance" in config:
        yield (
            "importance: that method has been replaced by `mcmc`. Remove these settings. If you "
            "need more precision than the default, raise `mcmc.ess`."
        )


def _task_of(config: dict[str, Any]) -> Task:
    """The task whose formats the data sets have. The schema explains entries that have none."""
    by_format = {name: task for task in TASKS.values() for name in task.reader.formats}
    entries = config["datasets"] if isinstance(config.get("datasets"), dict) else {}
    formats = {
        name: str(entry["format"])
        for name, entry in entries.items()
        if isinstance(entry, dict) and "format" in entry
    }
    _refuse(
        f"datasets.{name}.format: unknown format '{form}'. {suggestion(form, list(by_format))}"
        for name, form in formats.items()
        if form not in by_format
    )
    name, *others = {by_format[form].name for form in formats.values()} or [next(iter(TASKS))]
    if others:
        _refuse(["datasets: these formats belong to different tasks. Give each a study."])
    return TASKS[name]


def _schema_of(task: Task) -> Schema:
    parts = {
        "datasets": {"additionalProperties": task.reader.schema},
        "define_models": {"additionalProperties": joined(task.catalogue.schema, MODEL_SCHEMA)},
    }
    return joined(joined(SCHEMA, task.schema), {"properties": parts})


def _naming_problems(config: dict[str, Any], task: Task, fitted: list[str]) -> Iterator[str]:
    known = list(task.catalogue.named)
    sources = [keys.get("from") for keys in config["define_models"].values()]
    for name in config["define_models"]:
        if name.lower() in map(str.lower, known):
            yield f"define_models.{name}: that name is taken. Choose another."
        elif name not in fitted + sources:
            yield f"define_models.{name}: it would not be fitted. Add it to `models`."
        known.append(name)
    for name in fitted:
        if name not in known:
            yield f"models: unknown model '{name}'. {suggestion(name, known)}"
    wanted = [("recovery.models", name) for name in config["recovery"].get("models", [])]
    for key, name in [("focal_model", config.get("focal_model")), *wanted]:
        if fitted and name and name not in fitted:
            yield f"{key}: '{name}' is not fitted. Add it to `models`."


def _unfittable(model: Model, method: str) -> list[str]:
    return [
        f"method: NUTS cannot sample {parameter.name} of {model.name}, because the likelihood has "
        f"steps in it. Use `method: mcmc`, or fix {parameter.name} under `define_models`."
        for parameter in model.free
        if method == "nuts" and not parameter.smooth
    ]


def _inherit(definitions: dict[str, Any], task: Task) -> Iterator[str]:
    """Give each definition the keys of the model that it starts `from`."""
    known = dict(task.catalogue.named)
    for name, own in definitions.items():
        if (source := own.get("from")) and source not in known:
            remedy = suggestion(source, list(known))
            yield f"define_models.{name}.from: no model '{source}' stands before it. {remedy}"
        for key, value in known.get(source, {}).items():
            if key == "equations" or isinstance(value, dict):
                added = own.get(key, type(value)())
                own[key] = value + added if key == "equations" else value | added
            elif key != "citation":
                own.setdefault(key, value)
        known.setdefault(name, own)


def _models(config: dict[str, Any], task: Task, folder: Path) -> dict[str, Model]:
    lists = [entry.get("models", config["models"]) for entry in config["datasets"].values()]
    fitted = list(dict.fromkeys(name for names in lists for name in names))
    _refuse(_naming_problems(config, task, fitted))
    models, found = {}, []
    for name in fitted:
        try:
            models[name] = task.model(name, config["define_models"].get(name), folder)
            found += _unfittable(models[name], config["method"])
        except InputError as error:
            found.append(f"define_models.{name}: {error}")
    _refuse(found)
    return models


def load_study(config: dict[str, Any], file: Path | None = None) -> Study:
    """Check settings against the schemas, fill in their defaults, and compose their models."""
    _refuse(_outdated(config))
    task = _task_of(config)
    schema = _schema_of(task)
    config = typed(config, schema)
    if found := problems(config, schema):
        raise SettingsError(found)
    _refuse(_inherit(config.get("define_models", {}), task))
    config = with_defaults(config, schema)
    config.setdefault("correlated", config["priors"] != "paper")
    folder = file.parent if file else Path.cwd()
    config.setdefault("models", list(task.catalogue.default))
    models = _models(config, task, folder)
    config.setdefault("focal_model", task.catalogue.focal)
    return Study(config, task, models, folder)


def read_study(config: dict[str, Any], files: Sequence[Path]) -> Study:
    """The study that Snakemake read from these files, as written and with the task's checks."""
    nodes = {file: node for file in reversed(files) if (node := study_node(file, config))}
    for node in nodes.values():
        config = as_written(config, node)

    def placed(key: str, message: str) -> Problem:
        for file, node in nodes.items():
            if line := line_of(key, node):
                return key, f"line {line}{'' if file == files[-1] else f' of {file}'}: {message}"
        return key, message

    try:
        study = load_study(config, files[-1] if files else None)
        _refuse(study.task.problems(study))
    except SettingsError as error:
        raise SettingsError([placed(*problem) for problem in error.found], *files[-1:]) from None
    return study
