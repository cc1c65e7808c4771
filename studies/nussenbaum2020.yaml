# Does model-based control grow with age? 151 people aged 8 to 25, tested online.
#     ./run --configfile studies/nussenbaum2020.yaml

study: nussenbaum2020
models: [M3, M5]

datasets:
  online:
    format: table
    citation: Nussenbaum et al. (2020). Collabra 6:17213.
    download:
      folder: nussenbaum2020
      url: https://raw.githubusercontent.com/hartleylabnyu/online_two_step_replication/f0a561ef15b7b55e1956669cc507a03226e1d269/analysis_code_and_data/data/online/
      files:
        online_data_for_matlab.txt: d9a7f2a55fc4089478688c3995bcfeb5481b206a390dfd137f372aa5118df276
        mbmf_ages.csv: db13c42dc7b7603075f6aad004ca8e39e9c5fc65a9f8df061ef7339c6951ee11
      remote: {online_data_for_matlab.txt: online_mat_files/online_data_for_matlab.txt}
    path: online_data_for_matlab.txt
    columns:
      subject: subject_id
      trial: trial
      choice1: choice_1
      state: state
      choice2: choice_2
      reward: reward
      rt1: rt_1
      rt2: rt_2
    codes: {state: [2, 3]}
    missed: [0] # in a choice or the state; the reward of such a trial looks like a loss
    rt_unit: ms
    transition_probability: 0.7
    reward_range: [0, 1]
    covariates: {path: mbmf_ages.csv, subject: subject_id, columns: [age]}
