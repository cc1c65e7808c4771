"""Say which models were told apart."""

import pandas as pd
from snakemake.iocontainers import Snakemake

from job import logged
from twostep.analysis.recovery_summary import confusion, false_effects, model_findings
from twostep.analysis.verdicts import verdict
from twostep.files import read_json, read_table, write_json, write_table
from twostep.fitting.model import Model

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    runs = pd.concat(map(read_table, snakemake.input.runs), ignore_index=True)
    models = {model["name"]: Model.from_dict(model) for model in snakemake.params.models}
    sources = [read_json(path) for path in snakemake.input.diagnostics]
    matrix, effects = confusion(runs, list(models)), false_effects(runs, models)
    grades = {source["model"]: source["grade"] for source in sources}
    said = verdict(model_findings(runs, matrix, effects), sources[0]["simulated"], grades)
    write_table(matrix.assign(simulated=True), snakemake.output.confusion)
    write_table(effects.assign(simulated=True), snakemake.output.effects)
    write_json({"verdict": said}, snakemake.output.verdict)


with logged(snakemake):
    main(snakemake)
