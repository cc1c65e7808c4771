"""The focal model's model-based weight by condition, and switching against it."""

from snakemake.iocontainers import Snakemake

from job import logged
from twostep.files import read_json, read_table, write_table
from twostep.tasks.arbitration import weight
from twostep.tasks.arbitration.anova import anovas

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    files = snakemake.input
    weighted = weight.weighted_trials(read_table(files.trials), read_table(files.trialwise[0]))
    conditions = weight.weight_by_condition(weighted)
    switching = weight.switching_by_weight(weighted)
    tables = {
        "conditions": conditions,
        "anova": anovas(conditions, ["weight_mb"]),
        "switching": switching,
        "switching_anova": anovas(switching, weight.SWITCHING, weight.SWITCHING_FACTORS),
    }
    fit, simulated = read_json(files.diagnostics[0]), read_json(files.dataset)["simulated"]
    for name, table in tables.items():
        labelled = table.assign(model=fit["model"], grade=fit["grade"], simulated=simulated)
        write_table(labelled, snakemake.output[name])


with logged(snakemake):
    main(snakemake)
