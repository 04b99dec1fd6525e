#include "sqlite/save/features.h"

#include "sqlite/base/sql_text.h"
#include "sqlite/options/properties.h"
#include "sqlite/read/saved_columns.h"
#include "sqlite/save/record.h"

#include <string.h>

static bool is_star(const char *item, const Target *target) {
  Token token = token_first(item);
  if (token_names(token, target->name) && token_is(token_next(token), "."))
    token = token_next(token_next(token));
  return token_is(token, "*") && token_next(token).kind == TOKEN_END;
}

static const char *column_of_item(const char *item, const Target *target) {
  Token token = token_first(item);
  for (size_t c = 0; c < target->columns.count && token_next(token).kind == TOKEN_END; c++)
    if (token_names(token, target->columns.items[c]) && (*item < '0' || *item > '9'))
      return target->columns.items[c];
  return "";
}

static void add_item(Run *run, FeatureList *features, const char *item, const char *column,
                     const SourceRules *rules) {
  if (!item || (*column && has_name(rules->choice.excluded, column))) return;
  names_append(run, &features->items, item);
  names_append(run, &features->columns, column);
}

static bool is_special(const char *column, SpecialColumns special) {
  return (special.weight && sqlite3_stricmp(column, special.weight) == 0) ||
         (special.label && sqlite3_stricmp(column, special.label) == 0);
}

/* Exactly as a save names its first column by default: qcl_1 or clu3_1. */
static bool has_default_name(const char *column) {
  return is_membership_name(column) &&
         strspn(strrchr(column, '_') + 1, "0123456789") == strlen(strrchr(column, '_') + 1);
}

static bool is_extra_name(const char *name) {
  for (size_t m = 0; method_at(m); m++)
    if (find_extra(method_at(m), name) != NO_NAME) return true;
  return false;
}

/* Such as seg_distance beside seg. */
static bool is_extra_of_any(Call *call, const Target *target, Names saved, const char *column) {
  for (size_t i = 0; i < saved.count; i++) {
    size_t length = strlen(saved.items[i]);
    if (sqlite3_strnicmp(column, saved.items[i], (int)length) == 0 && column[length] == '_' &&
        is_extra_name(column + length + 1) &&
        record_has_extra(call, target, saved.items[i], column))
      return true;
  }
  return false;
}

static void add_star(Call *call, const Target *target, const char *replaced,
                     const SourceRules *rules, FeatureList *features) {
  Run *run = &call->run;
  Names saved = {0};
  record_list_columns(call, target, &saved);
  for (size_t c = 0; c < target->columns.count; c++) {
    const char *column = target->columns.items[c];
    if (has_default_name(column) && was_added_by_save(run, target, column))
      names_append(run, &saved, column);
  }
  for (size_t c = 0; c < target->columns.count; c++) {
    const char *column = target->columns.items[c];
    bool is_saved = has_name(saved, column) || is_extra_of_any(call, target, saved, column);
    if (is_special(column, rules->columns) || !(is_saved || has_name(target->primary_key, column)))
      add_item(run, features, format_name(run, "\"%w\"", column), column, rules);
    else if (is_saved && sqlite3_stricmp(column, replaced) != 0 &&
             !has_name(rules->choice.excluded, column) && !was_added_by_save(run, target, column))
      run_fail(run,
               "a save once wrote a column \"%.100s\" of this table, but did not make this one, so "
               "* can't tell "
               "whether it is a feature; leave it out with \"exclude\", or list the features",
               column);
  }
}

/* The names that an expression may lead to, each with the SQL that it stands for. */
typedef struct Definitions {
  Keys names; /* the table's columns come first */
  Names sql;  /* empty for a stored column */
  bool *is_read;
  bool has_star;
} Definitions;

static void define(Run *run, Definitions *definitions, const char *name, const char *sql) {
  uint32_t key = keys_find_folded(run, &definitions->names, value_of_string(name), true);
  if (key == definitions->sql.count)
    names_append(run, &definitions->sql, sql);
  else if (key != NO_KEY)
    definitions->sql.items[key] = format_name(run, "%s\n;%s", definitions->sql.items[key], sql);
}

/* CREATE TABLE lists the columns in their order, before any constraint of the table. */
static void define_columns(Run *run, const Target *target, Definitions *definitions) {
  Token opening = token_first(target->definition);
  while (opening.kind != TOKEN_END && !token_is(opening, "(")) opening = token_next(opening);
  Names list = {0};
  sql_split_list(run, opening.start + opening.length, &list);
  for (size_t c = 0; c < target->columns.count; c++) {
    const char *column = target->columns.items[c];
    define(run, definitions, column,
           c < list.count && has_name(target->generated, column) ? list.items[c] : "");
  }
}

/* A view can reach the table only from its own database, or from TEMP. */
static void define_views(Call *call, const Target *target, Definitions *definitions) {
  Names views = {0};
  LIST_SQL(call, &views,
           "SELECT name, sql FROM \"%w\".sqlite_master WHERE type = 'view' UNION ALL "
           "SELECT name, sql FROM temp.sqlite_master WHERE type = 'view'",
           target->schema);
  for (size_t i = 0; i + 1 < views.count; i += 2)
    define(&call->run, definitions, views.items[i], views.items[i + 1]);
}

/* Marks each name in the SQL but those of functions and aliases. Adds the new ones to `pending`. */
static void mark_names(Run *run, const char *sql, Definitions *definitions, Names *pending) {
  Token before = {TOKEN_END, sql, 0};
  definitions->has_star |= sql_has_star(sql);
  EACH_TOKEN(token, sql) {
    bool is_used = !token_is(before, "AS") && !token_is(token_next(token), "(");
    /* After a dot, SQLite takes a string for a name. */
    if (token_is(before, ".") && *token.start == '\'') token.kind = TOKEN_QUOTED_NAME;
    char *name = is_used ? token_name(run, token) : NULL;
    uint32_t key =
        name ? keys_find_folded(run, &definitions->names, value_of_string(name), false) : NO_KEY;
    run_free(run, name);
    before = token;
    if (key == NO_KEY || definitions->is_read[key]) continue;
    definitions->is_read[key] = true;
    names_append(run, pending, definitions->sql.items[key]);
  }
}

/* By the names alone, so it may list too many, as when a subquery reads another table's column of
 * the same name. A * in a subquery or a view may stand for any. */
static bool list_read_columns(Call *call, const Target *target, const char *text,
                              FeatureList *features) {
  Run *run = &call->run;
  Definitions definitions = {0};
  Names pending = {0};
  define_columns(run, target, &definitions);
  if (sql_has_keyword(text, "SELECT") || sql_has_keyword(text, "IN"))
    define_views(call, target, &definitions);
  definitions.is_read = RUN_ZEROED(run, bool, definitions.names.count);
  for (size_t i = 0; i < features->items.count && run_ok(run); i++)
    mark_names(run, features->items.items[i], &definitions, &pending);
  for (size_t i = 0; i < pending.count && run_ok(run); i++)
    mark_names(run, pending.items[i], &definitions, &pending);
  for (size_t c = 0; c < target->columns.count && run_ok(run); c++)
    if (definitions.has_star || definitions.is_read[c])
      names_append(run, &features->read, target->columns.items[c]);
  return run_ok(run);
}

bool features_plan(Call *call, const Target *target, const char *text, const char *replaced,
                   SourceRules *rules, FeatureList *features) {
  Run *run = &call->run;
  Names items = {0};
  *features = (FeatureList){0};
  const char *end = sql_split_list(run, text, &items);
  if (*end) return run_fail(run, "the features close a parenthesis that they did not open");
  for (size_t i = 0; i < items.count; i++) {
    if (is_star(items.items[i], target))
      add_star(call, target, replaced, rules, features);
    else
      add_item(run, features, items.items[i], column_of_item(items.items[i], target), rules);
  }
  Names *excluded = &rules->choice.excluded;
  for (size_t i = excluded->count; i-- > 0;)
    if (has_name(target->columns, excluded->items[i]))
      excluded->items[i] = excluded->items[--excluded->count];
  if (features->items.count == 0)
    return run_fail(run,
                    "no feature is left beside the primary key, saved memberships and excluded "
                    "columns; list the features");
  return list_read_columns(call, target, text, features);
}

bool check_replaceable(Run *run, const Target *target, const FeatureList *features,
                       const char *column) {
  const char *problem = has_name(target->primary_key, column) || has_name(target->unique, column)
                            ? "is part of a key"
                        : has_name(target->generated, column) ? "is generated"
                        : has_name(features->read, column)    ? "is read by the features"
                                                              : NULL;
  return !problem ||
         run_fail(run,
                  "the column \"%.100s\" %s, so it can't be replaced; choose another \"column\"%s",
                  column, problem,
                  has_name(features->columns, column) ? ", or leave it out with \"exclude\"" : "");
}
