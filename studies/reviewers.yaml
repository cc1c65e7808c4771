# What reviewers ask for, on the paper's data2: rival models, recovery and reliability.
# docs/reviewers.md says what it shows. Model recovery takes most of its time.
#     ./run --configfile studies/reviewers.yaml

study: reviewers
seed: 1
models: [M3, M5, M3_trace, M5_trace, M3_state, M5_state, M5_both, pure_mb, pure_mf, daw2011]

define_models:
  M5_both: {perseveration: trace, bonuses: [bandit, last_state]}

analyses:
  parameter_recovery: true
  model_recovery: true
  random_effects: true
  reliability: true
  better_regressions: true

recovery:
  models: [M3, M5, M3_trace, M5_trace]
  model_datasets: 20

datasets:
  data2:
    format: gillan2016
    subsample: {n: 100, match_on: oci_total}
