"""Where the arbitration task's own results lie in a data set's folder, as in twostep.layout."""

from enum import StrEnum

SIMULATED = "raw"
STARTING_LIKELIHOOD = "starting_likelihood.csv"
EVENTS_FOLDER = "events"


class Behaviour(StrEnum):
    anova = "anova.csv"
    conditions = "conditions.csv"
    scores = "scores.csv"
    t_tests = "t_tests.csv"


class Weight(StrEnum):
    conditions = "weight/conditions.csv"
    anova = "weight/anova.csv"
    switching = "weight/switching.csv"
    switching_anova = "weight/switching_anova.csv"


class Effects(StrEnum):
    subjects = "effects/{model}/subjects.csv"
    summary = "effects/{model}/summary.csv"
