#include "sqlite/read/sql_text.h"

#include "sqlite/api.h"

#include <string.h>

/* SQLite takes a byte-order mark for a space. */
static const char *skip_blanks(const char *sql) {
  for (;;) {
    sql += strspn(sql, " \t\n\f\r");
    if (strncmp(sql, "--", 2) == 0) {
      sql += strcspn(sql, "\n");
    } else if (strncmp(sql, "/*", 2) == 0) {
      const char *end = strstr(sql + 2, "*/");
      sql = end ? end + 2 : sql + strlen(sql);
    } else if (strncmp(sql, "\xef\xbb\xbf", 3) == 0) {
      sql += 3;
    } else {
      return sql;
    }
  }
}

static size_t word_length(const char *sql) {
  size_t length = 0;
  for (;; length++) {
    unsigned char c = (unsigned char)sql[length];
    bool letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
    if (!letter && !(c >= '0' && c <= '9') && c != '_' && c != '$' && c < 0x80) return length;
  }
}

static bool starts_with_keyword(const char *sql, const char *keyword) {
  size_t length = strlen(keyword);
  return word_length(sql) == length && sqlite3_strnicmp(sql, keyword, (int)length) == 0;
}

bool sql_is_query(const char *sql) {
  sql = skip_blanks(sql);
  return starts_with_keyword(sql, "SELECT") || starts_with_keyword(sql, "WITH") ||
         starts_with_keyword(sql, "VALUES");
}

bool sql_is_empty(const char *sql) {
  sql = skip_blanks(sql);
  while (*sql == ';') sql = skip_blanks(sql + 1);
  return *sql == '\0';
}

/* Writes the identifier without its quotes. Returns what follows; NULL if there is none. */
static const char *take_identifier(const char *sql, char *name) {
  sql = skip_blanks(sql);
  size_t length = word_length(sql);
  memcpy(name, sql, length);
  name[length] = '\0';
  if (length > 0) return skip_blanks(sql + length);
  if (*sql != '"' && *sql != '`' && *sql != '[') return NULL;
  int quote = *sql == '[' ? ']' : *sql;
  for (sql++; *sql; *name++ = *sql++)
    if (*sql == quote && (*++sql != quote || quote == ']')) {
      *name = '\0';
      return skip_blanks(sql);
    }
  return NULL;
}

bool sql_spells_table(Run *run, const char *sql, TableName *table) {
  if (!strpbrk(sql, ".\"`[")) return false;
  char *first = RUN_NEW(run, char, strlen(sql) + 1);
  char *second = RUN_NEW(run, char, strlen(sql) + 1);
  if (!second) return false;
  *table = (TableName){NULL, first};
  sql = take_identifier(sql, first);
  if (sql && *sql == '.') {
    *table = (TableName){first, second};
    sql = take_identifier(sql + 1, second);
  }
  return sql && *sql == '\0';
}
