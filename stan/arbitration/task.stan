// The task of Kim et al. (2019), as the fitters see it. docs/arbitration.md has the equations.
//
//   p          the parameters, in the order of PARAMETERS in twostep/tasks/arbitration/catalogue.py,
//              then the starting model-based weight
//   codes      a column a trial; rows: choices 1 and 2, the states that they led to, whether each
//              timed out, complexity (1-2), goal (1-3), whether the tokens' values changed, and
//              phase (0 main, 1 training, 2 the last training trial)
//   values     a row a trial: reward, the three tokens' values, transition probability
//   options    arbitrated?, model-free structure (1-3), form of modulation (0-3), of alpha?,
//              of beta?, complexity swapped?, temperature factor (1-3), replication mode?,
//              does the model-free learner keep all of its training?
//   constants  the two learners' training rates, payout probability, timeouts are random draws?
#include rates.stan
#include play.stan

matrix prepare(array[,] int codes, matrix values, array[] int options, vector constants) {
  return values;
}

/** The log-likelihood of each trial's two choices; 0 in training. */
vector trial_log_lik(vector p, array[,] int codes, matrix known, array[] int options,
                     vector constants) {
  return log(col(play(p, codes, known, options, constants, rep_matrix(0, 0, 0), 0), 1));
}

real log_lik(vector p, array[,] int codes, matrix known, array[] int options, vector constants,
             int skip) {
  return sum(tail(trial_log_lik(p, codes, known, options, constants), rows(known) - skip));
}

/**
 * A row of values a trial; twostep/tasks/arbitration/encoding.py names them. Without uniforms the
 * subject's trials are replayed. With five a trial, an agent that has had the subject's training
 * plays the subject's schedule.
 */
matrix record(vector p, array[,] int codes, matrix values, matrix known, array[] int options,
              vector constants, matrix uniforms) {
  return play(p, codes, known, options, constants, uniforms, 1);
}
