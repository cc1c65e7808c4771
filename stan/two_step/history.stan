// All that follows from the trials alone, whatever the parameters. A history holds
//   1-4 the Kalman means, 5-8 their variances, 9-12 the trials since each option was chosen,
//   13 the previous first choice and 14 the previous state (both 0 on a session's first trial).

int bonus_count(array[] int options) {
  return size(options) - 4;
}

int state_of(int option) {
  return (option + 1) %/% 2;
}

vector fresh_history(vector constants) {
  vector[14] history = rep_vector(0, 14);
  history[1 : 4] = rep_vector(0.5, 4);
  history[5 : 8] = rep_vector(square(constants[4]), 4);
  return history;
}

vector next_history(vector before, int choice, int option, real reward, vector constants) {
  vector[14] history = before;
  real decay = constants[6];
  real gain = history[4 + option] / (history[4 + option] + square(constants[3]));
  history[option] += gain * (reward - history[option]);
  history[4 + option] *= 1 - gain;
  for (k in 1 : 4) {
    history[k] = decay * history[k] + (1 - decay) * constants[7];
    history[4 + k] = square(decay) * history[4 + k] + square(constants[5]);
    history[8 + k] += 1;
  }
  history[8 + option] = 0;
  history[13] = choice;
  history[14] = state_of(option);
  return history;
}

/** What a state is worth to a bonus. BONUSES in twostep/tasks/daw/models/catalogue.py numbers the kinds. */
real state_bonus(vector history, int state, int kind) {
  int second = 2 * state;
  int first = second - 1;
  if (kind == 1) {
    return sqrt(fmax(history[4 + first], history[4 + second]));
  }
  if (kind == 2) {
    // The options chosen since one was last chosen are those that have waited less long.
    int distinct = 0;
    for (other in 9 : 12) {
      distinct += (history[other] < history[8 + first]) + (history[other] < history[8 + second]);
    }
    return distinct;
  }
  if (kind == 3) {
    return history[8 + first] + history[8 + second];
  }
  return history[14] == state;
}

/** A first choice's expected worth, given that of its own state and of the other. */
real plan(real own, real other, vector constants) {
  return constants[1] * own + (1 - constants[1]) * other;
}

/** How far a plan for one choice exceeds that for the other, per unit that their states differ. */
real plan_gain(vector constants) {
  return plan(1, -1, constants);
}

/** By how much a first choice leads the other in repetition, and in each of the model's bonuses. */
row_vector history_lead(vector history, int choice, array[] int options, vector constants) {
  row_vector[1 + bonus_count(options)] lead;
  lead[1] = (history[13] == choice) - (history[13] == 3 - choice);
  for (b in 1 : bonus_count(options)) {
    lead[1 + b] = plan_gain(constants)
                  * (state_bonus(history, choice, options[4 + b])
                     - state_bonus(history, 3 - choice, options[4 + b]));
  }
  return lead;
}
