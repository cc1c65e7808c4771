"""Fetch a public data set, unless it is there."""

from job import params
from twostep.data.download import ensure
from twostep.data.locate import data_folder

ensure(params.download, data_folder())
