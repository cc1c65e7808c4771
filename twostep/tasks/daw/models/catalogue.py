"""Which parts a two-step model's keys stand for, and the named models."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from twostep.equations.compose import Draft
from twostep.equations.parts import Part, built_in
from twostep.errors import InputError

_part = partial(built_in, Path(__file__).with_name("parts"))

Q_LEARNER, KALMAN_LEARNER = "Q-learner", "Kalman learner"
BONUSES = {
    "sigma": "sigma bonus",
    "bandit": "bandit bonus",
    "trial": "trial bonus",
    "last_state": "last-state bias",
}
SWITCHES = {
    "valence": "rates for gains and losses",
    "lapse": "lapses",
    "key_stickiness": "key stickiness",
    "side_bias": "side bias",
}
_EXPLORATION_WEIGHTS = ("phi", "rho", "psi")
_BONUS_COLUMNS = ("bonus", "second_bonus", "third_bonus", "fourth_bonus")
_ORDER = (
    *("alpha_1", "alpha_2", "alpha_2_gain", "alpha_2_loss", "alpha_3", "lambda", "alpha_h", "w"),
    *("beta_1", "beta_mb", "beta_mf", "beta_c", "p", "pi", "beta_2"),
)

_PAPER = {"citation": "Brands, Mathar & Peters"}
_KALMAN = {**_PAPER, "learner": "kalman"}
_TRACE = {"perseveration": "trace"}
_DAW = {"eligibility": "alpha_1_lambda", "weights": "mixture"}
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
    "daw2011": {**_DAW, "forgetting": False, "citation": "Daw et al. 2011"},
    "daw2011_forgetting": _DAW,
    "hbayesdm_par7": {
        "weights": "hbayesdm",
        "forgetting": False,
        "start_value": 0,
        "citation": "Ahn, Haines & Zhang 2017",
    },
}
DEFAULT_MODELS = [f"M{number}" for number in range(1, 10)]
FOCAL_MODEL = "M5"


def _eligibility(keys: Mapping[str, Any]) -> str:
    usual = "lambda" if keys["learner"] == "kalman" else "alpha_2"
    return str(keys.get("eligibility", usual))


def _refuse_senseless(keys: Mapping[str, Any]) -> None:
    kalman, hbayesdm = keys["learner"] == "kalman", keys["weights"] == "hbayesdm"
    if kalman and _eligibility(keys) == "alpha_2":
        raise InputError("the Kalman learner has no alpha_2. Use `eligibility: lambda`.")
    if kalman and (keys["valence"] or hbayesdm):
        raise InputError("the Kalman learner has no alpha_2, which this needs. Use `learner: q`.")
    if "sigma" in keys["bonuses"] and not kalman:
        raise InputError("the sigma bonus is the Kalman learner's SD. Add `learner: kalman`.")
    if hbayesdm and "eligibility" in keys:
        raise InputError("hBayesDM's model has its own eligibility. Remove `eligibility`.")


def _bonuses(chosen: list[str]) -> list[tuple[Part, str]]:
    """Each gets its place among the weights and the columns, however the study lists them."""
    parts = []
    for place, bonus in enumerate(bonus for bonus in BONUSES if bonus in chosen):
        columns = [f"record('{_BONUS_COLUMNS[place]}{a}', {bonus}_bonus({a}))" for a in (1, 2)]
        names = dict(zip(["phi"], _EXPLORATION_WEIGHTS[place:], strict=False))
        shown = Part.parse(f"def show(): {'; '.join(columns)}", "the records")
        parts += [(_part(bonus).renamed(**names), BONUSES[bonus]), (shown, "")]
    return parts


def draft(keys: Mapping[str, Any]) -> Draft:
    """From the keys of the task's model schema, with their defaults filled in."""
    _refuse_senseless(keys)

    def line(text: str) -> Part:
        return Part.parse(text, "the study file")

    kalman, weights, start = keys["learner"] == "kalman", keys["weights"], keys["start_value"]
    family, eligibility = KALMAN_LEARNER if kalman else Q_LEARNER, _eligibility(keys)
    is_usual = eligibility == _eligibility({"learner": keys["learner"]})
    offered = [
        (kalman, _part("kalman"), ""),
        (not keys["forgetting"], line("alpha_3 = 1"), "no forgetting"),
        (keys["perseveration"] == "trace", _part("trace"), "choice trace"),
        (eligibility != "alpha_2" or weights == "hbayesdm", _part("eligibility"), ""),
        (eligibility == "alpha_1_lambda", line("e = alpha_1 * lambda_"), ""),
        (not is_usual, Part(), f"eligibility {eligibility.replace('_l', ' × l')}"),
        (weights != "separate", _part("mixture"), "mixture weight"),
        (weights == "hbayesdm", _part("hbayesdm"), "as in hBayesDM"),
        (keys["perseveration"] == "none", line("beta_c = 0"), "no perseveration"),
        *((True, *bonus) for bonus in _bonuses(keys["bonuses"])),
        *((keys[key], _part(key), words) for key, words in SWITCHES.items()),
        (start != 0.5, line(f"start_value = {start}"), f"values start at {start:g}"),
    ]
    base = _part("task") | _part("hybrid") | _part("trialwise")
    return Draft.of(base, family, [(True, Part(), family), *offered], _ORDER)
