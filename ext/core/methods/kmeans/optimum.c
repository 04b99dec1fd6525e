/* On a line, optimal clusters are intervals, and their cost satisfies the quadrangle inequality. So
 * the best cost is convex in k, and a price (a Lagrange multiplier) for each cluster turns the
 * problem into a shortest path with any number of intervals (Grønlund et al., 2017). The price is
 * adjusted until the path has k intervals, or until two tied paths can be spliced into one that
 * has. */
#include "core/methods/kmeans/optimum.h"

#include "core/base/double_double.h"

#include <string.h>

/* Sums of w, w·x and w·x² up to a point. They start from the median, in both directions, so that
 * outliers leave the sums of the other points intact. */
typedef struct Prefix {
  DoubleDouble weight, sum, squares;
} Prefix;

typedef struct Path {
  uint32_t *ends; /* interval i is from ends[i] up to ends[i + 1] */
  size_t length;
  double cost; /* without the price */
} Path;

typedef struct Line {
  Run *run;
  const Points *points;
  Norm norm;
  double origin;
  Prefix *prefixes;
  double price;
  double *best;        /* the cost of the cheapest path to each place, prices included */
  uint32_t *before;    /* where its last interval starts */
  uint32_t *starts;    /* the queue of starts that may yet be best ... */
  uint32_t *takeovers; /* ... and the first end for which each beats the one before */
} Line;

static Prefix extend_prefix(const Line *line, Prefix prefix, size_t point, double sign) {
  DoubleDouble weight = {sign * points_weight(line->points, point), 0};
  DoubleDouble value = exact_sum(points_value(line->points, point, 0), -line->origin);
  DoubleDouble term = dd_multiply(weight, value);
  return (Prefix){dd_add(prefix.weight, weight), dd_add(prefix.sum, term),
                  dd_add(prefix.squares, dd_multiply(term, value))};
}

static void add_up_prefixes(Line *line) {
  size_t count = line->points->count;
  size_t middle = count / 2;
  line->origin = points_value(line->points, middle, 0);
  line->prefixes[middle] = (Prefix){0};
  for (size_t i = middle; i < count && run_goes_on(line->run, i); i++)
    line->prefixes[i + 1] = extend_prefix(line, line->prefixes[i], i, 1);
  for (size_t i = middle; i-- > 0 && run_goes_on(line->run, i);)
    line->prefixes[i] = extend_prefix(line, line->prefixes[i + 1], i, -1);
}

static size_t median_point(const Line *line, size_t first, size_t end) {
  if (!line->points->weights) return (first + end - 1) / 2;
  DoubleDouble start = line->prefixes[first].weight;
  double half = dd_difference(line->prefixes[end].weight, start) / 2;
  for (end--; first < end;) {
    size_t middle = (first + end) / 2;
    if (dd_difference(line->prefixes[middle + 1].weight, start) >= half)
      end = middle;
    else
      first = middle + 1;
  }
  return first;
}

static DoubleDouble above_less_below(DoubleDouble first, DoubleDouble middle, DoubleDouble end) {
  return dd_subtract(dd_subtract(end, middle), dd_subtract(middle, first));
}

static double deviation_cost(const Line *line, size_t first, size_t end) {
  size_t median = median_point(line, first, end);
  const Prefix *a = line->prefixes + first;
  const Prefix *m = line->prefixes + median;
  const Prefix *b = line->prefixes + end;
  DoubleDouble value = exact_sum(points_value(line->points, median, 0), -line->origin);
  DoubleDouble shift = dd_multiply(above_less_below(a->weight, m->weight, b->weight), value);
  return dd_value(dd_subtract(above_less_below(a->sum, m->sum, b->sum), shift));
}

static double interval_cost(const Line *line, size_t first, size_t end) {
  if (end - first == 1) return 0;
  if (line->norm == NORM_MANHATTAN) return deviation_cost(line, first, end);
  const Prefix *a = line->prefixes + first;
  const Prefix *b = line->prefixes + end;
  double sum = dd_difference(b->sum, a->sum);
  double squares = dd_difference(b->squares, a->squares);
  double cost = squares - sum * (sum / dd_difference(b->weight, a->weight));
  /* Doubles will do unless most of their digits have cancelled. */
  if (cost + line->price > 1e-5 * squares) return cost;
  return dd_scatter(dd_subtract(b->weight, a->weight), dd_subtract(b->sum, a->sum),
                    dd_subtract(b->squares, a->squares));
}

static bool later_start_wins(const Line *line, size_t later, size_t earlier, size_t end) {
  return line->best[later] - line->best[earlier] + interval_cost(line, later, end) <=
         interval_cost(line, earlier, end);
}

/* The first end after `loses` at which the later start wins, or one past the last end. Successive
 * takeovers are close together, so the search gallops. */
static size_t find_takeover(const Line *line, size_t later, size_t earlier, size_t loses) {
  size_t wins = line->points->count + 1;
  if (!later_start_wins(line, later, earlier, wins - 1)) return wins;
  for (size_t step = 1; loses + step < wins; step *= 2) {
    if (later_start_wins(line, later, earlier, loses + step))
      wins = loses + step;
    else
      loses += step;
  }
  while (wins - loses > 1) {
    size_t middle = (loses + wins) / 2;
    *(later_start_wins(line, later, earlier, middle) ? &wins : &loses) = middle;
  }
  return wins;
}

/* The concave least-weight subsequence, by the queue of Hirschberg and Larmore (1987). */
static void find_cheapest_paths(Line *line) {
  size_t count = line->points->count;
  size_t head = 0;
  size_t tail = 0;
  line->best[0] = 0;
  line->starts[0] = line->takeovers[0] = 0;
  for (size_t end = 1; end <= count && run_poll(line->run, 200); end++) {
    while (head < tail && line->takeovers[head + 1] <= end) head++;
    size_t start = line->before[end] = line->starts[head];
    line->best[end] = line->best[start] + interval_cost(line, start, end) + line->price;
    if (end == count) break;
    while (tail > head && later_start_wins(line, end, line->starts[tail], line->takeovers[tail]))
      tail--;
    size_t takeover =
        find_takeover(line, end, line->starts[tail], larger_size(line->takeovers[tail], end));
    if (takeover > count) continue;
    line->starts[++tail] = (uint32_t)end;
    line->takeovers[tail] = (uint32_t)takeover;
  }
}

static void trace_path(const Line *line, Path *path) {
  path->length = 0;
  path->cost = 0;
  for (size_t end = line->points->count; end > 0; end = line->before[end]) path->length++;
  path->ends[path->length] = (uint32_t)line->points->count;
  for (size_t i = path->length; i-- > 0;) {
    path->ends[i] = line->before[path->ends[i + 1]];
    path->cost += interval_cost(line, path->ends[i], path->ends[i + 1]);
  }
}

/* Follows the long path until one of its intervals lies within one of the short path's, at the
 * offset that makes k in all, and then follows the short path. */
static void splice_paths(const Path *few, Path *many, size_t k) {
  size_t extra = k - few->length;
  size_t i = 0;
  while (many->ends[i + extra + 1] > few->ends[i + 1]) i++;
  for (; i < few->length; i++) many->ends[i + extra + 1] = few->ends[i + 1];
  many->length = k;
}

/* A guess at the price that gives k intervals. The slope between the two paths always makes
 * progress, but slowly while they are far apart. On smooth data the cost falls as 1/k², or as 1/k
 * under Manhattan, and the derivative of that is a much better guess. */
static double guess_price(const Line *line, const Path *last, size_t k) {
  double ratio = (double)last->length / (double)k;
  if (line->norm == NORM_MANHATTAN) return last->cost * ratio / (double)k;
  return 2 * last->cost * ratio * ratio / (double)k;
}

static void swap_paths(Path *a, Path *b) {
  Path kept = *a;
  *a = *b;
  *b = kept;
}

/* Narrows the two paths, one too short and one too long, until `many` has k intervals. */
static void search_price(Line *line, Path *few, Path *many, Path *trial, size_t k) {
  double guess = guess_price(line, few, k);
  while (many->length > k && few->length < k) {
    progress_note(&line->run->progress, "finding the optimum", few->length, k);
    bool guessed = guess > 0;
    line->price = guessed ? guess : (few->cost - many->cost) / (double)(many->length - few->length);
    find_cheapest_paths(line);
    if (!run_ok(line->run)) return;
    double price = line->price;
    /* The path's own cost must be accurate, however small it is beside the price. */
    line->price = 0;
    trace_path(line, trial);
    bool progress = trial->length > few->length && trial->length < many->length;
    if (!progress && !guessed) break;
    double ratio = (double)trial->length / (double)k;
    guess = progress ? price * ratio * ratio * (line->norm == NORM_MANHATTAN ? 1 : ratio) : 0;
    if (progress) swap_paths(trial, trial->length < k ? few : many);
  }
  if (many->length > k) splice_paths(few, many, k);
}

static double interval_center(const Line *line, size_t first, size_t end) {
  if (line->norm == NORM_MANHATTAN)
    return points_value(line->points, median_point(line, first, end), 0);
  DoubleDouble weight = {0};
  DoubleDouble sum = {0};
  for (size_t i = first; i < end; i++) {
    weight = dd_add_double(weight, points_weight(line->points, i));
    sum = dd_add(sum,
                 exact_product(points_weight(line->points, i), points_value(line->points, i, 0)));
  }
  return dd_divide(sum, weight).high;
}

bool optimal_centers(Run *run, const Points *points, Norm norm, size_t k, double *centers) {
  size_t mark = run_mark(run);
  size_t places = points->count + 1;
  Line line = {.run = run,
               .points = points,
               .norm = norm,
               .prefixes = RUN_NEW(run, Prefix, places),
               .best = RUN_NEW(run, double, places),
               .before = RUN_NEW(run, uint32_t, places),
               .starts = RUN_NEW(run, uint32_t, places),
               .takeovers = RUN_NEW(run, uint32_t, places)};
  Path few = {RUN_NEW(run, uint32_t, places), 1, 0};
  Path many = {RUN_NEW(run, uint32_t, places), points->count, 0};
  Path trial = {RUN_NEW(run, uint32_t, places), 0, 0};
  if (!run_ok(run)) return false;
  add_up_prefixes(&line);
  if (!run_ok(run)) return false;
  few.ends[0] = 0;
  few.ends[1] = (uint32_t)points->count;
  few.cost = interval_cost(&line, 0, points->count);
  for (size_t i = 0; i < places; i++) many.ends[i] = (uint32_t)i;
  search_price(&line, &few, &many, &trial, k);
  for (size_t j = 0; j < k && run_ok(run); j++)
    centers[j] = interval_center(&line, many.ends[j], many.ends[j + 1]);
  run_release(run, mark);
  return run_ok(run);
}
