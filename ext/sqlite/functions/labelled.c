/* What the functions of a labelled source have in common. */
#include "sqlite/functions/functions.h"

bool load_labelled(Call *call, const Function *function, const Arguments *arguments,
                   Options *options, Labelled *labelled) {
  Source source;
  if (!read_request(call, function, arguments, options)) return false;
  options->source.labelled = true;
  options->space.measures_nothing = function->measures_nothing;
  options->space.keeps_rows = metric_has(options->space.metric, METRIC_IS_MIXED);
  if (!source_load(&source, call, &arguments->source, &options->source, &options->space,
                   &labelled->dataset))
    return false;
  labelled->ids = source.ids;
  labelled->labels = source.labels;
  labelled->spellings = source.categories.spellings;
  return labelled->dataset.rows > 0;
}
