description: The parts of a model of the arbitration task. docs/arbitration.md explains them.
type: object
additionalProperties: false
properties:
  control: {enum: [arbitration, model_based, model_free], default: arbitration}
  model_free: {enum: [single, by_goal, by_goal_reliability], default: by_goal}
  training: {enum: [all, last_trial]}
  modulation: {enum: [none, scale, amplitude, steepness]}
  modulated: {enum: [alpha, beta, both]}
  sign: {enum: [as_defined, swapped]}
  temperature: {enum: [explorative, constant, exploitative], default: explorative}
  mode: {enum: [corrected, replication], default: corrected}
  bounds:
    type: object
    additionalProperties: {type: array, items: {type: number}, minItems: 2, maxItems: 2}
    default: {}
