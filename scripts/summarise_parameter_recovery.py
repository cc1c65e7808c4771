"""Say which parameters were recovered."""

import pandas as pd

from job import inputs, outputs, params
from twostep.analysis.focal import focal_index
from twostep.analysis.recovery_summary import summarise_parameters
from twostep.analysis.verdicts import verdict
from twostep.files import read_json, read_table, write_json, write_table
from twostep.fitting.grades import FAILED, worst_grade

pairs = pd.concat(map(read_table, inputs.runs), ignore_index=True)
source = read_json(inputs.diagnostics[focal_index(params.models, inputs.comparisons)])
table, findings = summarise_parameters(pairs)
refits = worst_grade(pairs["grade"])
grades = {source["model"]: source["grade"], "a simulated data set": refits}
said = verdict(findings, source["simulated"], grades)
write_table(pairs, outputs.pairs)
grade = worst_grade(grades.values())
if grade == FAILED:
    table["verdict"] = "none, because a fit failed"
write_table(table.assign(grade=grade, simulated=True), outputs.table)
write_json({"model": source["model"], "verdict": said}, outputs.verdict)
