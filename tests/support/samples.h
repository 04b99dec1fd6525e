/* Seeded data for property tests, and the textbook tables. */
#ifndef TESTS_SAMPLES_H
#define TESTS_SAMPLES_H

#include "support/harness.h"

typedef enum Shape {
  SHAPE_GROUPS,
  SHAPE_UNIFORM,
  SHAPE_LATTICE,  /* small integers, full of ties and duplicates */
  SHAPE_OUTLIERS, /* tight groups, and a few rows a million times farther out */
  SHAPE_OFFSET,   /* far from the origin */
  SHAPE_COUNT
} Shape;

typedef struct Sample {
  size_t rows, features;
  double *values;
  const char *columns; /* "x0, x1, ...", or "v" for a vector */
  const char *source;  /* quoted, ready to be an argument */
} Sample;

/* Replaces the table t(id, ...), whose ids count from 1. A vector is a BLOB of float32. */
Sample make_sample(Shape shape, size_t rows, size_t features, uint64_t seed, bool as_vector);
/* A JSON array of rows. */
const char *json_rows(const double *values, size_t rows, size_t features);
/* Every column of every row. */
void fetch_numbers(const char *sql, double *numbers, size_t count);

/* Tables eight(x, y), four(name, x, y), retailers, iris, R's data sets, and expected(name,
 * value). */
void make_textbook_tables(void);
#define IRIS_FEATURES "sepal_length, sepal_width, petal_length, petal_width"
#define IRIS "'SELECT rowid, " IRIS_FEATURES " FROM iris'"
/* What R or scikit-learn gave: see tests/reference. */
const char *expected(const char *name);

/* A quoted source with one feature, whose ids count from 1. */
const char *line_of(const char *values);
/* Each row's cluster in the order of the ids, such as "1 1 2". */
const char *labels_of(const char *call);
#define assert_labels(call, labels) check_text(labels_of(call), labels, call, __FILE__, __LINE__)

#endif
