"""The behavioural measures and their tests."""

from job import inputs, outputs
from twostep.files import read_json, read_table, write_table
from twostep.tasks.arbitration import measures
from twostep.tasks.arbitration.anova import anovas

by_trial = measures.trial_measures(read_table(inputs.trials))
conditions, scores = measures.condition_means(by_trial), measures.subject_scores(by_trial)
tables = {
    "conditions": conditions,
    "anova": anovas(conditions, measures.both_ways(*measures.TESTED)),
    "scores": scores,
    "t_tests": measures.t_tests(scores),
}
simulated = read_json(inputs.dataset)["simulated"]
for name, table in tables.items():
    write_table(table.assign(simulated=simulated), outputs[name])
