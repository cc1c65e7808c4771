"""The parts of the two-step models, and the named models that are made of them."""

from dataclasses import dataclass
from typing import Any

from twostep.errors import InputError
from twostep.fitting.model import Model, Parameter, fix

# The order of the vector `p` in stan/two_step. The bonuses' weights follow, in the model's order.
SLOTS = (
    *("alpha_1", "alpha_2", "alpha_3", "lambda", "alpha_h"),
    *("beta_mb", "beta_mf", "beta_c", "beta_2", "w", "beta_1"),
)
ELIGIBILITY = ("alpha_2", "lambda", "alpha_1_lambda")


def _rate(name: str, meaning: str) -> Parameter:
    return Parameter(name, meaning, SLOTS.index(name) + 1, 1.5, 1.5, bounds=(0, 1))


def _weight(
    name: str, meaning: str, mean_scale: float, sd_scale: float, *effects: str
) -> Parameter:
    slot = SLOTS.index("beta_c" if name == "p" else name) + 1
    return Parameter(name, meaning, slot, mean_scale, sd_scale, effects=effects)


PARAMETERS = {
    parameter.name: parameter
    for parameter in (
        _rate("alpha_1", "first-stage learning rate"),
        _rate("alpha_2", "second-stage learning rate"),
        _rate("alpha_3", "retention of unchosen values"),
        _rate("lambda", "eligibility trace"),
        _rate("alpha_h", "learning rate of the choice trace"),
        _rate("w", "model-based share of first-stage value"),
        _weight("beta_1", "first-stage inverse temperature", 15, 6, "planning", "habit"),
        _weight("beta_mb", "model-based weight", 15, 10, "planning"),
        _weight("beta_mf", "model-free weight", 5, 5, "habit"),
        _weight("beta_c", "perseveration", 3, 2, "perseveration"),
        _weight("p", "perseveration, in units of value", 0.5, 0.5, "perseveration"),
        _weight("beta_2", "second-stage inverse temperature", 15, 6, "second stage"),
    )
}


@dataclass(frozen=True)
class Bonus:
    label: str
    scale: float  # of the weak prior, on both the mean and the SD of its weight
    weight: str | None = None  # exploration bonuses take the names of EXPLORATION_WEIGHTS in turn


# In the order of the kinds of state_bonus() in stan/two_step/history.stan.
BONUSES = {
    "sigma": Bonus("sigma bonus", 20),
    "bandit": Bonus("bandit bonus", 0.5),
    "trial": Bonus("trial bonus", 0.1),
    "last_state": Bonus("last-state bias", 1.5, "beta_state"),
}
EXPLORATION_WEIGHTS = ("phi", "rho", "psi")

_PAPER = {"citation": "Brands, Mathar & Peters"}
_KALMAN = {**_PAPER, "learner": "kalman"}
_TRACE = {"perseveration": "trace"}
NAMED: dict[str, dict[str, Any]] = {
    "M1": _KALMAN,
    "M2": {**_KALMAN, "bonuses": ["sigma"]},
    "M3": _PAPER,
    "M4": {**_KALMAN, "bonuses": ["bandit"]},
    "M5": {**_PAPER, "bonuses": ["bandit"]},
    "M6": {**_KALMAN, "bonuses": ["trial"]},
    "M7": {**_PAPER, "bonuses": ["trial"]},
    "M8": {**_KALMAN, "bonuses": ["bandit", "trial"]},
    "M9": {**_PAPER, "bonuses": ["bandit", "trial"]},
    "M3_trace": _TRACE,
    "M5_trace": {**_TRACE, "bonuses": ["bandit"]},
    "M3_state": {"bonuses": ["last_state"]},
    "M5_state": {"bonuses": ["bandit", "last_state"]},
    "pure_mb": {"fixed": {"beta_mf": 0}},
    "pure_mf": {"fixed": {"beta_mb": 0}},
    "daw2011": {
        "forgetting": False,
        "eligibility": "alpha_1_lambda",
        "weights": "mixture",
        "citation": "Daw et al. 2011",
    },
}
DEFAULT_MODELS = [f"M{number}" for number in range(1, 10)]
FOCAL_MODEL = "M5"


def _bonus_weights(bonuses: list[str]) -> list[Parameter]:
    names = iter(EXPLORATION_WEIGHTS)
    return [
        Parameter(
            b.weight or next(names),
            f"weight of the {b.label}",
            slot,
            b.scale,
            b.scale,
            effects=(b.label,),
        )
        for slot, b in enumerate((BONUSES[name] for name in bonuses), start=len(SLOTS) + 1)
    ]


def _inert(parts: dict[str, Any], eligibility: str) -> set[str]:
    """Parameters that no choice depends on, given those that are fixed."""
    fixed, kalman, inert = parts["fixed"], parts["learner"] == "kalman", set()
    zero = {name for name, value in fixed.items() if value == 0}
    no_options = "alpha_2" in zero  # their values then stay at 0.5
    no_eligibility = {"alpha_2": no_options, "lambda": "lambda" in zero}.get(
        eligibility, "alpha_1" in zero or "lambda" in zero
    )
    no_habit = no_eligibility and (no_options or "alpha_1" in zero)
    if no_options:
        inert |= {"beta_mb", "beta_2"}
    if no_habit:
        inert.add("beta_mf")
    if no_habit or zero & {"beta_mf", "beta_1"} or fixed.get("w") == 1:
        inert |= {"alpha_1", "lambda"} | ({"alpha_3"} if kalman or no_options else set())
    if zero & {"beta_c", "p", "beta_1"}:
        inert.add("alpha_h")
    if zero & {"alpha_h", "beta_1"}:
        inert |= {"beta_c", "p"}
    if "beta_1" in zero:
        inert.add("w")
    return inert - set(fixed)


def compose(name: str, parts: dict[str, Any]) -> Model:
    """A model from the parts of schemas/model.yaml, defaults filled in."""
    kalman, mixture = parts["learner"] == "kalman", parts["weights"] == "mixture"
    perseveration = parts["perseveration"]
    usual = "lambda" if kalman else "alpha_2"
    eligibility = parts.get("eligibility", usual)
    bonuses = [bonus for bonus in BONUSES if bonus in parts["bonuses"]]
    if kalman and eligibility == "alpha_2":
        raise InputError("the Kalman learner has no alpha_2. Use `eligibility: lambda`.")
    if "sigma" in bonuses and not kalman:
        raise InputError("the sigma bonus is the Kalman learner's SD. Add `learner: kalman`.")

    present = {
        "alpha_2": not kalman,
        "alpha_3": parts["forgetting"],
        "lambda": eligibility != "alpha_2",
        "alpha_h": perseveration == "trace",
        **dict.fromkeys(("w", "beta_1"), mixture),
        **dict.fromkeys(("beta_mb", "beta_mf"), not mixture),
        "beta_c": perseveration != "none" and not mixture,
        "p": perseveration != "none" and mixture,
        **dict.fromkeys(_inert(parts, eligibility), False),
    }
    parameters = [entry for key, entry in PARAMETERS.items() if present.get(key, True)]
    family = "Kalman learner" if kalman else "Q-learner"
    features = [
        family,
        *([] if parts["forgetting"] else ["no forgetting"]),
        *({"trace": ["choice trace"], "none": ["no perseveration"]}.get(perseveration, [])),
        *([] if eligibility == usual else [f"eligibility {eligibility.replace('_l', ' × l')}"]),
        *(["mixture weight"] if mixture else []),
        *(BONUSES[bonus].label for bonus in bonuses),
        *(f"{key} = {value:g}" for key, value in parts["fixed"].items()),
    ]
    model = Model(
        name=name,
        task="two_step",
        family=family,
        description=", ".join(features),
        citation=parts["citation"],
        parameters=(*parameters, *_bonus_weights(bonuses)),
        slots=(*(float(slot == "alpha_3") for slot in SLOTS), *(0.0 for _ in bonuses)),
        options=(
            int(kalman),
            int(perseveration == "trace"),
            ELIGIBILITY.index(eligibility) + 1,
            int(mixture),
            *(list(BONUSES).index(bonus) + 1 for bonus in bonuses),
        ),
    )
    return fix(model, parts["fixed"])
