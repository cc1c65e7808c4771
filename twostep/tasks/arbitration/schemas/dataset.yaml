description: An entry under `datasets` for the arbitration task. docs/arbitration.md explains it.
type: object
additionalProperties: false
$defs:
  text: {type: string, minLength: 1}
  names: {type: array, uniqueItems: true, items: {$ref: "#/$defs/text"}}
  values: {type: array, items: {type: [string, number, boolean, "null"]}}
  by_column: {type: object, additionalProperties: {$ref: "#/$defs/values"}}
properties:
  format: {enum: [kim2019]}
  path: {$ref: "#/$defs/text"}
  url: {type: string, pattern: "^https?://", description: an http or https address}
  simulate:
    type: object
    additionalProperties: false
    required: [subjects, sessions]
    properties:
      subjects: {type: integer, minimum: 1}
      sessions: {type: integer, minimum: 1}
  simulated: {type: boolean}
  citation: {type: string}
  timeouts: {enum: [choices, random], default: choices}
  subjects:
    description: a file with one id on each line, or a list of ids
    anyOf: [{$ref: "#/$defs/text"}, {$ref: "#/$defs/names"}]
  exclude:
    type: object
    additionalProperties: false
    properties:
      subjects: {$ref: "#/$defs/names"}
      max_share_missed: {type: number, minimum: 0, maximum: 1}
  covariates:
    type: object
    additionalProperties: false
    required: [path, subject, columns]
    properties:
      path: {$ref: "#/$defs/text"}
      subject: {$ref: "#/$defs/text"}
      columns: {$ref: "#/$defs/names"}
      levels: {type: object, additionalProperties: {$ref: "#/$defs/values", minItems: 2}}
      missing:
        description: "a list of marks, or a list for each column, as in `{age: [999]}`"
        anyOf: [{$ref: "#/$defs/values"}, {$ref: "#/$defs/by_column"}]
      if_missing: {enum: [refuse, exclude]}
      confirmed: {$ref: "#/$defs/by_column"}
      sheet: {$ref: "#/$defs/text"}
      encoding: {$ref: "#/$defs/text"}
      decimal: {enum: [".", ","]}
