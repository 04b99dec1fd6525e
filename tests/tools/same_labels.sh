#!/bin/sh
# Runs the scenarios with another platform's library and shell, and compares them with this system's.
# Usage: same_labels.sh LIBRARY SHELL_COMMAND...
set -eu
library=$1
shift

# The shells print numbers differently, so only whole numbers and text are compared.
script() {
  echo ".load $1"
  echo ".mode list"
  cat tests/faults/tables.sql
  # Saves come last, as they add columns.
  sed -n "s/^SELECT \* FROM \(kmeans\|ward\|hclust\|gmm\|kmedoids\|dynamic_clouds\)(\(.*\)/SELECT id, cluster FROM \1(\2;/p
          s/^SELECT \(plot_.*\)/SELECT hex(\1);/p" tests/faults/scenarios.sql
  sed -n "s/^SELECT cluster_save.*/&;/p" tests/faults/scenarios.sql
}

folder=$(dirname "$library")
script build/clustering | sqlite3 -bail :memory: >"$folder/expected.txt"
script "$library" | "$@" -bail :memory: | tr -d '\r' >"$folder/found.txt"
cmp "$folder/expected.txt" "$folder/found.txt"
echo "ok: $(wc -l <"$folder/found.txt") lines agree"
