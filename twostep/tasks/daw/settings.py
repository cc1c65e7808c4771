"""The settings that the two-step task adds to a study. schemas/study.yaml has their defaults."""

from dataclasses import dataclass

from twostep.study.settings import structured
from twostep.study.study import Study


@dataclass(frozen=True)
class Analyses:
    reliability: bool
    better_regressions: bool


@dataclass(frozen=True)
class Settings:
    analyses: Analyses
    lags: int


def settings_of(study: Study) -> Settings:
    return structured(Settings, study.config)


def role(study: Study, dataset: str) -> str | None:
    """The data set's place in the tables and figures of Brands, Mathar & Peters."""
    return study.entry(dataset).get("paper_role")
