"""Checking settings against a schema, in a user's words, and filling in its defaults."""

import copy
import difflib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

type Schema = dict[str, Any]
type Problem = tuple[str, str]  # the key that it concerns, such as `nuts.chains`, and the message

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def load_schema(file: Path) -> Schema:
    """The schema with its `$defs` written out in place, so that it can be joined to another."""
    schema = yaml.safe_load(file.read_text(encoding="utf-8"))
    definitions = schema.pop("$defs", {})

    def written_out(node: Any) -> Any:
        if isinstance(node, list):
            return [written_out(item) for item in node]
        if not isinstance(node, dict):
            return node
        base = written_out(definitions[node["$ref"].split("/")[-1]]) if "$ref" in node else {}
        return base | {key: written_out(item) for key, item in node.items() if key != "$ref"}

    return dict(written_out(schema))


def joined(schema: Schema, more: Schema) -> Schema:
    return schema | {
        key: joined(schema[key], item) if isinstance(schema.get(key), dict) else item
        for key, item in more.items()
    }


def suggestion(word: str, known: list[str]) -> str:
    close = difflib.get_close_matches(word, known, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Use one of: {', '.join(known)}."


def _explain(error: ValidationError) -> Iterator[Problem]:
    schema: Any = error.schema
    instance: Any = error.instance
    path = ".".join(map(str, error.absolute_path))
    place = path or "top level"
    if error.validator == "additionalProperties":
        known = list(schema.get("properties", {}))
        for key in (str(key) for key in instance if key not in known):
            message = f"{place}: unknown key '{key}'. {suggestion(key, known)}"
            yield f"{path}.{key}".removeprefix("."), message
    elif error.validator == "not":
        yield path, f"{place}: {instance!r} is not allowed here. Choose another."
    elif error.validator in ("pattern", "anyOf", "oneOf") and "description" in schema:
        yield path, f"{place}: {instance!r} is not valid. Give {schema['description']}."
    else:
        yield path, f"{place}: {error.message}."


def problems(settings: Any, schema: Schema) -> list[Problem]:
    """Every way in which the settings break the schema."""
    errors = Draft202012Validator(schema).iter_errors(settings)
    return [problem for error in errors for problem in _explain(error)]


def _schema_of(key: Any, schema: Schema) -> Schema:
    inner = schema.get("properties", {}).get(key, schema.get("additionalProperties"))
    return inner if isinstance(inner, dict) else {}


def typed(value: Any, schema: Schema) -> Any:
    """Text becomes a number or a switch where the schema wants one, and a lone value a list."""
    if "anyOf" in schema and problems(value, schema):
        attempts = (typed(value, option) for option in schema["anyOf"])
        value = next((each for each in attempts if not problems(each, schema)), value)
    kind = schema.get("type")
    if isinstance(value, dict):
        return {key: typed(item, _schema_of(key, schema)) for key, item in value.items()}
    if kind == "array" and value is not None:
        items = value if isinstance(value, list) else [value]
        return [typed(item, schema.get("items", {})) for item in items]
    if kind == "boolean" and isinstance(value, str):
        return _TRUTH.get(value.lower(), value)
    if kind in ("integer", "number") and isinstance(value, str | float):
        with suppress(ValueError):
            number = float(value)
            return int(number) if kind == "integer" and number.is_integer() else number
    return value


def with_defaults(settings: dict[str, Any], schema: Schema) -> dict[str, Any]:
    filled = dict(settings)
    for key, entry in schema.get("properties", {}).items():
        if key not in filled and "default" in entry:
            filled[key] = copy.deepcopy(entry["default"])
    return {
        key: with_defaults(item, _schema_of(key, schema)) if isinstance(item, dict) else item
        for key, item in filled.items()
    }
