/* A list of SQL values, such as ids or labels, that can be searched in constant time. */
#ifndef CLUSTERING_KEYS_H
#define CLUSTERING_KEYS_H

#include "sqlite/base/value.h"

#define NO_KEY UINT32_MAX

/* A hash table with chains, which covers the first `covered` keys. */
typedef struct KeyIndex {
  uint32_t *heads, *next;
  uint32_t *hashes;
  size_t mask;
  size_t covered;
} KeyIndex;

/* Starts zeroed. */
typedef struct Keys {
  size_t count, capacity;
  int64_t *words; /* an INTEGER, the bits of a REAL, or a place in `arena` */
  uint8_t *types; /* NULL while all are INTEGER */
  char *arena;    /* each entry is a length, the bytes and a NUL */
  size_t arena_used;
  bool unordered;   /* they are not integers that rise */
  bool has_numbers; /* known only where `types` is not NULL */
  KeyIndex exact;
  KeyIndex loose; /* takes text for the number that it spells, and ignores its case and padding */
} Keys;

bool keys_append_any(Run *run, Keys *keys, Value value);

static inline bool keys_append(Run *run, Keys *keys, Value value) {
  size_t count = keys->count;
  if (value.type != SQLITE_INTEGER || keys->types || count == keys->capacity)
    return keys_append_any(run, keys, value);
  keys->unordered |= count > 0 && value.integer <= keys->words[count - 1];
  keys->words[keys->count++] = value.integer;
  return true;
}

/* The bytes last until the next key is added. */
Value keys_at(const Keys *keys, size_t index);
/* Forgets the keys and keeps their memory. */
void keys_clear(Keys *keys);
void keys_free(Run *run, Keys *keys);

/* The keys' indexes in BINARY order; NULL on failure. */
uint32_t *keys_order(Run *run, const Keys *keys);
/* Puts the keys in that order. Returns each one's new index; NULL on failure. */
uint32_t *keys_sort(Run *run, Keys *keys);

/* The index of an equal key, or NO_KEY. */
uint32_t keys_find(Run *run, Keys *keys, Value value);
/* The same, but adds the value if it is new. NO_KEY on failure. */
uint32_t keys_intern(Run *run, Keys *keys, Value value);
/* Finds, or if it `adds` interns, the text with its ASCII letters in lower case. */
uint32_t keys_find_folded(Run *run, Keys *keys, Value text, bool adds);
/* A key that equals an earlier one, or NO_KEY. */
uint32_t keys_find_repeat(Run *run, Keys *keys);

/* Runs through every key that SQL's = might match with `probe`, whatever affinity applies, and
 * rarely through others. `key` is NO_KEY at the end. */
typedef struct Matches {
  const KeyIndex *index;
  uint32_t key;
} Matches;

Matches keys_match(Call *call, Keys *keys, Value probe);
void matches_next(Matches *matches);
/* A key that is not `probe`, but may equal it under some affinity or collation; or NO_KEY. */
uint32_t keys_find_near_miss(Call *call, Keys *keys, Value probe);

#endif
