"""Where the two-step task's own results lie in a data set's folder, as in twostep.layout."""

from enum import StrEnum

TWIN = "raw.csv"
STAY_SUBJECTS = "stay/subjects.csv"
STAY_REGRESSION = "stay/regression.csv"
STAY_INFLUENCE = "stay/influence.csv"
CORRELATIONS = "correlations.csv"
BONUS_RATIO = "checks/bonus_ratio.csv"


class Better(StrEnum):
    lagged = "stay/lagged.csv"
    corrected = "stay/corrected.csv"
    slowing = "stay/slowing.csv"
    slowing_subjects = "stay/slowing_subjects.csv"
    verdict = "stay/better.json"


class StayCheck(StrEnum):
    stay = "checks/stay.csv"
    accuracy = "checks/accuracy.csv"
    regression = "checks/regression.csv"
    verdict = "checks/checks.json"


class LaggedCheck(StrEnum):
    table = "checks/lagged.csv"
    verdict = "checks/lagged.json"


class HalfReliability(StrEnum):
    table = "reliability.csv"
    verdict = "reliability.json"


class SessionReliability(StrEnum):
    table = "session_reliability.csv"
    verdict = "session_reliability.json"


class SessionContrasts(StrEnum):
    table = "session_contrasts.csv"
    verdict = "session_contrasts.json"
