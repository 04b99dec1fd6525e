#include "sqlite/base/names.h"

#include "core/base/text.h"

#include <stdarg.h>
#include <string.h>

size_t find_name(char *const *names, size_t count, const char *name) {
  for (size_t i = 0; i < count; i++)
    if (names[i] && sqlite3_stricmp(names[i], name) == 0) return i;
  return NO_NAME;
}

Listing list_names(char *const *names, size_t count) {
  enum { LONGEST_NAME = 40 };
  Listing listing = {""};
  for (size_t i = 0; i < count; i++) {
    size_t used = strlen(listing.text);
    bool full = used + 2 * (size_t)LONGEST_NAME > sizeof listing.text;
    if (names[i])
      sqlite3_snprintf((int)(sizeof listing.text - used), listing.text + used, "%s%.*s",
                       used ? ", " : "", LONGEST_NAME, full ? "..." : names[i]);
    if (names[i] && full) break;
  }
  return listing;
}

char *fold_case(char *name) {
  for (char *c = name; *c; c++) *c = (char)(is_capital(*c) ? *c | 0x20 : *c);
  return name;
}

bool name_matches_any(const char *name, const char *const *patterns, size_t count) {
  char lower[64];
  size_t length = strnlen(name, sizeof lower - 1);
  memcpy(lower, name, length);
  lower[length] = '\0';
  fold_case(lower);
  for (size_t i = 0; i < count; i++)
    if ((patterns[i][0] == lower[0] || !is_letter(patterns[i][0])) &&
        sqlite3_strglob(patterns[i], lower) == 0)
      return true;
  return false;
}

bool names_add(Run *run, Names *names, const char *name, size_t length) {
  char *copy = run_copy_text(run, name, length);
  if (!copy || !run_reserve(run, &names->items, names->count + 1, sizeof copy)) return false;
  names->items[names->count++] = copy;
  return true;
}

bool names_append(Run *run, Names *names, const char *name) {
  return name && names_add(run, names, name, strlen(name));
}

char *format_name(Run *run, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *formatted = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  if (!formatted) run_stop(run, STATUS_NO_MEMORY);
  char *copy = formatted ? run_copy_text(run, formatted, strlen(formatted)) : NULL;
  sqlite3_free(formatted);
  return copy;
}
