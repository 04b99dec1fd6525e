#include "sqlite/save/plan.h"

#include "sqlite/save/record.h"

/* The columns that the methods' own functions have after the cluster. */
typedef struct Extra {
  char *name;
  const char *type;
  int field;
  unsigned methods; /* a bit for each that has it */
} Extra;

static const Extra extras[] = {
    {"distance", "REAL", CLUSTER_FIELD + 1, ~0U},
    {"probability", "REAL", CLUSTER_FIELD + 2, 1U << METHOD_GMM},
    {"log_density", "REAL", CLUSTER_FIELD + 3, 1U << METHOD_GMM},
    {"is_representative", "INTEGER", CLUSTER_FIELD + 2,
     1U << METHOD_KMEDOIDS | 1U << METHOD_DYNAMIC_CLOUDS},
    {"strong_form", "INTEGER", CLUSTER_FIELD + 3, 1U << METHOD_DYNAMIC_CLOUDS}};

static bool has_extra(Method method, const Extra *extra) {
  return extra->methods >> method & 1;
}

static const Extra *find_extra(const char *name) {
  for (size_t i = 0; i < COUNT_OF(extras); i++)
    if (sqlite3_stricmp(extras[i].name, name) == 0) return &extras[i];
  return NULL;
}

bool check_extras(Run *run, const Options *options) {
  Names also = options->save.also;
  char *names[COUNT_OF(extras)];
  for (size_t i = 0; i < COUNT_OF(extras); i++)
    names[i] = has_extra(options->request.method, &extras[i]) ? extras[i].name : NULL;
  for (size_t i = 0; i < also.count; i++)
    if (find_name(names, COUNT_OF(names), also.items[i]) == NO_NAME ||
        find_name(also.items, also.count, also.items[i]) != i)
      return run_fail(run, "with this method \"also\" takes, once each: %s; not \"%.100s\"",
                      list_names(names, COUNT_OF(names)).text, also.items[i]);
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

static void add_extra(const Planner *planner, char *name, const Extra *extra, Rows *rows) {
  bool is_known = has_extra(planner->options->request.method, extra);
  add_column(planner, (SavedColumn){name, extra->type, .rows = rows,
                                    .field = is_known ? extra->field : NO_FIELD});
}

static void add_solution(const Planner *planner, const Solution *solution, char *name) {
  Run *run = &planner->call->run;
  const SaveRules *rules = &planner->options->save;
  add_column(planner, (SavedColumn){name, "INTEGER", .rows = solution->rows, .field = CLUSTER_FIELD,
                                    .k = solution->k, .model = solution->model});
  for (size_t i = 0; i < rules->also.count && run_ok(run); i++) {
    const Extra *extra = find_extra(rules->also.items[i]);
    add_extra(planner, format_name(run, "%s_%s", name, extra->name), extra, solution->rows);
  }
  for (size_t i = 0; i < COUNT_OF(extras) && rules->replace && run_ok(run); i++) {
    char *stale = format_name(run, "%s_%s", name, extras[i].name);
    if (stale && !has_name(rules->also, extras[i].name) &&
        has_name(planner->target->columns, stale) &&
        record_has_extra(planner->call, planner->target, name, stale))
      add_extra(planner, stale, &extras[i], solution->rows);
  }
}

/* As SPSS names them, unless the user has chosen. `number` counts the runs. */
static char *solution_name(const Planner *planner, size_t k, size_t index, size_t count,
                           int number) {
  Run *run = &planner->call->run;
  Method method = planner->options->request.method;
  const char *chosen = planner->options->save.column;
  if (chosen) return format_name(run, count > 1 ? "%s_%lld" : "%s", chosen, (sqlite3_int64)k);
  if (method_is_linkage(method)) return format_name(run, "clu%lld_%d", (sqlite3_int64)k, number);
  return format_name(run, "%s_%d", method == METHOD_KMEANS ? "qcl" : "cluster",
                     number + (int)index);
}

static bool any_exists(const ColumnPlan *plan) {
  for (size_t i = 0; i < plan->count; i++)
    if (plan->columns[i].exists) return true;
  return false;
}

bool plan_columns(Call *call, const Target *target, const FeatureList *features,
                  const Options *options, const Solution *solutions, size_t count,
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
