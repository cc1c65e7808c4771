study: fehersilva2020
models: [M3, M5]
datasets:
  magic_carpet:
    format: table
    citation: Feher da Silva & Hare (2020), the magic carpet task.
    path: $TWOSTEP_DATA/fehersilva2020
    file_name: "{subject}_game.csv"
    columns:
      trial: trial
      choice1: choice1
      state: final_state
      choice2: choice2
      reward: reward
      left: isymbol_lft
      rt1: rt1
      rt2: rt2
      schedule1: reward.1.1
      schedule2: reward.1.2
      schedule3: reward.2.1
      schedule4: reward.2.2
    missed: [-1]
    rt_unit: s
    transition_probability: 0.7
    reward_range: [0, 1]
