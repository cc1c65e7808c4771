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
  weights: {enum: [separate, mixture], default: separate}
  fixed:
    type: object
    additionalProperties: {type: number}
    default: {}
  citation: {type: string, default: ""}
