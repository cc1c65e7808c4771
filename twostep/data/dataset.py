"""A data set that has been read."""

from dataclasses import dataclass

import pandas as pd

from twostep.data.locate import Entry


@dataclass
class Dataset:
    trials: pd.DataFrame
    exclusions: pd.DataFrame
    quality: pd.DataFrame
    covariates: pd.DataFrame
    balance: pd.DataFrame
    record: Entry
