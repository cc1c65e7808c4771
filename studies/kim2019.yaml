# Kim, Park, O'Doherty & Lee (2019): arbitration under uncertainty and complexity. 24 people.
#     ./run --configfile studies/kim2019.yaml
# docs/arbitration.md explains every setting, and what replicates.

study: kim2019

# To test the direction of the temperature effect, add arbitration_constant and
# arbitration_exploitative, and read the docs on how the answer depends on the bounds of tau.
# goal_mf, the arbitration model's own model-free learner, is a far stronger rival than pure_mf.
# `define_models` crosses the other factors.
models: [arbitration, lee2014, pure_mb, pure_mf]

analyses:
  random_effects: true
  parameter_recovery: false # true adds a fit for each of `recovery.parameter_datasets`

datasets:
  kim2019:
    format: kim2019 # downloaded, or found in $TWOSTEP_DATA/kim2019
    timeouts: choices # as published; `random` takes the computer's choices for what they were
