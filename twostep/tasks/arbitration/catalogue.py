"""Which parts an arbitration model's keys stand for, and the named models."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from twostep.equations.compose import Draft, change
from twostep.equations.model import Model
from twostep.equations.parts import Part, built_in
from twostep.errors import InputError

_part = partial(built_in, Path(__file__).with_name("parts"))


class Setting(NamedTuple):
    start: float  # of the authors' search
    lowest: float  # the equations hold between these two, so a user's own bounds must too
    highest: float


PARAMETERS = {
    "omega": Setting(0.5, 0, 1),
    "eta": Setting(0.2, 0, 1),
    "a_beta": Setting(3, 0.25, 100),
    "a_alpha": Setting(3, 0.05, 100),
    "tau": Setting(0.2, 0, 3),
    "lambda": Setting(0.1, 0, 1),
    "c_alpha": Setting(3, 0, 20),
    "c_beta": Setting(3, 0, 20),
}
FIXED_WEIGHT = {"model_based": 0.99, "model_free": 0.01}

# For each value of a key: the equation that it changes, and its description.
MODEL_FREE = {
    "single": ("table = 1", "one model-free table"),
    "by_goal": ("", "a model-free table per goal"),
    "by_goal_reliability": ("tracker = goal", "a model-free table and reliability per goal"),
}
TRAINING = {"last_trial": "", "all": "mf_rate = training_rate_mf if training else lambda_"}
MODULATION = {
    "scale": ("amplitude_{rate} = {c} / 2", "scales"),
    "amplitude": ("amplitude_{rate} = 1 + c_{rate} * {c} / {rates}", "raises the amplitude of"),
    "steepness": ("steepness_{rate} = 1 + c_{rate} * ({c} - 1)", "steepens"),
}
TEMPERATURE = {
    "explorative": ("", "noisier choice under complexity"),
    "constant": ("sharpness = tau", "constant temperature"),
    "exploitative": ("sharpness = complexity * tau", "sharper choice under complexity"),
}
_RATES = {"alpha": "the rate from MF to MB", "beta": "the rate from MB to MF", "both": "both rates"}

_KIM = {"citation": "Kim et al. 2019"}
_PLAIN = {"model_free": "single", "modulation": "none", "temperature": "constant"}
NAMED: dict[str, dict[str, Any]] = {
    "arbitration": _KIM,
    "lee2014": {**_PLAIN, "citation": "Lee et al. 2014"},
    "pure_mb": {**_KIM, **_PLAIN, "control": "model_based"},
    "pure_mf": {**_KIM, **_PLAIN, "control": "model_free"},
    "goal_mf": {"control": "model_free"},
    "arbitration_constant": {"temperature": "constant"},
    "arbitration_exploitative": {"temperature": "exploitative"},
    "arbitration_replication": {**_KIM, "mode": "replication"},
}
DEFAULT_MODELS = ["arbitration", "lee2014", "pure_mb", "pure_mf"]
FOCAL_MODEL = "arbitration"


def is_arbitrated(model: Model) -> bool:
    return "Omega" in Part.of(model).meanings


def is_replication(model: Model) -> bool:
    return "late_error" in Part.of(model).meanings


def _line(text: str, words: str = "") -> tuple[Part, str]:
    return Part.parse(text, "the study file"), words


def _modulation(keys: Mapping[str, Any]) -> tuple[Part, str]:
    """A switch that would change nothing is refused, as it shows a misunderstanding."""
    arbitrated = keys["control"] == "arbitration"
    form = keys.get("modulation", "scale" if arbitrated else "none")
    if not arbitrated and form != "none":
        raise InputError("a fixed weight has no rates to modulate. Remove `modulation`.")
    if not arbitrated and keys["model_free"] == "by_goal_reliability":
        raise InputError("a fixed weight uses no reliability. Use `model_free: by_goal`.")
    if form == "none":
        if idle := [key for key in ("modulated", "sign") if key in keys]:
            raise InputError(f"no rate is modulated. Remove `{idle[0]}`, or choose a `modulation`.")
        return _line("")
    modulated, swapped = keys.get("modulated", "alpha"), keys.get("sign") == "swapped"
    rates = [rate for rate in ("alpha", "beta") if modulated in (rate, "both")]
    equation, verb = MODULATION[form]
    level, cause = ("(3 - complexity)", "simplicity") if swapped else ("complexity", "complexity")
    lines = (equation.format(rate=rate, c=level, rates=len(rates)) for rate in rates)
    return _line("\n".join(lines), f"{cause} {verb} {_RATES[modulated]}")


def draft(keys: Mapping[str, Any]) -> Draft:
    """From the keys of the task's model schema, with their defaults filled in."""
    weight = FIXED_WEIGHT.get(keys["control"])
    # In the authors' code, goal-specific tables lose all but the last training trial.
    training = keys.get("training", "all" if keys["model_free"] == "single" else "last_trial")
    offered = [
        (not weight, _part("arbitrator"), "arbitration by reliability"),
        (weight, *_line(f"starting_weight = {weight}", f"MB weight {weight}")),
        (True, *_line(*MODEL_FREE[keys["model_free"]])),
        (True, *_modulation(keys)),
        (True, *_line(*TEMPERATURE[keys["temperature"]])),
        (True, *_line(TRAINING[training])),
        ("training" in keys, Part(), f"model-free training: {training.replace('_', ' ')}"),
        (keys["mode"] == "replication", _part("replication"), "replication mode"),
    ]
    family = "fixed weight" if weight else "arbitration"
    drafted = Draft.of(_part("task") | _part("learners"), family, offered, list(PARAMETERS))
    for name, (low, high) in keys["bounds"].items():
        part = change(drafted.part, name, "bounds", bounds=(low, high))
        _, lowest, highest = PARAMETERS[name]
        if not lowest <= low < high <= highest:
            raise InputError(
                f"the bounds of {name} are {low} and {high}. Give a lower and then a higher one, "
                f"from {lowest} to {highest}."
            )
        features = [*drafted.features, f"{name} from {low:g} to {high:g}"]
        drafted = replace(drafted, part=part, features=features)
    return drafted
