/* The little that must be known about SQL text without running it. Tokens are cut as SQLite cuts
 * them, so that nothing can hide in what we would take for a string or a comment. */
#ifndef CLUSTERING_SQL_TEXT_H
#define CLUSTERING_SQL_TEXT_H

#include "sqlite/base/names.h"

typedef enum TokenKind {
  TOKEN_END,
  TOKEN_WORD,        /* a keyword, a bare name, or digits */
  TOKEN_QUOTED_NAME, /* in "", [] or `` */
  TOKEN_STRING,
  TOKEN_OTHER /* one character of punctuation, a parameter, or a quote that is never closed */
} TokenKind;

typedef struct Token {
  TokenKind kind;
  const char *start;
  size_t length;
} Token;

/* Both pass over spaces and comments. */
Token token_first(const char *sql);
Token token_next(Token token);
#define EACH_TOKEN(token, sql)                                                                     \
  for (Token token = token_first(sql); (token).kind != TOKEN_END; (token) = token_next(token))

/* Whether it is this keyword, in any letter case, or this punctuation. */
bool token_is(Token token, const char *text);
/* Whether it is this name, bare or quoted. */
bool token_names(Token token, const char *name);
/* The name without its quotes; NULL if the token is no name, and on failure. */
char *token_name(Run *run, Token token);
/* 1 for an opening parenthesis, -1 for a closing one, and else 0. */
int token_nesting(Token token);

/* Starts with SELECT, WITH or VALUES. */
bool sql_is_query(const char *sql);
/* Has only spaces, comments and semicolons. */
bool sql_is_empty(const char *sql);
bool sql_has_keyword(const char *sql, const char *keyword);
/* Whether the name is anywhere in it, other than in a string or a comment. */
bool sql_mentions(const char *sql, const char *name);
/* Whether it has a * that stands for columns, not one that multiplies or counts. */
bool sql_has_star(const char *sql);
/* Adds the items of a list, which commas outside any parentheses separate. The list ends with the
 * text, or at a parenthesis that it did not open. Returns that end. */
const char *sql_split_list(Run *run, const char *sql, Names *items);

typedef struct TableName {
  const char *schema; /* may be NULL */
  const char *name;
} TableName;

/* Is a quoted identifier, or two identifiers with a dot between. Users' text is first taken as a
 * table's very name, and only then as this. */
bool sql_spells_table(Run *run, const char *sql, TableName *table);

#endif
