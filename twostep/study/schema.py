"""Checking settings against a schema, in a user's words, and filling in its defaults."""

import copy
import difflib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import jsonschema
import yaml

SCHEMAS = Path(__file__).parent / "schemas"


def load_schema(name: str) -> dict[str, Any]:
    schema: dict[str, Any] = yaml.safe_load((SCHEMAS / f"{name}.yaml").read_text(encoding="utf-8"))
    return schema


def suggestion(word: str, known: list[str]) -> str:
    close = difflib.get_close_matches(word, known, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Use one of: {', '.join(known)}."


def _explain(error: jsonschema.ValidationError) -> Iterator[str]:
    schema: Any = error.schema
    instance: Any = error.instance
    if error.validator == "additionalProperties":
        known = list(schema.get("properties", {}))
        for key in instance:
            if key not in known:
                yield f"unknown key '{key}'. {suggestion(str(key), known)}"
    elif error.validator == "not":
        yield f"{instance!r} is not allowed here. Choose another."
    elif error.validator in ("pattern", "anyOf", "oneOf") and "description" in schema:
        yield f"{instance!r} is not valid. Give {schema['description']}."
    else:
        yield f"{error.message}."


def problems(settings: Any, schema: dict[str, Any], place: str = "") -> list[str]:
    """Every way in which the settings break the schema, each with the key that it concerns."""
    found = []
    for error in jsonschema.Draft202012Validator(schema).iter_errors(settings):
        path = ".".join(filter(None, [place, *map(str, error.absolute_path)])) or "top level"
        found += [f"{path}: {message}" for message in _explain(error)]
    return found


def typed(settings: Any, schema: dict[str, Any]) -> Any:
    """Snakemake's --config hands over nested values as text; read those that should not be."""
    if isinstance(settings, dict):
        known = schema.get("properties", {})
        return {key: typed(value, known.get(key, {})) for key, value in settings.items()}
    if isinstance(settings, str) and schema.get("type") in ("integer", "number", "boolean"):
        with suppress(yaml.YAMLError):
            return yaml.safe_load(settings)
    return settings


def with_defaults(settings: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    filled = dict(settings)
    for key, entry in schema.get("properties", {}).items():
        if key not in filled and "default" in entry:
            filled[key] = copy.deepcopy(entry["default"])
        if isinstance(filled.get(key), dict):
            filled[key] = with_defaults(filled[key], entry)
    return filled
