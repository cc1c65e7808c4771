description: The keys of a model's definition, to which each task adds. See docs/models.md.
type: object
additionalProperties: false
properties:
  from: {type: string}
  equations: {type: array, items: {type: string, minLength: 1}}
  fixed: {type: object, additionalProperties: {type: number}}
  tied: {type: object, additionalProperties: {type: string}}
  priors:
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        mean: {type: number}
        scale: {type: number, exclusiveMinimum: 0}
        sd_scale: {type: number, exclusiveMinimum: 0}
  citation: {type: string}
