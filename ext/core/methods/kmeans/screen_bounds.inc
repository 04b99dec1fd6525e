/* What the two screens share: bounds on distances, from the dot products of quantized rows. */

/* A key is an approximate squared distance, ‖x‖² + ‖c‖² − 2x·c, as a float whose low bits are
 * replaced by the slot. So an integer minimum finds both the distance and its centre. */
INLINE Ints keys_of(const Screen *screen, Ints dots, Floats steps, Floats squares, Ints slots) {
  Floats distances = multiply_add(__builtin_convertvector(dots, Floats), steps, squares);
  return ((Ints)distances & ~screen->slot_mask) | slots;
}

/* The two least keys in each lane. */
typedef struct LeastKeys {
  Ints best, second;
} LeastKeys;

INLINE LeastKeys no_keys(void) {
  return (LeastKeys){(Ints)all_floats(INFINITY), (Ints)all_floats(INFINITY)};
}

INLINE LeastKeys add_key(LeastKeys least, Ints keys) {
  return (LeastKeys){min_ints(least.best, keys),
                     min_ints(least.second, max_ints(least.best, keys))};
}

/* A lower and an upper bound on the true distance for a key. */
INLINE Floats least_distance(const Screen *screen, Ints keys, Floats steps) {
  Floats noise = steps * screen->noise_per_step;
  Floats distance = root_floats(positive_part((Floats)keys - noise * noise));
  return distance * (1 - screen->relative_error) - steps * screen->error_per_step;
}

INLINE Floats greatest_distance(const Screen *screen, Ints keys, Floats steps) {
  Floats noise = steps * screen->noise_per_step;
  Floats distance = root_floats(positive_part((Floats)keys) + noise * noise);
  return distance * (1 + screen->relative_error) + steps * screen->error_per_step;
}

INLINE size_t list_bits(uint64_t bits, size_t first, uint32_t *list, size_t count) {
  for (; bits; bits &= bits - 1) list[count++] = (uint32_t)(first + (size_t)__builtin_ctzll(bits));
  return count;
}

/* Repeats the last item for one vector's width, as vector loads may run past the end of a list. */
INLINE void pad_list(uint32_t *list, size_t count) {
  store_ints(list + count, all_ints(count ? (int32_t)list[count - 1] : 0));
}
