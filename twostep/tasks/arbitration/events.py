"""BIDS events files: the regressors of an imaging analysis, a file for each main session."""

from pathlib import Path
from typing import Any

import pandas as pd

from twostep.files import write_json
from twostep.tasks.arbitration.measures import goal_change, main_trials
from twostep.tasks.arbitration.weight import KEYS

TASK = "arbitration"
OUTCOME_SECONDS = 2.0
EVENTS = {
    "choice1": "The first state is shown, until the response",
    "choice2": "The second state is shown, until the response",
    "outcome": "The final state and the reward are shown",
    "timeout": "A choice event without a response; the computer chose",
}
# Each modulator with its meaning, and the events that carry its stages' values.
_AT_CHOICES, _ON_ARRIVAL = ("choice1", "choice2"), ("choice2", "outcome")
MODULATORS = {
    "spe": ("State prediction error", _ON_ARRIVAL),
    "rpe": ("Reward prediction error", _ON_ARRIVAL),
    "reliability_mb": ("Model-based reliability, once updated", _ON_ARRIVAL),
    "reliability_mf": ("Model-free reliability, once updated", _ON_ARRIVAL),
    "weight_mb": ("Model-based weight of the choice", _AT_CHOICES),
    "q_mb": ("Model-based value of the chosen action", _AT_CHOICES),
    "q_mf": ("Model-free value of the chosen action", _AT_CHOICES),
    "q": ("Weighted value of the chosen action", _AT_CHOICES),
    "goal_change": ("1 if no highest-valued token was one on the trial before", ("choice1",)),
}
_CHOSEN_VALUES = ("q_mb", "q_mf", "q")


def _rows(event: pd.DataFrame, trial_type: str, value: Any) -> pd.DataFrame:
    return event.assign(trial_type=trial_type, value=value).dropna(subset="value")


def session_events(trials: pd.DataFrame) -> pd.DataFrame:
    """From one session's trials and trial-wise values. A modulator is centred over the session."""
    durations = (trials["rt1"] / 1000, trials["rt2"] / 1000, OUTCOME_SECONDS)
    events = {
        name: pd.DataFrame({"onset": trials[f"onset{n}"], "duration": seconds}).assign(
            trial=trials["trial"], timed_out=trials.get(f"timeout{n}", 0) == 1
        )
        for n, (name, seconds) in enumerate(zip(EVENTS, durations, strict=False), start=1)
    }
    parts = [_rows(event, name, 1.0) for name, event in events.items()]
    parts += [_rows(event[event["timed_out"]], "timeout", 1.0) for event in events.values()]
    for name, (_, carriers) in MODULATORS.items():
        for stage, carrier in enumerate(carriers, start=1):
            if (column := f"{name}_stage{stage}") in trials:
                event = events[carrier]
                unchosen = event["timed_out"] & (name in _CHOSEN_VALUES)
                parts.append(_rows(event, name, trials[column].mask(unchosen)))
    table = pd.concat(parts, ignore_index=True).sort_values("onset", kind="stable")
    centre = table.groupby("trial_type")["value"].transform("mean")
    table["modulation"] = table["value"] - centre.where(table["trial_type"].isin(MODULATORS), 0)
    return table[["onset", "duration", "trial_type", "modulation", "value", "trial"]]


def _sidecar(origin: dict[str, Any]) -> dict[str, Any]:
    levels = EVENTS | {name: meaning for name, (meaning, _) in MODULATORS.items()}
    clock = "From the session clock's zero, which is not known to be the first scan"
    return {
        "onset": {"Description": clock, "Units": "s"},
        "trial_type": {"Description": "An event, or a modulator of events", "Levels": levels},
        "modulation": {"Description": "1 for an event; a modulator's value less its run's mean"},
        "value": {"Description": "The value before centring, at the subject's posterior mean"},
        "trial": {"Description": "The trial's number in the run"},
        "Origin": origin,
    }


def write_events(
    trials: pd.DataFrame, trialwise: pd.DataFrame, folder: Path, origin: dict[str, Any]
) -> None:
    """`origin` names the model, the grade of its fit, and whether the data are simulated."""
    main = main_trials(trials).merge(trialwise, "left", KEYS, validate="1:1")
    main["goal_change_stage1"] = goal_change(main)
    for (subject, session), rows in main.groupby(["subject", "session"]):
        func = folder / f"sub-{subject}" / "func"
        func.mkdir(parents=True, exist_ok=True)
        file = func / f"sub-{subject}_task-{TASK}_run-{session}_events.tsv"
        session_events(rows).to_csv(file, sep="\t", index=False, float_format="%.8g")
    write_json(_sidecar(origin), folder / f"task-{TASK}_events.json")
    description = {
        "Name": f"Model-based regressors of the {TASK} task",
        "BIDSVersion": "1.9.0",
        "DatasetType": "derivative",
        "GeneratedBy": [{"Name": "twostep", "Description": origin["Model"]}],
    }
    write_json(description, folder / "dataset_description.json")
