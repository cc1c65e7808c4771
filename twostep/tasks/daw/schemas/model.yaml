description: The parts of a model of the two-step task. docs/models.md explains them.
type: object
additionalProperties: false
properties:
  learner: {enum: [q, kalman], default: q}
  forgetting: {type: boolean, default: true}
  perseveration: {enum: [stickiness, trace, none], default: stickiness}
  bonuses:
    type: array
    uniqueItems: true
    items: {enum: [sigma, bandit, trial, last_state]}
    default: []
  eligibility: {enum: [alpha_2, lambda, alpha_1_lambda]}
  weights: {enum: [separate, mixture, hbayesdm], default: separate}
  valence: {type: boolean, default: false}
  lapse: {type: boolean, default: false}
  key_stickiness: {type: boolean, default: false}
  side_bias: {type: boolean, default: false}
  start_value: {type: number, minimum: -10, maximum: 10, default: 0.5}
