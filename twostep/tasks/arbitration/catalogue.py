"""The factors of the arbitration models, and the named models that are made of them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from twostep.errors import InputError
from twostep.fitting.model import Model, Parameter, fix
from twostep.study.schema import load_schema, with_defaults

MODEL_SCHEMA = Path(__file__).parent / "schemas/model.yaml"


@dataclass(frozen=True)
class Entry:
    meaning: str
    bounds: tuple[float, float]  # the authors'
    start: float  # of the authors' search
    limits: tuple[float, float]  # within which the equations hold, for a user's own bounds


# In the order of the vector `p` in stan/arbitration. The starting weight follows.
PARAMETERS = {
    "omega": Entry("threshold of a zero state prediction error", (0.3, 0.75), 0.5, (0, 1)),
    "eta": Entry("learning rate of the absolute reward error", (0.05, 0.5), 0.2, (0, 1)),
    "a_beta": Entry("amplitude of the rate from MB to MF", (1, 10), 3, (0.25, 100)),
    "a_alpha": Entry("amplitude of the rate from MF to MB", (1, 10), 3, (0.05, 100)),
    "tau": Entry("inverse temperature", (0.1, 0.4), 0.2, (0, 3)),
    "lambda": Entry("learning rate of both learners", (0.05, 0.15), 0.1, (0, 1)),
    "c_alpha": Entry("effect of complexity on the rate from MF to MB", (1, 12), 3, (0, 20)),
    "c_beta": Entry("effect of complexity on the rate from MB to MF", (1, 12), 3, (0, 20)),
}
STARTING_WEIGHT = {"arbitration": 0.7, "model_based": 0.99, "model_free": 0.01}

# Each in the order of its option's codes in Stan.
MODEL_FREE = {
    "single": "one model-free table",
    "by_goal": "a model-free table per goal",
    "by_goal_reliability": "a model-free table and reliability per goal",
}
MODULATION = {
    "none": "",
    "scale": "scales",
    "amplitude": "raises the amplitude of",
    "steepness": "steepens",
}
TEMPERATURE = {
    "explorative": "noisier choice under complexity",
    "constant": "constant temperature",
    "exploitative": "sharper choice under complexity",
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
    return bool(model.options[0])


def is_replication(model: Model) -> bool:
    return bool(model.options[7])


def _refuse_idle(parts: dict[str, Any], modulation: str) -> None:
    """A switch that would change nothing is a misunderstanding."""
    if parts["control"] != "arbitration":
        if modulation != "none":
            raise InputError("a fixed weight has no rates to modulate. Remove `modulation`.")
        if parts["model_free"] == "by_goal_reliability":
            raise InputError("a fixed weight uses no reliability. Use `model_free: by_goal`.")
    if modulation == "none" and (idle := [key for key in ("modulated", "sign") if key in parts]):
        raise InputError(f"no rate is modulated. Remove `{idle[0]}`, or choose a `modulation`.")


def _parameters(names: list[str], own_bounds: dict[str, list[float]]) -> tuple[Parameter, ...]:
    for name, (low, high) in own_bounds.items():
        if name not in names:
            raise InputError(f"it has no parameter '{name}'. Bound one of: {', '.join(names)}.")
        lowest, highest = PARAMETERS[name].limits
        if not lowest <= low < high <= highest:
            raise InputError(
                f"the bounds of {name} are {low} and {high}. Give a lower and then a higher one, "
                f"from {lowest} to {highest}."
            )
    parameters = []
    for slot, (name, entry) in enumerate(PARAMETERS.items(), start=1):
        low, high = own_bounds.get(name, entry.bounds)
        # A Normal(0, 1) mean on the probit scale is uniform between the bounds.
        parameter = Parameter(name, entry.meaning, slot, 1, 1, (low, high), smooth=name != "omega")
        parameters += [parameter] if name in names else []
    return tuple(parameters)


def compose(name: str, parts: dict[str, Any]) -> Model:
    """A model from the parts of schemas/model.yaml, defaults filled in."""
    control, replication = parts["control"], parts["mode"] == "replication"
    arbitrated = control == "arbitration"
    modulation = parts.get("modulation", "scale" if arbitrated else "none")
    _refuse_idle(parts, modulation)
    modulated, swapped = parts.get("modulated", "alpha"), parts.get("sign") == "swapped"
    rates = [r for r in ("alpha", "beta") if modulation != "none" and modulated in (r, "both")]

    # In the authors' code, goal-specific tables lose all but the last training trial.
    training = parts.get("training", "all" if parts["model_free"] == "single" else "last_trial")

    names = ["tau", "lambda"]
    names += ["omega", "eta", "a_beta", "a_alpha"] if arbitrated else []
    names += [f"c_{rate}" for rate in rates if modulation != "scale"]
    cause = "simplicity" if swapped else "complexity"
    features = [
        "arbitration by reliability" if arbitrated else f"MB weight {STARTING_WEIGHT[control]}",
        MODEL_FREE[parts["model_free"]],
        *([f"{cause} {MODULATION[modulation]} {_RATES[modulated]}"] if rates else []),
        TEMPERATURE[parts["temperature"]],
        *([f"model-free training: {training.replace('_', ' ')}"] if "training" in parts else []),
        *(["replication mode"] if replication else []),
        *(f"{key} from {low:g} to {high:g}" for key, (low, high) in parts["bounds"].items()),
        *(f"{key} = {value:g}" for key, value in parts["fixed"].items()),
    ]
    model = Model(
        name=name,
        task="arbitration",
        family="arbitration" if arbitrated else "fixed weight",
        description=", ".join(features),
        citation=parts["citation"],
        parameters=_parameters(names, parts["bounds"]),
        slots=(*(float(entry.start) for entry in PARAMETERS.values()), STARTING_WEIGHT[control]),
        options=(
            int(arbitrated),
            list(MODEL_FREE).index(parts["model_free"]) + 1,
            list(MODULATION).index(modulation),
            int("alpha" in rates),
            int("beta" in rates),
            int(swapped),
            list(TEMPERATURE).index(parts["temperature"]) + 1,
            int(replication),
            int(training == "all"),
        ),
    )
    return fix(model, parts["fixed"])


def define(name: str, **changes: Any) -> Model:
    """A named model, with any of its parts changed."""
    return compose(name, with_defaults(NAMED[name] | changes, load_schema(MODEL_SCHEMA)))
