#include "sqlite/base/keys.h"

#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/base/text.h"
#include "core/base/union_find.h"
#include "core/data/points.h"
#include "sqlite/base/names.h"
#include "sqlite/base/numeral.h"

#include <string.h>

enum { FEW_KEYS = 16 };

static bool make_room(Run *run, Keys *keys) {
  if (keys->count < keys->capacity) return true;
  if (keys->count >= MAX_ROWS)
    return run_fail(run, "there are more than %d rows, which is the limit", MAX_ROWS);
  if (!run_reserve(run, &keys->words, keys->count + 32, sizeof *keys->words)) return false;
  size_t capacity = smaller_size(run_capacity(keys->words, sizeof *keys->words), MAX_ROWS);
  if (keys->types && !run_reserve(run, &keys->types, capacity, 1)) return false;
  keys->capacity = capacity;
  return true;
}

static bool store_bytes(Run *run, Keys *keys, Value value, int64_t *word) {
  uint32_t length = value.length;
  size_t end = keys->arena_used + sizeof length + length + 1;
  if (!run_reserve(run, &keys->arena, end, 1)) return false;
  *word = (int64_t)keys->arena_used;
  memcpy(keys->arena + keys->arena_used, &length, sizeof length);
  memcpy(keys->arena + keys->arena_used + sizeof length, value.bytes, length);
  keys->arena[end - 1] = '\0';
  keys->arena_used = end;
  return true;
}

bool keys_append_any(Run *run, Keys *keys, Value value) {
  if (!make_room(run, keys)) return false;
  if (value.type != SQLITE_INTEGER && !keys->types) {
    keys->types = RUN_NEW(run, uint8_t, keys->capacity);
    if (!keys->types) return false;
    memset(keys->types, SQLITE_INTEGER, keys->count);
    keys->has_numbers = keys->count > 0;
  }
  int64_t word = value.integer;
  if (value_has_bytes(value) && !store_bytes(run, keys, value, &word)) return false;
  if (keys->types) keys->types[keys->count] = (uint8_t)value.type;
  keys->has_numbers |= value_is_number(value);
  keys->unordered |= keys->types || (keys->count > 0 && word <= keys->words[keys->count - 1]);
  keys->words[keys->count++] = word;
  return true;
}

/* Consecutive integers, as rowids often are, need no index and no access to memory. */
static bool is_consecutive(const Keys *keys) {
  return !keys->unordered &&
         (uint64_t)keys->words[keys->count - 1] - (uint64_t)keys->words[0] == keys->count - 1;
}

Value keys_at(const Keys *keys, size_t index) {
  if (is_consecutive(keys))
    return (Value){.type = SQLITE_INTEGER, .integer = keys->words[0] + (int64_t)index};
  Value value = {.type = keys->types ? keys->types[index] : SQLITE_INTEGER,
                 .integer = keys->words[index]};
  if (!value_has_bytes(value)) return value;
  uint32_t length = 0;
  const char *entry = keys->arena + keys->words[index];
  memcpy(&length, entry, sizeof length);
  return (Value){.type = value.type, .length = length, .bytes = entry + sizeof length};
}

void keys_clear(Keys *keys) {
  keys->count = keys->arena_used = 0;
  keys->exact.covered = keys->exact.mask = keys->loose.covered = keys->loose.mask = 0;
}

void keys_free(Run *run, Keys *keys) {
  void *arrays[] = {keys->words,       keys->types,      keys->arena,
                    keys->exact.heads, keys->exact.next, keys->exact.hashes,
                    keys->loose.heads, keys->loose.next, keys->loose.hashes};
  for (size_t i = 0; i < COUNT_OF(arrays); i++) run_free(run, arrays[i]);
  *keys = (Keys){0};
}

static bool key_precedes(const void *context, size_t a, size_t b) {
  const Keys *keys = context;
  return keys->types ? value_compare(keys_at(keys, a), keys_at(keys, b)) < 0
                     : keys->words[a] < keys->words[b];
}

uint32_t *keys_order(Run *run, const Keys *keys) {
  uint32_t *order = union_find_new(run, keys->count);
  return !keys->unordered || sort_indexes(run, order, keys->count, key_precedes, keys) ? order
                                                                                       : NULL;
}

uint32_t *keys_sort(Run *run, Keys *keys) {
  uint32_t *ranks = RUN_NEW(run, uint32_t, keys->count);
  uint32_t *order = keys_order(run, keys);
  if (!order) return NULL;
  Keys sorted = {0};
  for (size_t i = 0; i < keys->count; i++) {
    ranks[order[i]] = (uint32_t)i;
    keys_append(run, &sorted, keys_at(keys, order[i]));
  }
  run_free(run, order);
  keys_free(run, keys);
  *keys = sorted;
  return run_ok(run) ? ranks : NULL;
}

/* The same for values that some affinity or one of SQLite's own collations makes equal. */
static uint32_t loose_hash(Call *call, Value value) {
  value = numeric_affinity(call, value);
  if (value.type != SQLITE_TEXT) return (uint32_t)value_hash(value);
  uint64_t hash = 0;
  value = trimmed(value);
  for (size_t i = 0; i < value.length; i++)
    hash =
        131 * hash + (uint8_t)(is_capital(value.bytes[i]) ? value.bytes[i] | 0x20 : value.bytes[i]);
  return (uint32_t)scramble(hash);
}

/* `call` is NULL for the exact index. */
static uint32_t key_hash(Call *call, Value value) {
  return call ? loose_hash(call, value) : (uint32_t)value_hash(value);
}

static void link_key(KeyIndex *index, size_t key) {
  uint32_t *head = &index->heads[index->hashes[key] & index->mask];
  index->next[key] = *head;
  *head = (uint32_t)key;
}

static bool cover_keys(Run *run, Call *call, const Keys *keys, KeyIndex *index) {
  size_t count = keys->count;
  if (index->covered == count && index->mask) return true;
  if (!run_reserve(run, &index->next, count, sizeof(uint32_t)) ||
      !run_reserve(run, &index->hashes, count, sizeof(uint32_t)))
    return false;
  for (size_t key = index->covered; key < count && run_poll(run, 30); key++)
    index->hashes[key] = key_hash(call, keys_at(keys, key));
  size_t first = index->covered;
  if (count >= index->mask) {
    size_t size = 16;
    while (size <= count + 1) size *= 2;
    if (!run_reserve(run, &index->heads, size, sizeof(uint32_t))) return false;
    memset(index->heads, 0xff, size * sizeof(uint32_t));
    index->mask = size - 1;
    first = 0;
  }
  for (size_t key = first; key < count && run_poll(run, 30); key++) link_key(index, key);
  index->covered = count;
  return run_ok(run);
}

static uint32_t with_hash(const KeyIndex *index, uint32_t key, uint32_t hash) {
  while (key != NO_KEY && index->hashes[key] != hash) key = index->next[key];
  return key;
}

static uint32_t equal_in_chain(const Keys *keys, uint32_t key, uint32_t hash, Value value) {
  key = with_hash(&keys->exact, key, hash);
  while (key != NO_KEY && value_compare(keys_at(keys, key), value) != 0)
    key = with_hash(&keys->exact, keys->exact.next[key], hash);
  return key;
}

/* Without branches, as labels come in no order. adjusted_rand over small groups needs this for its
 * goal. */
static uint32_t find_among_few(const Keys *keys, int64_t integer) {
  uint32_t found = 0;
  for (uint32_t key = 0; key < keys->count; key++)
    found ^= (found ^ (key + 1)) & -(uint32_t)(keys->words[key] == integer);
  return found - 1;
}

uint32_t keys_find(Run *run, Keys *keys, Value value) {
  if (keys->count <= FEW_KEYS && !keys->types && value.type == SQLITE_INTEGER)
    return find_among_few(keys, value.integer);
  if (!cover_keys(run, NULL, keys, &keys->exact)) return NO_KEY;
  uint32_t hash = key_hash(NULL, value);
  return equal_in_chain(keys, keys->exact.heads[hash & keys->exact.mask], hash, value);
}

uint32_t keys_intern(Run *run, Keys *keys, Value value) {
  uint32_t key = keys_find(run, keys, value);
  if (key != NO_KEY) return key;
  return run_ok(run) && keys_append(run, keys, value) ? (uint32_t)keys->count - 1 : NO_KEY;
}

uint32_t keys_find_folded(Run *run, Keys *keys, Value text, bool adds) {
  char *folded = run_copy_text(run, text.bytes, text.length);
  if (!folded) return NO_KEY;
  uint32_t key =
      (adds ? keys_intern : keys_find)(run, keys, value_of_text(fold_case(folded), text.length));
  run_free(run, folded);
  return key;
}

uint32_t keys_find_repeat(Run *run, Keys *keys) {
  if (!keys->unordered || !cover_keys(run, NULL, keys, &keys->exact)) return NO_KEY;
  for (uint32_t key = 0; key < keys->count && run_poll(run, 30); key++)
    if (equal_in_chain(keys, keys->exact.next[key], keys->exact.hashes[key], keys_at(keys, key)) !=
        NO_KEY)
      return key;
  return NO_KEY;
}

/* The probe arrives as it is, before SQLite applies any affinity: 1.0 must find 1, and 1 from an
 * INTEGER column must find '1' and '01'. */
Matches keys_match(Call *call, Keys *keys, Value probe) {
  if (probe.type == SQLITE_NULL || keys->count == 0) return (Matches){NULL, NO_KEY};
  if (is_consecutive(keys)) {
    probe = value_simplified(numeric_affinity(call, probe));
    uint64_t place = (uint64_t)probe.integer - (uint64_t)keys->words[0];
    return (Matches){NULL, probe.type == SQLITE_INTEGER && place < keys->count ? (uint32_t)place
                                                                               : NO_KEY};
  }
  bool converts = keys->arena && (keys->has_numbers || value_is_number(probe));
  KeyIndex *index = converts ? &keys->loose : &keys->exact;
  if (!cover_keys(&call->run, converts ? call : NULL, keys, index)) return (Matches){NULL, NO_KEY};
  uint32_t hash = key_hash(converts || !keys->arena ? call : NULL, probe);
  return (Matches){index, with_hash(index, index->heads[hash & index->mask], hash)};
}

uint32_t keys_find_near_miss(Call *call, Keys *keys, Value probe) {
  const KeyIndex *index = &keys->loose;
  if (!cover_keys(&call->run, call, keys, &keys->loose)) return NO_KEY;
  uint32_t hash = key_hash(call, probe);
  Matches matches = {index, with_hash(index, index->heads[hash & index->mask], hash)};
  while (matches.key != NO_KEY && value_compare(keys_at(keys, matches.key), probe) == 0)
    matches_next(&matches);
  return matches.key;
}

void matches_next(Matches *matches) {
  const KeyIndex *index = matches->index;
  matches->key =
      index ? with_hash(index, index->next[matches->key], index->hashes[matches->key]) : NO_KEY;
}
