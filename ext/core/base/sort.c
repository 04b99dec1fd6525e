/* A least-significant-digit radix sort, a bottom-up merge sort, and a weighted form of quickselect
 * (Hoare, 1961). */
#include "core/base/sort.h"

#include "core/base/random.h"

#include <math.h>
#include <string.h>

/* In order: the length of the runs that merging starts from, the widest radix digit, the fewest
 * values that `sort_by_value` sorts by radix, and the fewest entries in a thread's part. */
enum { INSERTION_RUN = 8, MAX_DIGIT_BITS = 11, FEWEST_KEYED = 150, SHORTEST_PART = 32768 };

/* One pass of a radix sort, over parts that each count their own digits. */
typedef struct Distribution {
  Entry *from, *to;
  unsigned shift, bits;
  uint32_t *starts; /* per part and digit */
} Distribution;

static Distribution first_distribution(Entry *entries, Entry *spare, unsigned bits,
                                       uint32_t *starts) {
  unsigned digit_bits = (unsigned)divide_up(bits, divide_up(bits, MAX_DIGIT_BITS));
  return (Distribution){entries, spare, 32, digit_bits, starts};
}

static Distribution next_distribution(Distribution pass) {
  return (Distribution){pass.to, pass.from, pass.shift + pass.bits, pass.bits, pass.starts};
}

static void count_keys(void *context, Chunk part) {
  const Distribution pass = *(const Distribution *)context;
  size_t mask = ((size_t)1 << pass.bits) - 1;
  uint32_t *counts =
      memset(pass.starts + (part.index << pass.bits), 0, (mask + 1) * sizeof *counts);
  for (size_t i = part.first; i < part.end; i++) counts[pass.from[i] >> pass.shift & mask]++;
}

static inline void place_parts(const Distribution *pass, size_t parts) {
  uint32_t start = 0;
  for (size_t digit = 0; digit < (size_t)1 << pass->bits; digit++) {
    for (size_t part = 0; part < parts; part++) {
      uint32_t *place = &pass->starts[(part << pass->bits) + digit];
      uint32_t count = *place;
      *place = start;
      start += count;
    }
  }
}

static void distribute_keys(void *context, Chunk part) {
  const Distribution pass = *(const Distribution *)context;
  size_t mask = ((size_t)1 << pass.bits) - 1;
  uint32_t *starts = pass.starts + (part.index << pass.bits);
  for (size_t i = part.first; i < part.end && chunk_goes_on(part, i - part.first); i++)
    pass.to[starts[pass.from[i] >> pass.shift & mask]++] = pass.from[i];
}

void sort_by_key(Chunk chunk, Entry *entries, Entry *spare, size_t count, unsigned bits) {
  uint32_t starts[1 << MAX_DIGIT_BITS];
  Chunk whole = {0, 0, count, chunk.worker, chunk.run};
  Distribution pass = first_distribution(entries, spare, bits, starts);
  for (; pass.shift < 32 + bits; pass = next_distribution(pass)) {
    count_keys(&pass, whole);
    place_parts(&pass, 1);
    distribute_keys(&pass, whole);
    if (count >= ITEMS_BETWEEN_POLLS && !chunk_poll(whole, count)) break;
  }
  if (pass.from != entries) memcpy(entries, pass.from, count * sizeof *entries);
}

bool sort_by_key_in_parts(Run *run, Entry *entries, Entry *spare, size_t count, unsigned bits) {
  size_t grain = larger_size(divide_up(count, 2 * run->resources.threads), SHORTEST_PART);
  size_t parts = divide_up(count, grain);
  Distribution pass =
      first_distribution(entries, spare, bits, RUN_NEW(run, uint32_t, parts << MAX_DIGIT_BITS));
  for (; pass.shift < 32 + bits; pass = next_distribution(pass)) {
    if (!parallel_chunks(run, count, grain, 2, count_keys, &pass)) break;
    place_parts(&pass, parts);
    if (!parallel_chunks(run, count, grain, 6, distribute_keys, &pass)) break;
  }
  if (pass.from != entries) memcpy(entries, pass.from, count * sizeof *entries);
  run_free(run, pass.starts);
  return run_ok(run);
}

typedef struct SortRule {
  Precedes *precedes;
  const void *context;
  Chunk chunk;
} SortRule;

static bool rule_precedes(const SortRule *rule, Entry a, Entry b) {
  return rule->precedes(rule->context, entry_index(a), entry_index(b));
}

static void insertion_sort(Entry *entries, size_t count, const SortRule *rule) {
  for (size_t i = 1; i < count; i++) {
    Entry entry = entries[i];
    size_t place = i;
    for (; place > 0 && rule_precedes(rule, entry, entries[place - 1]); place--)
      entries[place] = entries[place - 1];
    entries[place] = entry;
  }
}

static void merge_runs(Entry *entries, Entry *spare, size_t middle, size_t count,
                       const SortRule *rule) {
  if (!rule_precedes(rule, entries[middle], entries[middle - 1])) return;
  memcpy(spare, entries, middle * sizeof *spare);
  size_t left = 0;
  size_t out = 0;
  for (size_t right = middle; left < middle && right < count && chunk_goes_on(rule->chunk, out);
       out++)
    entries[out] =
        rule_precedes(rule, entries[right], spare[left]) ? entries[right++] : spare[left++];
  memcpy(entries + out, spare + left, (middle - left) * sizeof *spare);
}

void sort_by_rule(Chunk chunk, Entry *entries, Entry *spare, size_t count, Precedes *precedes,
                  const void *context) {
  SortRule rule = {precedes, context, chunk};
  bool polls = count >= ITEMS_BETWEEN_POLLS;
  for (size_t first = 0; first < count && (!polls || chunk_poll(chunk, 500));
       first += INSERTION_RUN)
    insertion_sort(entries + first, smaller_size(INSERTION_RUN, count - first), &rule);
  for (size_t width = INSERTION_RUN; width < count; width *= 2)
    for (size_t first = 0; first + width < count && (!polls || chunk_poll(chunk, 50 * width));
         first += 2 * width)
      merge_runs(entries + first, spare, width, smaller_size(2 * width, count - first), &rule);
}

bool sort_indexes(Run *run, uint32_t *order, size_t count, Precedes *precedes,
                  const void *context) {
  Entry *entries = RUN_NEW(run, Entry, 2 * count);
  if (!entries) return false;
  for (size_t i = 0; i < count; i++) entries[i] = i;
  sort_by_rule(whole_chunk(run), entries, entries + count, count, precedes, context);
  for (size_t i = 0; i < count; i++) order[i] = entry_index(entries[i]);
  run_free(run, entries);
  return run_ok(run);
}

static bool value_precedes(const void *context, size_t a, size_t b) {
  const double *values = context;
  return values[a] < values[b];
}

/* The upper half of a double's bits, changed so that it sorts as the double does. */
static uint32_t leading_key(double value) {
  uint64_t bits = 0;
  value += 0.0;
  memcpy(&bits, &value, sizeof bits);
  return (uint32_t)((value < 0 ? ~bits : bits | 1ULL << 63) >> 32);
}

/* A radix sort on the leading bits, and then a merge sort of each run of equal keys. The radix sort
 * makes large trees 1.2 times as fast, which single linkage needs for its performance goal. */
bool sort_by_value(Run *run, uint32_t *order, size_t count, const double *values) {
  if (count < FEWEST_KEYED) return sort_indexes(run, order, count, value_precedes, values);
  Entry *entries = RUN_ZEROED(run, Entry, 2 * count);
  if (!entries) return false;
  for (size_t i = 0; i < count; i++) entries[i] = entry_of(leading_key(values[i]), i);
  sort_by_key_in_parts(run, entries, entries + count, count, 32);
  for (size_t first = 0, end = 0; first < count && run_ok(run); first = end) {
    while (end < count && entry_key(entries[end]) == entry_key(entries[first])) end++;
    if (run_poll(run, 100 * (end - first)) && end - first > 1)
      sort_by_rule(whole_chunk(run), entries + first, entries + count, end - first, value_precedes,
                   values);
  }
  for (size_t i = 0; i < count; i++) order[i] = entry_index(entries[i]);
  run_free(run, entries);
  return run_ok(run);
}

/* Moves the items below `bound` to the front, without branches. Returns their number. */
static size_t partition_below(Weighted *items, size_t count, double bound, double *weight) {
  size_t below = 0;
  for (size_t i = 0; i < count; i++) {
    Weighted item = items[i];
    items[i] = items[below];
    items[below] = item;
    below += item.value < bound;
  }
  for (size_t i = 0; i < below; i++) *weight += items[i].weight;
  return below;
}

double select_weighted(Chunk chunk, Weighted *items, size_t count, double position) {
  Random random = {count};
  double passed = 0;
  for (;;) {
    double pivot = items[random_below(&random, count)].value;
    if (count >= ITEMS_BETWEEN_POLLS && !chunk_poll(chunk, 10 * count)) return pivot;
    double weight = passed;
    size_t below = partition_below(items, count, pivot, &weight);
    if (below && weight > position) {
      count = below;
      continue;
    }
    below += partition_below(items + below, count - below, nextafter(pivot, INFINITY), &weight);
    if (weight > position || below == count) return pivot;
    items += below;
    count -= below;
    passed = weight;
  }
}

double weighted_median(Chunk chunk, Weighted *items, size_t count) {
  double total = 0;
  for (size_t i = 0; i < count; i++) total += items[i].weight;
  double upper = select_weighted(chunk, items, count, total / 2);
  double lower = -INFINITY;
  double weight_below = 0;
  for (size_t i = 0; i < count && items[i].value < upper; i++) {
    lower = larger(lower, items[i].value);
    weight_below += items[i].weight;
  }
  return weight_below >= total / 2 ? (lower + upper) / 2 : upper;
}
