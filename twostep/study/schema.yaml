description: The keys of any study file, to which each task adds. See docs/configuration.md.
type: object
additionalProperties: false
required: [study, datasets]
$defs:
  name:
    type: string
    pattern: "^[A-Za-z0-9][A-Za-z0-9_-]*$"
    description: a name made of letters, digits, _ and -
  models:
    type: array
    uniqueItems: true
    items: {$ref: "#/$defs/name"}
properties:
  study: {$ref: "#/$defs/name"}
  seed: {type: integer, minimum: 0, default: 1}
  models: {$ref: "#/$defs/models"}
  define_models:
    type: object
    default: {}
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {type: object}
  focal_model: {$ref: "#/$defs/name"}
  method: {enum: [mcmc, nuts], default: mcmc}
  correlated: {type: boolean}
  priors: {enum: [weak, paper], default: weak}
  nuts:
    type: object
    default: {}
    additionalProperties: false
    properties:
      chains: {type: integer, minimum: 2, default: 4}
      warmup: {type: integer, minimum: 20, default: 1000}
      draws: {type: integer, minimum: 20, default: 1000}
      adapt_delta: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1, default: 0.8}
      max_treedepth: {type: integer, minimum: 3, default: 10}
  mcmc:
    type: object
    default: {}
    additionalProperties: false
    properties:
      ess: {type: integer, minimum: 20, maximum: 20000, default: 500}
  checks:
    type: object
    default: {}
    additionalProperties: false
    properties:
      simulations: {type: integer, minimum: 20, default: 200}
      regressions: {type: integer, minimum: 0, maximum: 20, default: 3}
      loo_draws: {type: integer, minimum: 100, default: 2000}
  analyses:
    type: object
    default: {}
    additionalProperties: false
    properties:
      parameter_recovery: {type: boolean, default: false}
      model_recovery: {type: boolean, default: false}
      random_effects: {type: boolean, default: false}
  recovery:
    type: object
    default: {}
    additionalProperties: false
    properties:
      parameter_datasets: {type: integer, minimum: 1, default: 3}
      model_datasets: {type: integer, minimum: 1, default: 20}
      models: {$ref: "#/$defs/models", minItems: 2}
      ess: {type: integer, minimum: 20}
  datasets:
    type: object
    minProperties: 1
    propertyNames:
      $ref: "#/$defs/name"
      not: {enum: [tables, figures, captions, logs, stan]}
    additionalProperties:
      type: object
      required: [format]
      properties:
        format: {type: string}
        models: {$ref: "#/$defs/models"}
