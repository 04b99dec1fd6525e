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

/* NULL if there is none. */
static const char *skip_identifier(const char *sql) {
  sql = skip_blanks(sql);
  if (word_length(sql) > 0) return skip_blanks(sql + word_length(sql));
  if (*sql != '"' && *sql != '`' && *sql != '[') return NULL;
  int quote = *sql == '[' ? ']' : *sql;
  const char *end = strchr(sql + 1, quote);
  while (end && quote != ']' && end[1] == quote) end = strchr(end + 2, quote);
  return end ? skip_blanks(end + 1) : NULL;
}

bool sql_is_table_name(const char *sql) {
  sql = skip_identifier(sql);
  if (sql && *sql == '.') sql = skip_identifier(sql + 1);
  return sql && *sql == '\0';
}
