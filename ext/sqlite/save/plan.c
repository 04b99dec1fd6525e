#include "sqlite/save/plan.h"

#include "sqlite/save/record.h"

static bool refuse_extra(Run *run, const Method *method, const char *name) {
  Names extras = {0};
  for (size_t i = 0; extra_at(method, i); i++)
    names_append(run, &extras, extra_at(method, i)->name);
  return run_fail(run, "with this method \"also\" takes, once each: %s; not \"%.100s\"",
                  list_names(extras.items, extras.count).text, name);
}

bool check_extras(Run *run, const Options *options) {
  Names also = options->save.also;
  for (size_t i = 0; i < also.count; i++)
    if (find_extra(options->request.method, also.items[i]) == NO_NAME ||
        find_name(also.items, also.count, also.items[i]) != i)
      return refuse_extra(run, options->request.method, also.items[i]);
  return true;
}

typedef struct Planner {
  Call *call;
  const Target *target;
  const Options *options;
  ColumnPlan *plan;
} Planner;

static void add_column(const Planner *planner, SavedColumn column) {
  ColumnPlan *plan = planner->plan;
  if (!column.name ||
      !run_reserve(&planner->call->run, &plan->columns, plan->count + 1, sizeof column))
    return;
  column.exists = has_name(planner->target->columns, column.name);
  plan->columns[plan->count++] = column;
}

/* One that the method does not have is filled with NULL. */
static void add_extra(const Planner *planner, const char *cluster, const Output *extra,
                      Rows *rows) {
  size_t index = find_extra(planner->options->request.method, extra->name);
  add_column(planner,
             (SavedColumn){format_name(&planner->call->run, "%s_%s", cluster, extra->name),
                           output_sql_type(extra), .rows = rows,
                           .field = index == NO_NAME ? NO_FIELD : CLUSTER_FIELD + 1 + (int)index});
}

static bool is_planned(const ColumnPlan *plan, const char *name) {
  for (size_t i = 0; i < plan->count; i++)
    if (sqlite3_stricmp(plan->columns[i].name, name) == 0) return true;
  return false;
}

/* The save that is replaced may have had any method. */
static void add_stale_extras(const Planner *planner, const char *cluster, Rows *rows) {
  for (size_t m = 0; method_at(m); m++)
    for (size_t i = 0; extra_at(method_at(m), i); i++) {
      const Output *extra = extra_at(method_at(m), i);
      char *stale = format_name(&planner->call->run, "%s_%s", cluster, extra->name);
      if (stale && !is_planned(planner->plan, stale) && has_name(planner->target->columns, stale) &&
          record_has_extra(planner->call, planner->target, cluster, stale))
        add_extra(planner, cluster, extra, rows);
    }
}

static void add_solution(const Planner *planner, const SavedFit *solution, char *name) {
  const SaveRules *rules = &planner->options->save;
  const Method *method = planner->options->request.method;
  if (!name) return;
  add_column(planner, (SavedColumn){name, "INTEGER", .rows = solution->rows, .field = CLUSTER_FIELD,
                                    .k = solution->found ? solution->found : solution->k,
                                    .model = solution->model});
  for (size_t i = 0; i < rules->also.count; i++)
    add_extra(planner, name, extra_at(method, find_extra(method, rules->also.items[i])),
              solution->rows);
  if (rules->replace) add_stale_extras(planner, name, solution->rows);
}

/* As SPSS names them, unless the user has chosen. `number` counts the runs. */
static char *solution_name(const Planner *planner, size_t k, size_t index, size_t count,
                           int number) {
  Run *run = &planner->call->run;
  const Method *method = planner->options->request.method;
  const char *chosen = planner->options->save.column;
  if (chosen) return format_name(run, count > 1 ? "%s_%lld" : "%s", chosen, (sqlite3_int64)k);
  const char *stem = method->column_stem ? method->column_stem : "cluster";
  if (method->saves_k) return format_name(run, "%s%lld_%d", stem, (sqlite3_int64)k, number);
  return format_name(run, "%s_%d", stem, number + (int)index);
}

static bool any_exists(const ColumnPlan *plan) {
  for (size_t i = 0; i < plan->count; i++)
    if (plan->columns[i].exists) return true;
  return false;
}

bool plan_columns(Call *call, const Target *target, const FeatureList *features,
                  const Options *options, const SavedFit *solutions, size_t count,
                  ColumnPlan *plan) {
  Run *run = &call->run;
  Planner planner = {call, target, options, plan};
  size_t mark = run_mark(run);
  int number = 1;
  do {
    run_release(run, mark);
    *plan = (ColumnPlan){0};
    for (size_t i = 0; i < count && run_ok(run); i++)
      add_solution(&planner, &solutions[i],
                   solution_name(&planner, solutions[i].k, i, count, number));
    number++;
  } while (!options->save.column && any_exists(plan) && run_ok(run));
  for (size_t i = 0; i < plan->count && run_ok(run); i++) {
    const SavedColumn *column = &plan->columns[i];
    if (column->exists && !options->save.replace)
      return run_fail(run,
                      "the column \"%.100s\" exists; choose another, or set \"replace\" to true",
                      column->name);
    if (column->exists) check_replaceable(run, target, features, column->name);
  }
  return run_ok(run);
}
