#include "sqlite/base/sql_text.h"

#include "core/base/text.h"

#include <string.h>

#define SQL_SPACES " \t\n\v\f\r"

/* SQLite takes a byte-order mark for a space. */
static const char *skip_blanks(const char *sql) {
  for (;;) {
    sql += strspn(sql, SQL_SPACES);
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
    char c = sql[length];
    if (!is_letter(c) && !is_digit(c) && c != '_' && c != '$' && (unsigned char)c < 0x80)
      return length;
  }
}

/* In Tcl's style a parameter may hold "::", and end with any text in parentheses. */
static size_t parameter_length(const char *sql) {
  size_t length = 1 + word_length(sql + 1);
  while (strncmp(sql + length, "::", 2) == 0) length += 2 + word_length(sql + length + 2);
  if (length == 1 || sql[length] != '(') return length;
  length += strcspn(sql + length, SQL_SPACES ")");
  return length + (sql[length] == ')');
}

static char closing_quote(char opening) {
  return (char)(opening == '[' ? ']' : opening);
}

static Token quoted_token(const char *sql) {
  char quote = closing_quote(*sql);
  for (const char *at = strchr(sql + 1, quote); at; at = strchr(at + 2, quote))
    if (quote == ']' || at[1] != quote)
      return (Token){quote == '\'' ? TOKEN_STRING : TOKEN_QUOTED_NAME, sql, (size_t)(at + 1 - sql)};
  return (Token){TOKEN_OTHER, sql, strlen(sql)};
}

Token token_first(const char *sql) {
  sql = skip_blanks(sql);
  if (!*sql) return (Token){TOKEN_END, sql, 0};
  if (strchr("'\"`[", *sql)) return quoted_token(sql);
  if (strchr("$@:#", *sql)) return (Token){TOKEN_OTHER, sql, parameter_length(sql)};
  size_t length = word_length(sql);
  return length ? (Token){TOKEN_WORD, sql, length} : (Token){TOKEN_OTHER, sql, 1};
}

Token token_next(Token token) {
  return token_first(token.start + token.length);
}

bool token_is(Token token, const char *text) {
  return token.length == strlen(text) &&
         sqlite3_strnicmp(token.start, text, (int)token.length) == 0;
}

bool token_names(Token token, const char *name) {
  if (token.kind != TOKEN_QUOTED_NAME) return token.kind == TOKEN_WORD && token_is(token, name);
  for (size_t i = 1; i + 1 < token.length; i++, name++) {
    if (sqlite3_strnicmp(token.start + i, name, 1) != 0) return false;
    i += token.start[i] == closing_quote(*token.start);
  }
  return *name == '\0';
}

char *token_name(Run *run, Token token) {
  if (token.kind != TOKEN_WORD && token.kind != TOKEN_QUOTED_NAME) return NULL;
  char *name = run_copy_text(run, token.start, token.length);
  if (!name || token.kind == TOKEN_WORD) return name;
  size_t length = 0;
  for (size_t i = 1; i + 1 < token.length; i++) {
    name[length++] = token.start[i];
    i += token.start[i] == closing_quote(*token.start);
  }
  name[length] = '\0';
  return name;
}

int token_nesting(Token token) {
  return (*token.start == '(') - (*token.start == ')');
}

bool sql_is_query(const char *sql) {
  Token first = token_first(sql);
  return token_is(first, "SELECT") || token_is(first, "WITH") || token_is(first, "VALUES");
}

bool sql_is_empty(const char *sql) {
  EACH_TOKEN(token, sql) {
    if (!token_is(token, ";")) return false;
  }
  return true;
}

bool sql_has_keyword(const char *sql, const char *keyword) {
  EACH_TOKEN(token, sql) {
    if (token_is(token, keyword)) return true;
  }
  return false;
}

bool sql_mentions(const char *sql, const char *name) {
  EACH_TOKEN(token, sql) {
    if (token_names(token, name)) return true;
  }
  return false;
}

bool sql_has_star(const char *sql) {
  Token before = {TOKEN_END, sql, 0};
  EACH_TOKEN(token, sql) {
    Token after = token_next(token);
    if (token_is(token, "*") && !token_is(before, "(") &&
        (after.kind == TOKEN_END || token_is(after, ",") || token_is(after, "FROM")))
      return true;
    before = token;
  }
  return false;
}

const char *sql_split_list(Run *run, const char *sql, Names *items) {
  for (Token token = token_first(sql);; token = token_next(token)) {
    const char *start = token.start;
    const char *end = start;
    for (int depth = 0; token.kind != TOKEN_END; token = token_next(token)) {
      depth += token_nesting(token);
      if (depth < 0 || (depth == 0 && token_is(token, ","))) break;
      end = token.start + token.length;
    }
    names_add(run, items, start, (size_t)(end - start));
    if (!token_is(token, ",")) return token.start;
  }
}

bool sql_spells_table(Run *run, const char *sql, TableName *table) {
  if (!strpbrk(sql, ".\"`[")) return false;
  Token last = token_first(sql);
  *table = (TableName){NULL, token_name(run, last)};
  if (table->name && token_is(token_next(last), ".")) {
    last = token_next(token_next(last));
    *table = (TableName){table->name, token_name(run, last)};
  }
  return table->name && token_next(last).kind == TOKEN_END;
}
