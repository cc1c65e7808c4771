"""From parts and a study file's keys to a model. Needs only the standard library."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any, Self

from twostep.equations.flatten import Flattener
from twostep.equations.model import Model, Parameter
from twostep.equations.own import with_own
from twostep.equations.parts import Part, identifier, place_of, read
from twostep.equations.program import Program, active_names
from twostep.equations.rehearse import rehearse
from twostep.errors import InputError

MOST_PARAMETERS = 24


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
    if name == source or (own.scale and (own.scale, own.bounds) != (other.scale, other.bounds)):
        raise InputError(f"{name} cannot take the values of {source}. Tie it to one of its range.")
    shared = change(part, source, "tied", effects=(*other.effects, *own.effects))
    return shared | Part.parse(f"{identifier(name)} = {identifier(source)}", "tied")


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
        added = read(folder / file)
        replaced = ", ".join(
            n
            for n in added.meanings
            if n in part.meanings and not getattr(part.meanings[n], "decorator_list", None)
        )
        part = with_own(part, added)
        features.append(f"equations of {Path(file).name}" + f" (new {replaced})" * bool(replaced))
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
    active, parameters = active_names(part), []
    for own, meaning in part.meanings.items():
        if isinstance(meaning, Parameter):
            if own in active or meaning.fixed is not None:
                parameters.append(meaning)
            else:
                part |= Part.parse(f"{own} = 0", "fixed")
    order = [*drafted.order, *(parameter.name for parameter in parameters)]
    parameters.sort(key=lambda parameter: order.index(parameter.name))
    Program.of(part, ["choose", "happen", "record"]).check()
    if keys.get("equations"):  # `fixed` or `tied` may have put a 0 where none can stand
        rehearse(Program.of(part, ["choose", "record"]))
    description, citation = ", ".join(features), keys.get("citation", "")
    model = Model(name, task, drafted.family, description, citation, tuple(parameters), part.text())
    if not 0 < len(model.free) <= MOST_PARAMETERS:
        last = model.free and part.lines.get(identifier(model.names[-1]))
        raise InputError(
            f"{f'{place_of(last)}: ' if last else ''}the model has {len(model.free)} free "
            f"parameters. Leave 1 to {MOST_PARAMETERS}: see `fixed` and `tied` in docs/models.md."
        )
    return model
