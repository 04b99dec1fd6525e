/* Solves a TinyProblem, with an independent start in each vector lane. A lane that has converged is
 * unchanged by further sweeps, so the result does not depend on the vector width. */

enum { MOST_TINY_SWEEPS = 20 };

typedef struct LaneStarts {
  Doubles labels[TINY_ROWS];
  Doubles centers[TINY_K][TINY_FEATURES];
  Doubles sizes[TINY_K];
} LaneStarts;

INLINE Doubles square_to_lanes(const double *row, const Doubles *center, size_t features) {
  Doubles square = all_doubles(0);
  for (size_t f = 0; f < features; f++)
    square = add_difference(square, row[f] - center[f], NORM_SQUARED);
  return square;
}

/* k-means++: each seed is the row at which the cumulative cost passes a uniform draw. */
INLINE void seed_lanes(const TinyProblem *problem, const double *draws, LaneStarts *starts) {
  Doubles squares[TINY_ROWS];
  Doubles total = all_doubles(0);
  for (size_t i = 0; i < problem->count; i++) {
    squares[i] = all_doubles(1);
    total += problem->weights[i];
  }
  for (size_t j = 0; j < problem->k; j++) {
    Doubles target = load_doubles(draws + j * PANEL) * total;
    Longs seeds = {0};
    for (size_t i = 0; i < problem->count; i++) {
      seeds = select_longs((Longs)(target >= 0) & (Longs)(squares[i] > 0), (Longs){0} + (int64_t)i,
                           seeds);
      target -= squares[i] * problem->weights[i];
    }
    Doubles *seed = starts->centers[j];
    for (size_t f = 0; f < problem->features; f++) {
      UNROLLED for (size_t lane = 0; lane < DOUBLE_LANES; lane++) seed[f][lane] =
          problem->rows[seeds[lane]][f];
    }
    total = all_doubles(0);
    for (size_t i = 0; i < problem->count; i++) {
      Doubles square = square_to_lanes(problem->rows[i], seed, problem->features);
      starts->labels[i] = j ? select_doubles((Longs)(square < squares[i]), all_doubles((double)j),
                                             starts->labels[i])
                            : all_doubles(0);
      squares[i] = j ? min_doubles(square, squares[i]) : square;
      total += squares[i] * problem->weights[i];
    }
  }
}

INLINE Doubles weight_where(Doubles labels, size_t cluster, double weight) {
  return (Doubles)((Longs)(labels == (double)cluster) & (Longs)all_doubles(weight));
}

/* Computes each mean as an offset from its seed, so that a heavy row far from the origin loses no
 * precision. */
INLINE void center_lanes(const TinyProblem *problem, LaneStarts *starts) {
  for (size_t j = 0; j < problem->k; j++) {
    Doubles size = all_doubles(1e-300);
    for (size_t i = 0; i < problem->count; i++)
      size += weight_where(starts->labels[i], j, problem->weights[i]);
    starts->sizes[j] = size;
    for (size_t f = 0; f < problem->features; f++) {
      Doubles sum = all_doubles(0);
      for (size_t i = 0; i < problem->count; i++)
        sum += weight_where(starts->labels[i], j, problem->weights[i]) *
               (problem->rows[i][f] - starts->centers[j][f]);
      starts->centers[j][f] += sum / size;
    }
  }
}

/* Hartigan's test (Hartigan, 1975) for one row, whose own cost it adds to the inertia. Returns
 * whether the row moved in any lane. */
INLINE bool transfer_in_lanes(const TinyProblem *problem, size_t index, LaneStarts *starts,
                              Doubles *inertia) {
  const double *row = problem->rows[index];
  double weight = problem->weights[index];
  Doubles from = starts->labels[index];
  Doubles to = from;
  Doubles least = all_doubles(INFINITY);
  for (size_t j = 0; j < problem->k; j++) {
    Longs own = (Longs)(from == (double)j);
    Doubles size = starts->sizes[j];
    Doubles square = square_to_lanes(row, starts->centers[j], problem->features);
    Doubles after = size + select_doubles(own, all_doubles(-weight), all_doubles(weight));
    Doubles cost = select_doubles(own & (Longs)(size <= weight * (1 + 1e-9)), all_doubles(-1),
                                  square * (size / after));
    cost = select_doubles(own, cost * (1 - 1e-10), cost);
    *inertia += square * weight_where(from, j, weight);
    to = select_doubles((Longs)(cost < least), all_doubles((double)j), to);
    least = min_doubles(least, cost);
  }
  if (!long_mask_bits((Longs)(to != from))) return false;
  starts->labels[index] = to;
  for (size_t j = 0; j < problem->k; j++) {
    Doubles change = weight_where(to, j, weight) - weight_where(from, j, weight);
    Doubles share = change / (starts->sizes[j] += change);
    for (size_t f = 0; f < problem->features; f++)
      starts->centers[j][f] += share * (row[f] - starts->centers[j][f]);
  }
  return true;
}

INLINE Doubles settle_lanes(const TinyProblem *problem, LaneStarts *starts) {
  Doubles inertia = all_doubles(0);
  bool moved = true;
  for (size_t sweep = 0; sweep < MOST_TINY_SWEEPS && moved; sweep++) {
    inertia = all_doubles(0);
    moved = false;
    for (size_t i = 0; i < problem->count; i++)
      moved |= transfer_in_lanes(problem, i, starts, &inertia);
  }
  return inertia;
}

static TARGET void solve_tiny(const TinyProblem *problem, const double *draws, double *centers,
                              double *inertias) {
  for (size_t first = 0; first < PANEL; first += DOUBLE_LANES) {
    LaneStarts starts;
    seed_lanes(problem, draws + first, &starts);
    center_lanes(problem, &starts);
    store_doubles(inertias + first, settle_lanes(problem, &starts));
    for (size_t j = 0; j < problem->k; j++)
      for (size_t f = 0; f < problem->features; f++)
        store_doubles(centers + (j * problem->features + f) * PANEL + first, starts.centers[j][f]);
  }
}
