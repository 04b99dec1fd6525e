/* A method is a descriptor, and a line in the table of table.c. Code outside its folder
 * never asks which one it has. docs/architecture.md tells how to add one.
 *
 * Members that are left 0 give a method that takes k, gives each cluster a centre, and assigns a
 * new case to the nearest. */
#ifndef CLUSTERING_METHOD_H
#define CLUSTERING_METHOD_H

#include "core/prepare/dataset.h"
#include "core/result/model.h"
#include "core/result/partition.h"

typedef struct Method Method;

/* What to do where there are fewer distinct rows than k. */
typedef enum TooFew { TOO_FEW_ERROR, TOO_FEW_SKIP, TOO_FEW_REDUCE } TooFew;

typedef struct Request {
  const Method *method;
  const void *settings; /* the method's own struct of options */
  size_t k;             /* 0 where the method finds it */
  size_t k_min, k_max;  /* the range in which to choose it */
  uint64_t seed;
  TooFew too_few;
} Request;

/* Work that the fits of all k share, such as a tree. It starts a struct of the method's own. */
typedef struct Series {
  size_t largest_k;
} Series;

typedef enum OutputType {
  OUTPUT_REAL,
  OUTPUT_INTEGER,
  /* A flag for some of a point's equal rows: those with the smallest ids, up to this much weight.
   */
  OUTPUT_FIRST_ROWS
} OutputType;

/* A column that a method gives each row after id, cluster and distance. */
typedef struct Output {
  char *name;
  OutputType type;
} Output;

enum { PROBABILITY_OUTPUTS = 2 };

struct Method {
  const char *name;
  unsigned metric_traits; /* that it needs */
  int variant;            /* for the method's own use, where descriptors share their code */

  unsigned figures; /* a bit for each FitFigure that it gives choose_k */

  bool takes_no_k;     /* k must be NULL */
  bool chooses_k;      /* k may be 'auto' */
  bool has_no_centers; /* it then has a model only if it has `predict` */
  bool keeps_rows;     /* its model holds rows of the data, and so needs no means */
  /* Its outputs are "probability" and "log_density". Unless `outputs` is NULL, `predict` sets them,
   * and leaves k probabilities after the row. */
  bool has_probabilities;
  bool saves_k; /* see `column_stem` */

  const char *instead_of_k; /* NULL, or an option with which k must be NULL */

  Properties options;
  const void *defaults; /* NULL for all zeros */
  /* NULL, or it refuses options that do not go together, before any row is read. */
  bool (*check)(Run *run, const Request *request, const Metric *metric);

  const Output *outputs;
  size_t output_count;
  /* Saved columns are "<stem>_<run>", or with `saves_k` "<stem><k>_<run>". NULL is "cluster". */
  const char *column_stem;

  /* Gets a zeroed partition, and fills it as partition.h says. k is at most the number of points.
   * `series` is NULL unless it comes from `open_series`. */
  bool (*fit)(Run *run, const Dataset *dataset, const Request *request, const Series *series,
              Partition *partition);
  /* May be NULL. It may overwrite precomputed distances. Returns NULL on failure. */
  Series *(*open_series)(Run *run, const Dataset *dataset, const Request *request);

  /* The model's own members are a struct, zeroed at first, that `model->own` points to. `describe`
   * fills it after a fit. `prepare` checks it after it is read, and gets it ready for `predict`. */
  Properties members;
  bool (*describe)(Run *run, const Dataset *dataset, const Request *request,
                   const Partition *partition, Model *model);
  bool (*prepare)(Run *run, Model *model);
  /* The cluster of an embedded row, or NO_POINT for noise, and its distance as the user sees it.
   * The row starts a scratch of `model->scratch_size` doubles. It runs on any thread. */
  Closest (*predict)(const Model *model, const Kernels *kernels, double *row, double *outputs);
};

/* NULL past the last. */
const Method *method_at(size_t index);

static inline bool method_takes(const Method *method, const Metric *metric) {
  return metric_has(metric, method->metric_traits);
}

/* Fails with a message that says how many rows can be told apart. */
bool check_k(Run *run, size_t k, size_t distinct, const Metric *metric);
bool check_k_range(Run *run, size_t least, size_t most);
/* Precomputed distances may be 0 between different ids, which can't then be told apart. */
size_t count_told_apart(const Dataset *dataset);

/* NULL if the method has none, and on failure. */
const Series *series_open(Run *run, const Dataset *dataset, const Request *request);
/* Gives exactly k clusters, numbered and measured, or fails. `series` may be NULL. */
bool fit_partition(Run *run, const Dataset *dataset, const Request *request, const Series *series,
                   Partition *partition);
/* The same, but with regard to `too_few`. A fit that is skipped has no labels. */
bool fit_as_requested(Run *run, const Dataset *dataset, const Request *request,
                      const Series *series, Partition *partition);

#endif
