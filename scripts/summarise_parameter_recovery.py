"""Say which parameters were recovered."""

import pandas as pd
from snakemake.iocontainers import Snakemake

from job import logged
from twostep.analysis.recovery_summary import summarise_parameters
from twostep.analysis.verdicts import verdict
from twostep.files import read_json, read_table, write_json, write_table
from twostep.fitting.grades import FAILED, worst_grade

snakemake: Snakemake


def main(snakemake: Snakemake) -> None:
    pairs = pd.concat(map(read_table, snakemake.input.runs), ignore_index=True)
    source = read_json(snakemake.input.diagnostics)
    table, findings = summarise_parameters(pairs)
    refits = worst_grade(pairs["grade"])
    grades = {source["model"]: source["grade"], "a simulated data set": refits}
    said = verdict(findings, source["simulated"], grades)
    write_table(pairs, snakemake.output.pairs)
    grade = worst_grade(grades.values())
    if grade == FAILED:
        table["verdict"] = "none, because a fit failed"
    write_table(table.assign(grade=grade, simulated=True), snakemake.output.table)
    write_json({"model": source["model"], "verdict": said}, snakemake.output.verdict)


with logged(snakemake):
    main(snakemake)
