"""Each subject's data quality, and the trials and subjects that the study's rules leave out."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from twostep.data.cells import Mask
from twostep.data.locate import Entry
from twostep.data.order import run_starts
from twostep.errors import InputError
from twostep.tasks.daw.data.decode import NO_KEY

FAST_MS = 150
RULES = {
    "max_share_missed": ("share_missed", "of trials missed"),
    "max_share_fast": ("share_fast", "of complete trials too fast"),
    "max_share_same_key": ("share_same_key", "of first choices with the same key"),
}


def too_fast(table: pd.DataFrame, rules: Entry) -> Mask:
    times = [role for role in ("rt1", "rt2") if role in table]
    if not times and (rules.get("fast_trials") or "max_share_fast" in rules):
        raise InputError("`exclude` has a rule on fast responses. Add `rt1` or `rt2` to `columns`.")
    fast = np.zeros(len(table), bool)
    for role in times:
        fast |= table[role].to_numpy() < rules.get("fast_ms", FAST_MS)
    return fast


def _flags(quality: pd.DataFrame, like_chance: Mask) -> list[str]:
    raised: dict[str, Any] = {
        "transitions look like chance": like_chance,
        "always the same first choice": quality["share_same_choice"] == 1,
        "nearly always the same key": (quality["share_same_key"] > 0.95)
        & (quality["share_same_choice"] < 1),
        "over 20% missed": quality["share_missed"] > 0.2,
        "over 20% fast": quality["share_fast"] > 0.2,
        "under 50 trials": quality["kept"] < 50,
    }
    rows = np.column_stack(list(raised.values()))
    return ["; ".join(flag for flag, on in zip(raised, row, strict=True) if on) for row in rows]


def assess(table: pd.DataFrame, fast: Mask, usable: Mask, entry: Entry) -> pd.DataFrame:
    """One row per subject. `reason` says why a rule excludes them, and is empty otherwise."""
    subjects, subject = table["subject"].cat.categories, table["subject"].cat.codes.to_numpy()
    starts = np.flatnonzero(np.diff(subject, prepend=-1))
    played = ~table["missed"].to_numpy()

    def total(values: NDArray[Any]) -> NDArray[Any]:
        return np.add.reduceat(values, starts, dtype=np.int32)

    def share(count: NDArray[Any]) -> NDArray[np.float64]:
        return np.asarray(count / np.where(complete > 0, complete, np.nan))

    def commonest(role: str) -> NDArray[np.float64]:
        values = table[role].to_numpy()
        known = played & (values != NO_KEY)
        most = np.max([total(known & (values == v)) for v in pd.unique(values)], axis=0)
        return np.asarray(most / np.where(most > 0, total(known), np.nan))

    complete, trials = total(played), np.diff(starts, append=len(table))
    common = total(played & (table["choice1"] == table["state"]).to_numpy())
    gaps = total(np.where(run_starts(table), 0, np.diff(table["trial"].to_numpy(), prepend=0) - 1))
    if entry.get("gaps_are_missed"):
        trials += gaps
    quality = pd.DataFrame(
        {
            "subject": subjects,
            "trials": trials,
            "kept": total(usable),
            "gaps": gaps,
            "share_missed": (trials - complete) / trials,
            "share_fast": share(total(fast)) if {"rt1", "rt2"} & set(table) else np.nan,
            "share_same_choice": commonest("choice1"),
            "share_same_key": commonest("key1" if "key1" in table else "choice1"),
            "share_common": share(common),
        }
    )
    # The log odds that transitions are 50:50, as they look when choices are screen sides.
    p = entry["transition_probability"]
    odds = common * np.log(0.5 / p) + (complete - common) * np.log(0.5 / (1 - p))
    quality["flags"] = _flags(quality, odds > np.log(1000))
    quality["reason"] = [_reason(row, entry.get("exclude", {})) for row in quality.itertuples()]
    if entry.get("sessions") == "separate":
        # Sessions are compared by their group means, which drop-out alone would move apart.
        session = table["session"].cat
        for code, label in enumerate(session.categories):
            absent = total(usable & (session.codes.to_numpy() == code)) == 0
            if not absent.all():
                reason = f"no usable trial in session '{label}', and sessions are compared in pairs"
                quality.loc[absent & (quality["reason"] == ""), "reason"] = reason
    return quality


def _reason(subject: Any, rules: Entry) -> str:
    reasons = [
        f"{getattr(subject, measure):.1%} {words} ({rule}: {rules[rule]})"
        for rule, (measure, words) in RULES.items()
        if getattr(subject, measure) > rules.get(rule, 1)
    ]
    if not subject.kept:
        reasons.append("no usable trial")
    elif subject.kept < rules.get("min_trials", 1):
        reasons.append(f"{subject.kept} usable trials (min_trials: {rules['min_trials']})")
    return "; ".join(reasons)


def dropped_trials(table: pd.DataFrame, rows: Mask, rules: Entry) -> pd.DataFrame:
    dropped = table.loc[rows, ["subject", "session", "trial", "missed"]]
    fast = f"response under {rules.get('fast_ms', FAST_MS):g} ms"
    return dropped.assign(reason=dropped["missed"].map({True: "missed response", False: fast}))
