description: The keys that the two-step task adds to a study file, other than those of reading.
properties:
  analyses:
    properties:
      reliability: {type: boolean, default: false}
      better_regressions: {type: boolean, default: false}
  lags: {type: integer, minimum: 1, maximum: 10, default: 5}
  datasets:
    additionalProperties:
      properties:
        paper_role: {enum: [data1, data2, full_sample]}
        kalman:
          anyOf:
            - enum: [paper, binary]
            - type: object
              additionalProperties: false
              properties:
                observation_sd: {type: number, exclusiveMinimum: 0}
                starting_sd: {type: number, minimum: 0}
                diffusion_sd: {type: number, minimum: 0}
                decay: {type: number, minimum: 0, maximum: 1}
                centre: {type: number, minimum: 0, maximum: 1}
