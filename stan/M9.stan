// M9: Q-learner, bandit bonus, trial bonus. twostep wrote this program from the model's equations.
// docs/models.md says how to get its data and run it.
functions {
  // One subject's log-likelihood. theta holds their parameters, on the scales on which those are
  // Normal. Choices and states count from 1. A trial that is not scored is still learnt from.
  // fma(x, y, z) is x * y + z.
  real subject_log_lik_of_trials(vector theta, data real p_common, data array[] int restart,
      data array[] int scored, data array[] int choice1, data array[] int state,
      data array[] int choice2, data array[] real reward) {
    real alpha_1 = Phi(theta[1]); // first-stage learning rate
    real alpha_2 = Phi(theta[2]); // second-stage learning rate
    real alpha_3 = Phi(theta[3]); // retention of unchosen values
    real beta_mb = theta[4]; // model-based weight
    real beta_mf = theta[5]; // model-free weight
    real beta_c = theta[6]; // perseveration
    real beta_2 = theta[7]; // second-stage inverse temperature
    real phi = theta[8]; // weight of the bandit bonus
    real rho = theta[9]; // weight of the trial bonus
    real e = alpha_2;

    // terms that are the same on every trial
    real steady_1 = beta_mb * (p_common - (1 - p_common));
    real steady_2 = phi * (p_common - (1 - p_common));
    real steady_3 = rho * (p_common - (1 - p_common));
    real steady_4 = (1 - alpha_3) * 0.5;

    // what is carried from trial to trial
    array[2] real MF;
    array[2, 2] real Q;
    array[2] int rep;
    array[2, 2] int b;
    array[2, 2] int waited;
    real log_lik = 0;

    for (t in 1 : size(restart)) {
      if (restart[t]) { // a session begins
        MF = rep_array(0.5, 2);
        Q = rep_array(0.5, 2, 2);
        rep = rep_array(0, 2);
        b = rep_array(0, 2, 2);
        waited = rep_array(0, 2, 2);
      }

      // U1(2) - U1(1), which decides the choice
      real U1_lead = steady_1 * (fmax(Q[2, 1], Q[2, 2]) - fmax(Q[1, 1], Q[1, 2]))
          + beta_mf * (MF[2] - MF[1])
          + beta_c * (rep[2] - rep[1])
          + steady_2 * (b[2, 1] - b[1, 1] + (b[2, 2] - b[1, 2]))
          + steady_3 * (waited[2, 1] - waited[1, 1] + (waited[2, 2] - waited[1, 2]));
      if (scored[t]) log_lik += log_inv_logit(choice1[t] == 2 ? U1_lead : -U1_lead);

      // U2(2) - U2(1), which decides the choice
      real U2_lead = beta_2 * (Q[state[t], 2] - Q[state[t], 1]);
      if (scored[t]) log_lik += log_inv_logit(choice2[t] == 2 ? U2_lead : -U2_lead);

      int b_chosen = b[state[t], choice2[t]];
      real d2 = reward[t] - Q[state[t], choice2[t]];
      real d1 = Q[state[t], choice2[t]] - MF[choice1[t]];

      // learn first stage
      MF[choice1[t]] += alpha_1 * d1 + e * d2;
      MF[3 - choice1[t]] = fma(alpha_3, MF[3 - choice1[t]], steady_4);

      // learn second stage
      Q[state[t], choice2[t]] += alpha_2 * d2;
      Q[state[t], 3 - choice2[t]] = fma(alpha_3, Q[state[t], 3 - choice2[t]], steady_4);
      for (c in 1 : 2) {
        Q[3 - state[t], c] = fma(alpha_3, Q[3 - state[t], c], steady_4);
      }

      // learn repetition
      rep[choice1[t]] = 1;
      rep[3 - choice1[t]] = 0;

      // remember
      for (s in 1 : 2) {
        for (c_2 in 1 : 2) {
          if (b[s, c_2] <= b_chosen) {
            b[s, c_2] += 1;
          }
        }
      }
      b[state[t], choice2[t]] = 0;
      for (s_2 in 1 : 2) {
        for (c_3 in 1 : 2) {
          waited[s_2, c_3] += 1;
        }
      }
      waited[state[t], choice2[t]] = 0;
    }
    return log_lik;
  }

  // The same in the form that map_rect takes. codes holds the count of trials and then the columns
  // of whole numbers, end to end. numbers holds the constants and then the other columns.
  vector subject_log_lik(vector unused, vector theta, data array[] real numbers,
      data array[] int codes) {
    int T = codes[1];
    return [subject_log_lik_of_trials(theta,
      numbers[1],
      segment(codes, 2 + 0 * T, T),
      segment(codes, 2 + 1 * T, T),
      segment(codes, 2 + 2 * T, T),
      segment(codes, 2 + 3 * T, T),
      segment(codes, 2 + 4 * T, T),
      segment(numbers, 2 + 0 * T, T)
    )]';
  }
}
// The hierarchy, which is the same for all models. A subject's parameters are Normal around the
// group mean plus the covariates' effects. They are in the order of theta in subject_log_lik().
data {
  int<lower=1> N; // subjects
  int<lower=1> P; // parameters
  int<lower=0> C; // covariates
  matrix[N, C] covariates; // centred
  int<lower=1> code_count;
  int<lower=0> number_count;
  array[N, code_count] int codes; // a row for each subject, padded at its end
  array[N, number_count] real numbers;

  vector[P] prior_mean;
  vector<lower=0>[P] mean_scale;
  vector<lower=0>[P] effect_scale;
  vector<lower=0>[P] sd_precision; // of a half-Normal; 0 for a flat prior
  vector<lower=0>[P] sd_limit; // may be infinite
  int<lower=0, upper=1> correlated;
}
parameters {
  vector[P] group_mean;
  vector<lower=0, upper=sd_limit>[P] group_sd;
  cholesky_factor_corr[correlated ? P : 1] correlation_root;
  matrix[P, C] effect;
  matrix[P, N] z; // each subject's standardised deviation from the group
}
model {
  matrix[P, N] deviation = diag_pre_multiply(group_sd, correlated ? correlation_root * z : z);
  array[N] vector[P] theta;
  if (C > 0) {
    deviation += effect * covariates';
  }
  for (i in 1 : N) {
    theta[i] = group_mean + col(deviation, i);
  }
  // map_rect takes one subject's gradient at a time, which keeps the work in the processor's cache.
  target += sum(map_rect(subject_log_lik, rep_vector(0, 0), theta, numbers, codes));

  group_mean ~ normal(prior_mean, mean_scale);
  target += -0.5 * dot_product(sd_precision, square(group_sd));
  correlation_root ~ lkj_corr_cholesky(2);
  for (c in 1 : C) {
    col(effect, c) ~ normal(0, effect_scale);
  }
  to_vector(z) ~ std_normal();
}
