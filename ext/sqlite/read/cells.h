/* The one reader of cells: turns a row of SQL values into a row of numbers, for sources,
 * aggregates and scalars alike. It learns from the cells how wide each column is, and which mark
 * is decimal. */
#ifndef CLUSTERING_CELLS_H
#define CLUSTERING_CELLS_H

#include "core/data/points.h"
#include "sqlite/base/numeral.h"
#include "sqlite/read/blobs.h"
#include "sqlite/read/categories.h"

/* What means missing beside NULL, NA and the like: the option "missing_values". */
typedef struct MissingValues {
  Names words;
  double *numbers;
  size_t number_count;
} MissingValues;

static inline bool has_missing_values(const MissingValues *missing) {
  return missing->words.count + missing->number_count > 0;
}

typedef struct CellRules {
  Mark decimal;  /* named by the user; a cell with the other mark is an error */
  Mark habitual; /* settles doubts that no cell does */
  VectorType vector;
  bool trusts_vector;                  /* the type is not to be checked against the bits */
  bool expects_extremes;               /* so a huge or tiny float32 is no sign of another type */
  const MissingValues *missing_values; /* may be NULL */
  bool refuse_missing;
  bool any_magnitude; /* otherwise LARGEST_VALUE is the limit */
  /* NULL, or cells may be words, which are read as their codes. Listed columns hold nothing else.
   */
  Categories *categories;
  const bool *listed;
  size_t listed_count;
  bool words_need_wide_layout;
  bool from_model; /* only listed columns hold words, and an unknown word is -1 */
} CellRules;

/* The unit that a feature's cells have had so far. */
typedef struct Units {
  Unit unit;
  bool has_bare_number; /* other than 0, and without a unit */
} Units;

/* What the cells of one column have shown so far. */
typedef struct Column {
  uint32_t width; /* 0 until a cell has a value; a missing cell then takes one place */
  bool is_vector;
  bool is_unusual;        /* so that a plain number must be looked at twice */
  bool has_plain_text;    /* such as '870' */
  bool has_grouped_money; /* such as $1,200 */
  uint8_t certain_mark;
  bool has_na, has_long_word; /* of categories: 'NA', and a word that is not two capitals */
  Units units;
  double doubtful_point; /* 0, or a cell such as 12.000 */
  char *first_word;      /* NULL, or that cell and its place */
  BlobSample blobs;
} Column;

typedef struct CellReader {
  Call *call;
  CellRules rules;
  size_t column_count;
  char *const *names;    /* NULL for the arguments of a function ... */
  size_t first_argument; /* ... of which the first column is this one, counting from 1 */
  bool ends_with_weight;

  Column *columns;
  size_t capacity; /* in columns */

  /* The last row. */
  sqlite3_value *id; /* set by the caller, for messages; may be NULL */
  double *row;
  uint8_t *doubts; /* a Mark for each number, valid if `has_doubts`: see `settle_doubt` */
  size_t width;
  bool has_gaps, has_doubts;

  bool has_doubles;       /* some feature has come from other than a float32 or int8 vector */
  unsigned certain_marks; /* a bit for each Mark */
  unsigned blob_types;    /* a bit for each VectorType */
  bool any_doubts;
  bool any_odd_blobs;
  char *doubtful_comma; /* the first such cell and its place */
} CellReader;

/* The caller sets the fields up to `ends_with_weight`, and zeroes the rest. Starting again forgets
 * all that was learned, and keeps the memory. */
bool cells_start(CellReader *reader);
bool cells_read(CellReader *reader, sqlite3_value **cells);

typedef struct Description {
  char text[384];
} Description;

#define NAME_THE_VECTOR_TYPE                                                                       \
  "; name the elements' type with the option \"vector\", which may be \"float32\", \"float64\" "   \
  "or \"int8\", or store the vectors as float32"

/* Such as `column "x"` or `argument 2`. */
Description describe_column(const CellReader *reader, size_t column);

/* Judges what no single cell can tell, from all the cells so far, and fails if they are ambiguous
 * or of another type than was assumed. Gives the decimal mark that they imply: MARK_UNKNOWN if they
 * show none and none is needed. */
bool cells_review(CellReader *reader, Mark *decimal);
/* Whether only a later cell can settle the doubts so far. */
static inline bool cells_await_mark(const CellReader *reader) {
  return reader->any_doubts && !reader->certain_marks && !reader->rules.habitual;
}

/* Settles the doubts of the last row. */
void cells_settle_row(CellReader *reader, Mark decimal, double *out);

static inline size_t column_places(const Column *column) {
  return larger_size(column->width, 1);
}

/* Gives each of `features` its place in the row. A column that has only been missing may stand for
 * a vector, whose features then get NO_POINT. False if the row cannot have that many. */
bool cells_align(const CellReader *reader, size_t features, uint32_t *places);

#endif
