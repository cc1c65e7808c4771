description: An entry under `datasets` for the two-step task. docs/data.md explains every key.
type: object
additionalProperties: false
$defs:
  text: {type: string, minLength: 1}
  value: {type: [string, number, boolean, "null"]}
  values:
    description: a value or a list of values
    anyOf:
      - $ref: "#/$defs/value"
      - {type: array, items: {$ref: "#/$defs/value"}}
  list: {type: array, items: {$ref: "#/$defs/value"}}
  by_column: {type: object, additionalProperties: {$ref: "#/$defs/list"}}
  pair: {type: array, minItems: 2, maxItems: 2, items: {$ref: "#/$defs/values"}}
  condition:
    type: object
    minProperties: 1
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/values"}
  # YAML would turn 007 into 7, 010 into 8 and `no` into false.
  name:
    description: it in quotes
    anyOf: [{type: string, minLength: 1}]
  names: {type: array, uniqueItems: true, items: {$ref: "#/$defs/name"}}
  range: {type: array, minItems: 2, maxItems: 2, items: {type: number}}
  share: {type: number, minimum: 0, maximum: 1}
  decimal: {enum: [".", ","]}
  relative_path:
    type: string
    pattern: "^[^./~][^/]*(/[^./][^/]*)*$"
    description: a path inside the data folder
properties:
  format: {enum: [table, hbayesdm, gillan2016, simulated]}
  path: {$ref: "#/$defs/text"}
  download:
    type: object
    additionalProperties: false
    required: [folder, url]
    description: "`folder`, `url`, and either `files` or `members`"
    oneOf: [{required: [files]}, {required: [members]}]
    properties:
      folder: {$ref: "#/$defs/relative_path"}
      url: {type: string, pattern: "^https?://", description: an http or https address}
      files:
        type: object
        minProperties: 1
        propertyNames: {$ref: "#/$defs/relative_path"}
        additionalProperties:
          type: string
          pattern: "^[0-9a-fA-F]{64}$"
          description: the file's SHA-256
      remote:
        type: object
        additionalProperties: {$ref: "#/$defs/relative_path"}
      members:
        type: object
        minProperties: 1
        propertyNames: {$ref: "#/$defs/relative_path"}
        additionalProperties: {type: integer, minimum: 1}
  citation: {type: string}
  simulated: {type: boolean}

  file_name: {$ref: "#/$defs/text"}
  sheet: {$ref: "#/$defs/name"}
  encoding: {$ref: "#/$defs/text"}
  decimal: {$ref: "#/$defs/decimal"}
  columns:
    type: object
    additionalProperties: false
    properties:
      subject: {$ref: "#/$defs/name"}
      session: {$ref: "#/$defs/name"}
      trial: {$ref: "#/$defs/name"}
      choice1: {$ref: "#/$defs/name"}
      state: {$ref: "#/$defs/name"}
      common: {$ref: "#/$defs/name"}
      choice2: {$ref: "#/$defs/name"}
      reward: {$ref: "#/$defs/name"}
      rt1: {$ref: "#/$defs/name"}
      rt2: {$ref: "#/$defs/name"}
      left: {$ref: "#/$defs/name"}
      key1: {$ref: "#/$defs/name"}
      schedule1: {$ref: "#/$defs/name"}
      schedule2: {$ref: "#/$defs/name"}
      schedule3: {$ref: "#/$defs/name"}
      schedule4: {$ref: "#/$defs/name"}
  codes:
    type: object
    additionalProperties: false
    properties:
      choice1: {$ref: "#/$defs/pair"}
      state: {$ref: "#/$defs/pair"}
      common: {$ref: "#/$defs/pair"}
      reward: {$ref: "#/$defs/pair"}
      choice2:
        description: two codes, or four with those of state 1 first
        anyOf:
          - $ref: "#/$defs/pair"
          - {type: array, minItems: 4, maxItems: 4, items: {$ref: "#/$defs/values"}}
  choices_are_options: {type: boolean}
  missed: {$ref: "#/$defs/values"}
  missed_when: {$ref: "#/$defs/condition"}
  gaps_are_missed: {type: boolean}
  keep_rows: {$ref: "#/$defs/condition"}
  drop_rows: {$ref: "#/$defs/condition"}
  swapped_when: {$ref: "#/$defs/condition"}
  swapped_subjects: {$ref: "#/$defs/names"}
  rt_unit: {enum: [ms, s]}
  reward_range: {$ref: "#/$defs/range"}
  confirmed_rewards: {type: array, items: {type: number}}
  schedule_range: {$ref: "#/$defs/range"}
  transition_probability:
    description: the probability of a common transition, above 0.5 and below 1
    anyOf: [{type: number, exclusiveMinimum: 0.5, exclusiveMaximum: 1}]
  sessions: {enum: [pooled, separate]}
  session_labels: {type: array, uniqueItems: true, items: {type: [string, integer]}}

  experiment: {enum: [1, 2]}
  twin: {enum: [data1, data2]}
  n_subjects: {type: integer, minimum: 1}
  n_trials: {type: integer, minimum: 2}

  subjects:
    description: a file with one id on each line, or a list of ids in quotes
    anyOf: [{$ref: "#/$defs/text"}, {$ref: "#/$defs/names"}]
  exclude:
    type: object
    additionalProperties: false
    properties:
      subjects: {$ref: "#/$defs/names"}
      fast_ms: {type: number, minimum: 10}
      fast_trials: {type: boolean}
      max_share_missed: {$ref: "#/$defs/share"}
      max_share_fast: {$ref: "#/$defs/share"}
      max_share_same_key: {type: number, minimum: 0.5, maximum: 1}
      min_trials: {type: integer, minimum: 1}
    dependentSchemas:
      fast_ms:
        description: "`fast_ms` with `fast_trials` or `max_share_fast`, which say what to exclude"
        anyOf: [{required: [fast_trials]}, {required: [max_share_fast]}]
  subsample:
    type: object
    additionalProperties: false
    required: [n]
    properties:
      n: {type: integer, minimum: 2}
      match_on:
        description: a column of the covariate table, or a list of them
        anyOf: [{$ref: "#/$defs/text"}, {$ref: "#/$defs/names"}]
  covariates:
    type: object
    additionalProperties: false
    properties:
      path: {$ref: "#/$defs/text"}
      subject: {$ref: "#/$defs/name"}
      columns: {$ref: "#/$defs/names"}
      levels:
        type: object
        additionalProperties:
          {type: array, minItems: 2, uniqueItems: true, items: {$ref: "#/$defs/value"}}
      missing:
        description: "a list of marks, or a list for each column, as in `{age: [999]}`"
        anyOf: [{$ref: "#/$defs/list"}, {$ref: "#/$defs/by_column"}]
      if_missing: {enum: [refuse, exclude]}
      confirmed: {$ref: "#/$defs/by_column"}
      sheet: {$ref: "#/$defs/name"}
      encoding: {$ref: "#/$defs/text"}
      decimal: {$ref: "#/$defs/decimal"}
