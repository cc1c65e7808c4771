"""A study file as it was written: each value's own text, and each key's line."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from yaml.constructor import SafeConstructor

from twostep.errors import InputError

_QUOTE = " Put text that holds ': ' or starts with a sign such as * or { in quotes."


def _meaning(node: yaml.Node) -> Any:
    """What YAML, and so Snakemake, makes of it."""
    return SafeConstructor().construct_object(node, deep=True)


def _nodes(node: yaml.Node, path: str = "") -> Iterator[tuple[str, int, yaml.Node]]:
    """Everything below a node, with its dotted path and the line of its key."""
    yield path, node.start_mark.line + 1, node
    if isinstance(node, yaml.MappingNode):
        children = [(key.value, key, item) for key, item in node.value]
    else:
        items = node.value if isinstance(node, yaml.SequenceNode) else []
        children = [(number, item, item) for number, item in enumerate(items)]
    for name, key, item in children:
        (inner, _, _), *below = _nodes(item, f"{path}.{name}".removeprefix("."))
        yield from [(inner, key.start_mark.line + 1, item), *below]


def _faults(node: yaml.Node, line: int) -> Iterator[str]:
    if node.tag.endswith(":timestamp"):
        try:
            _meaning(node)
        except ValueError:
            yield f"line {line}: {node.value} looks like a date, and is none. Put it in quotes."
    seen: dict[Any, int] = {}
    for key, _ in node.value if isinstance(node, yaml.MappingNode) else []:
        if isinstance(key, yaml.ScalarNode) and key.value != "<<":
            name, here = _meaning(key), key.start_mark.line + 1
            if name in seen:
                yield f"line {here}: '{key.value}' is also given on line {seen[name]}. Keep one."
            seen[name] = here


def parse(file: Path) -> yaml.Node | None:
    """Refuses a fault of syntax, and a key given twice, of which YAML would keep the last."""
    try:
        text = file.read_text(encoding="utf-8-sig")
        # JSON is YAML, except that it may be indented with tabs.
        text = text.expandtabs() if file.suffix == ".json" else text
        root: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
        nodes = _nodes(root) if root else ()
        found = list(dict.fromkeys(f for _, line, node in nodes for f in _faults(node, line)))
        if root and not found:
            _meaning(root)  # which also writes out YAML's merge keys
    except yaml.MarkedYAMLError as error:
        marks = [(error.context_mark, error.context), (error.problem_mark, error.problem)]
        found = [f"line {mark.line + 1}: {cause}." for mark, cause in marks if mark]
        found.append(f"Indent with spaces, and close every bracket and quote.{_QUOTE}")
    except (UnicodeError, yaml.YAMLError):
        found = ["It is not plain text in UTF-8. Save it with that encoding."]
    except OSError as error:
        raise InputError(f"Cannot read the study file {file}: {error.strerror}.") from None
    if found:
        raise InputError("\n  ".join([f"Please correct {file}:", *found]))
    return root


def study_node(file: Path, config: dict[str, Any]) -> yaml.Node | None:
    """Where a file holds these settings: at its top, or under a key when they are a module's."""
    root = parse(file)
    studies = [
        node
        for _, _, node in (_nodes(root) if root else ())
        if isinstance(node, yaml.MappingNode) and "datasets" in (key.value for key, _ in node.value)
    ]
    alike = [node for node in studies if _meaning(node)["datasets"] == config.get("datasets")]
    return next(iter(alike or studies), root)


def as_written(value: Any, node: yaml.Node) -> Any:
    """Undo YAML's guesses, by which 010 is 8, 1:30 is 90, `no` is false and 1.10 is 1.1.

    A value that differs from the file's came from the command line or another file, and stays.
    """
    if isinstance(value, dict) and isinstance(node, yaml.MappingNode):
        pairs = {_meaning(key): (key, item) for key, item in node.value}
        return dict(
            map(as_written, pair, pairs[pair[0]]) if pair[0] in pairs else pair  # type: ignore[misc]
            for pair in value.items()
        )
    if value != _meaning(node):
        return value
    if isinstance(value, list):
        return list(map(as_written, value, node.value))
    is_date = node.tag.endswith(":timestamp")
    is_changed = value is not None and str(value).lower() != node.value.lower()
    return node.value if is_date or is_changed else value


def line_of(path: str, node: yaml.Node) -> int | None:
    """The line of a key such as `nuts.chains`, or else of the nearest key that encloses it."""
    lines = [line for key, line, _ in _nodes(node) if key and f"{path}.".startswith(f"{key}.")]
    return lines[-1] if lines else None
