#include "sqlite/read/categories.h"

#include "sqlite/base/numeral.h"

#include <string.h>

Value spelling_of(Value word, Quoted *digits) {
  if (word.type == SQLITE_TEXT) return trimmed(word);
  *digits = value_quote(value_simplified(word));
  return value_of_string(digits->text);
}

uint32_t category_add(Run *run, Categories *categories, Value word) {
  Quoted digits;
  Value spelling = spelling_of(word, &digits);
  uint32_t code = keys_find_folded(run, &categories->keys, spelling, true);
  if (code == categories->spellings.count) {
    names_add(run, &categories->spellings, spelling.bytes, spelling.length);
    /* This brings the index up to date, so that finding never has to. */
    keys_find_folded(run, &categories->keys, spelling, false);
  }
  if (!run_ok(run)) return NO_KEY;
  char *known = categories->spellings.items[code];
  if (memcmp(spelling.bytes, known, spelling.length) < 0)
    memcpy(known, spelling.bytes, spelling.length);
  return code;
}

uint32_t category_find(Run *run, Categories *categories, Value word) {
  Quoted digits;
  return categories->keys.count
             ? keys_find_folded(run, &categories->keys, spelling_of(word, &digits), false)
             : NO_KEY;
}

uint32_t *categories_sort(Run *run, Categories *categories) {
  Names *spellings = &categories->spellings;
  char **unsorted = run_copy(run, spellings->items, spellings->count, sizeof *unsorted);
  uint32_t *ranks = keys_sort(run, &categories->keys);
  for (size_t i = 0; ranks && i < spellings->count; i++) spellings->items[ranks[i]] = unsorted[i];
  run_free(run, unsorted);
  return ranks;
}
