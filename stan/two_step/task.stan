// The two-step task, as the fitters see it. docs/models.md has the equations.
//
//   p          the parameters; SLOTS in twostep/tasks/daw/models/catalogue.py gives their order
//   codes      rows: choice 1 (1-2), option (1-4), 1 on a session's first trial; a column a trial
//   values     a row a trial: reward, then the four options' reward schedule
//   options    Kalman learner?, choice trace?, eligibility rule, mixture weight?, the bonuses' kinds
//   constants  transition probability, binary rewards?, then the Kalman learner's observation SD,
//              starting SD, diffusion SD, decay and centre
#include history.stan
#include play.stan

/**
 * What no parameter changes, a row a trial: the reward less 0.5, the history's terms in favour of
 * the first choice that was made, and for a Kalman learner its four values less 0.5.
 */
matrix prepare(array[,] int codes, matrix values, array[] int options, vector constants) {
  int last_term = 2 + bonus_count(options);
  matrix[rows(values), last_term + 4 * options[1]] known;
  vector[14] history;
  for (t in 1 : rows(values)) {
    if (codes[3, t]) {
      history = fresh_history(constants);
    }
    known[t, 1] = values[t, 1] - 0.5;
    known[t, 2 : last_term] = history_lead(history, codes[1, t], options, constants);
    if (options[1]) {
      known[t, last_term + 1 : ] = history[1 : 4]' - 0.5;
    }
    history = next_history(history, codes[1, t], codes[2, t], values[t, 1], constants);
  }
  return known;
}

/** The log-likelihood of the trials after the first `skip`, in the form whose gradient is cheapest. */
real log_lik(vector p, array[,] int codes, matrix known, array[] int options, vector constants,
             int skip) {
  int n = rows(known) - skip;
  matrix[rows(known), 6 + options[2]] x = play(p, codes, known, options, constants,
                                               rep_matrix(0, 0, 0), 0);
  vector[n] from_history = block(known, skip + 1, 2, n, 1 + bonus_count(options))
                           * history_weights(p, options);
  return bernoulli_logit_glm_lpmf(1 | block(x, skip + 1, 3, n, cols(x) - 2), from_history,
                                  value_weights(p, options, constants))
         + bernoulli_logit_glm_lpmf(1 | block(x, skip + 1, 1, n, 2), 0, second_stage_weights(p));
}

/** The log-likelihood of each trial's two choices, in the form whose value is cheapest. */
vector trial_log_lik(vector p, array[,] int codes, matrix known, array[] int options,
                     vector constants) {
  int n = rows(known);
  matrix[n, 6 + options[2]] x = play(p, codes, known, options, constants, rep_matrix(0, 0, 0), 0);
  vector[n] first = block(x, 1, 3, n, cols(x) - 2) * value_weights(p, options, constants)
                    + block(known, 1, 2, n, 1 + bonus_count(options)) * history_weights(p, options);
  vector[n] second = block(x, 1, 1, n, 2) * second_stage_weights(p);
  vector[n] inverse = (1 + exp(-first)) .* (1 + exp(-second));
  if (sum(inverse) > 1e300) {
    return log_inv_logit(first) + log_inv_logit(second);
  }
  return -log(inverse);
}

/**
 * A row of values a trial; COLUMNS in twostep/tasks/daw/models/encoding.py names them. Without uniforms the
 * subject's trials are replayed. With four a trial, an agent plays the subject's schedule.
 */
matrix record(vector p, array[,] int codes, matrix values, matrix known, array[] int options,
              vector constants, matrix uniforms) {
  if (rows(uniforms) > 0) {
    return play(p, codes, values, options, constants, uniforms, 1);
  }
  return play(p, codes, known, options, constants, uniforms, 1);
}
