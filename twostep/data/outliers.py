"""Values of a covariate that would decide its effect on their own."""

import json

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtrit

from twostep.data.cells import code
from twostep.data.locate import Entry
from twostep.data.problems import Problems

MISSING_CODES = (-9999, -999, -99, -9, 99, 999, 9999)
SCALE = 8  # distinct values; a column with no more may hold doses or answers to one item
FAR = 5  # standard deviations of the other values
ABSURD = 10  # the same, for a value that is refused in a sample of any size
DOMINANT_SHARE = 0.1  # of the sum of squares
APART = 1.3  # times as far out as the next value; a skewed score tails off more smoothly
MILD_SKEW, PER_SKEW = 0.3, 6  # FAR grows by this much for each unit of skewness that is not mild
FAR_IF_SKEWED = 9  # it grows no further than this, unless the sample is large
FALSE_ALARM = 1e-3  # for a normally distributed covariate


def marks_of_missing(settings: Entry, name: str) -> list[object]:
    marks = settings.get("missing", [])
    return list(marks.get(name, []) if isinstance(marks, dict) else marks)


def _far_out(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Several wild values hide one another, so each is compared with the less extreme ones only."""
    ranked = values[np.argsort(-np.abs(values - np.median(values)), kind="stable")]
    for count in range(min(max(2, len(values) // 10), 10, len(values) // 4), 0, -1):
        rest = ranked[count:]
        distance, next_one = np.abs(ranked[count - 1 : count + 1] - rest.mean())
        dominant = np.sqrt(len(rest) * DOMINANT_SHARE / (1 - DOMINANT_SHARE))
        limit = np.clip(dominant, FAR, ABSURD)
        if len(rest) < 20:  # the standard deviation is itself uncertain
            limit = max(limit, -stdtrit(len(rest) - 1, FALSE_ALARM / 2 / len(values) ** count))
        spread = rest.std(ddof=1)
        if spread:  # a skewed score is expected to reach further, on the side of its tail
            side = np.sign(ranked[count - 1] - rest.mean())
            skew = side * np.mean((rest - rest.mean()) ** 3) / spread**3
            a_third = max(FAR_IF_SKEWED, np.sqrt(len(rest) / 2))  # of the sum of squares
            limit = max(limit, min(FAR + PER_SKEW * (skew - MILD_SKEW), a_third))
        if distance > max(limit * spread, APART * next_one):
            return ranked[:count]
    return ranked[:0]


def wild_values(values: NDArray[np.float64]) -> set[float]:
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 3:
        return set()  # a pair of groups
    wild = set(_far_out(values))
    # A code for "missing" may be shared by any number of people.
    ends = np.isin(distinct, distinct[[0, -1]]) & (counts > 1)
    codes = np.isin(distinct, MISSING_CODES)
    for suspect in (codes, *(codes | (distinct == end) for end in distinct[ends])):
        if len(rest := distinct[~suspect]) > 1:
            beyond = np.maximum(rest[0] - distinct, distinct - rest[-1])
            ranges = np.where(codes | (len(distinct) > SCALE), 1, FAR)
            wild |= set(distinct[beyond > ranges * np.ptp(rest)])
    if (
        distinct[0] in (-1, *MISSING_CODES)
        and distinct[0] < 0 <= distinct[1]
        and len(distinct) > SCALE
    ):
        wild.add(distinct[0])  # the only negative value
    if len(distinct) == 3 and len(values) >= 10:  # a slip would turn two groups into a quantity
        wild |= set(distinct[counts == 1])
    return wild


def check_outliers(people: pd.DataFrame, settings: Entry, problems: Problems) -> list[str]:
    """Refuse the wild values that the study has not confirmed, and give a note on the others."""
    notes, places, refused = [], [], dict[str, list[float]]()
    confirmed = settings.get("confirmed", {})
    for name in people.select_dtypes("number"):
        values = people[name].dropna()
        wild = values.isin(wild_values(values.to_numpy()))
        others = f"the others run from {values[~wild].min():g} to {values[~wild].max():g}"
        for subject, value in values[wild].items():
            place = f"subject '{subject}' has {name} {code(value)}, while {others}"
            if code(value) in map(code, confirmed.get(name, [])):
                notes.append(f"It was confirmed that {place}.")
            else:
                places.append(place)
                refused.setdefault(str(name), []).append(json.loads(code(value)))
    if not refused:
        return notes

    def line(key: str, known: Entry) -> str:
        lists = {n: [*known.get(n, []), *sorted(set(refused.get(n, [])))] for n in known | refused}
        return f"`{key}: {json.dumps({n: v for n, v in lists.items() if v}, ensure_ascii=False)}`"

    used = [*settings.get("columns", []), *map(str, people)]
    missing = line("missing", {name: marks_of_missing(settings, name) for name in used})
    problems.add(
        "Some covariate values lie so far out that they could make or erase an effect.",
        f"Correct any slip in the table. If they stand for 'missing', set {missing} and "
        "`if_missing: exclude` under `covariates`, which leaves these people out. If they are "
        f"real, set {line('confirmed', confirmed)} there.",
        places,
    )
    return notes
