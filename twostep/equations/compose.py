"""From parts and a study file's keys to a model. Needs only the standard library."""

import ast
import difflib
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from pathlib import Path
from typing import Any, Self

from twostep.equations.flatten import Flattener
from twostep.equations.language import Column, Constant, Memory
from twostep.equations.model import Model, Parameter
from twostep.equations.parts import EquationError, Part, identifier, read
from twostep.equations.program import Program
from twostep.errors import InputError

MOST_PARAMETERS = 24
# Result tables have these columns beside one for each parameter or recorded value.
_TAKEN = {"subject", "session", "trial", "grade", "simulated", "dataset", "model"}


@dataclass(frozen=True)
class Draft:
    """What a task makes of its own keys of a model's definition."""

    part: Part
    family: str
    features: list[str]
    order: Sequence[str] = ()  # of the parameters that it knows; any others follow

    @classmethod
    def of(
        cls, base: Part, family: str, offered: list[tuple[Any, Part, str]], order: Sequence[str]
    ) -> Self:
        """Each offer says whether it is wanted, and gives a part and words that describe it."""
        wanted = [(part, words) for is_wanted, part, words in offered if is_wanted]
        part = reduce(Part.__or__, (part for part, _ in wanted), base)
        features = [words for _, words in wanted if words]
        # A parameter whose equations have all been replaced is no longer one of the model's.
        used = Flattener(part).used
        kept = {n: x for n, x in part.meanings.items() if n in used or not isinstance(x, Parameter)}
        return cls(Part(kept, part.lines), family, features, order)


def _parameter(part: Part, name: str, key: str) -> Parameter:
    parameters = {x.name: x for x in part.meanings.values() if isinstance(x, Parameter)}
    if name not in parameters:
        raise InputError(
            f"it has no parameter '{name}'. Under `{key}`, use: {', '.join(parameters)}."
        )
    return parameters[name]


def change(part: Part, name: str, key: str, **values: Any) -> Part:
    """The part with one parameter altered, as the study file's `key` asks."""
    return part | Part({identifier(name): replace(_parameter(part, name, key), **values)})


def _fix(part: Part, name: str, value: float) -> Part:
    parameter = _parameter(part, name, "fixed")
    low, high = parameter.bounds or (0 if parameter.positive else -math.inf, math.inf)
    if not (math.isfinite(value) and low <= value <= high):
        raise InputError(f"{name} is {value}. Give a number from {low} to {high}.")
    return change(part, name, "fixed", fixed=float(value))


def _tie(part: Part, name: str, source: str) -> Part:
    own, other = (_parameter(part, each, "tied") for each in (name, source))
    if name == source or (own.bounds and own.bounds != other.bounds):
        raise InputError(f"{name} cannot take the values of {source}. Tie it to one of its range.")
    shared = change(part, source, "tied", effects=(*other.effects, *own.effects))
    return shared | Part.parse(f"{identifier(name)} = {identifier(source)}", "tied")


def _active(part: Part) -> set[str]:
    """The names that some choice depends on, given that some memories may never change."""
    steady = {name for name, meaning in part.meanings.items() if isinstance(meaning, Memory)}
    while changed := steady & Flattener(part, steady, ["happen", "record"]).changed:
        steady -= changed
    return Program.of(part, ["choose"], steady).names


def _with_own(part: Part, own: Part) -> Part:
    """A lab's part laid over a model. Its new memories and definitions are recorded too."""
    used, records = Flattener(whole := part | own).used, []
    active = _active(whole)
    for name, meaning in own.meanings.items():
        if isinstance(meaning, Column | Constant):
            raise EquationError(own.lines[name], "only the task can declare what the data hold.")
        old = part.meanings.get(name)
        is_new = isinstance(meaning, Parameter | Memory) and not isinstance(old, Parameter)
        if name in _TAKEN or (old and is_new):
            raise EquationError(own.lines[name], f"the name {name} is taken. Choose another.")
        if name not in (active if isinstance(meaning, Parameter) else used):
            close = difflib.get_close_matches(name, part.meanings.keys() - {name}, n=1)
            remedy = (
                f"Did you mean {close[0]}?" if close else "Use it in an equation, or remove it."
            )
            raise EquationError(own.lines[name], f"no choice depends on {name}. {remedy}")
        if isinstance(meaning, Memory | ast.expr):
            for place in product(*(range(1, n + 1) for n in getattr(meaning, "shape", ()))):
                cell = f"{name}{list(place) or ''}"
                records.append(f"record('{'_'.join([name, *map(str, place)])}', {cell})")
    return whole | Part.parse("\n    ".join(["def show():", *records, "pass"]), "the records")


def compose(
    name: str,
    task: str,
    keys: Mapping[str, Any],
    draft: Callable[[Mapping[str, Any]], Draft],
    folder: Path,
) -> Model:
    """`folder` is where the file that `equations` names is looked for."""
    drafted = draft(keys)
    part, features = drafted.part, list(drafted.features)
    for file in keys.get("equations", []):
        part = _with_own(part, read(folder / file))
        features.append(f"equations of {Path(file).name}")
    for own, source in keys.get("tied", {}).items():
        part = _tie(part, own, source)
        features.append(f"{own} = {source}")
    for own, value in keys.get("fixed", {}).items():
        part = _fix(part, own, value)
        features.append(f"{own} = {value:g}")
    for own, prior in keys.get("priors", {}).items():
        values = {"mean_scale" if key == "scale" else key: x for key, x in prior.items()}
        part = change(part, own, "priors", own_prior=True, **values)

    # A parameter that no choice depends on would count against the model, and sample its prior.
    active, parameters = _active(part), []
    for own, meaning in part.meanings.items():
        if isinstance(meaning, Parameter):
            if own in active or meaning.fixed is not None:
                parameters.append(meaning)
            else:
                part |= Part.parse(f"{own} = 0", "fixed")
    order = [*drafted.order, *(parameter.name for parameter in parameters)]
    parameters.sort(key=lambda parameter: order.index(parameter.name))
    Program.of(part, ["choose", "happen", "record"]).check()
    description, citation = ", ".join(features), keys.get("citation", "")
    model = Model(name, task, drafted.family, description, citation, tuple(parameters), part.text())
    if not 0 < len(model.free) <= MOST_PARAMETERS:
        raise InputError(f"it has {len(model.free)} free parameters. Leave 1 to {MOST_PARAMETERS}.")
    return model
