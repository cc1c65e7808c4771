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
