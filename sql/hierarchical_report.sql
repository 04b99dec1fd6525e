-- A report on a hierarchical cluster analysis, laid out as in SPSS. Set these first:
--
--   .parameter set :table     countries        a table, or a view with an :id
--   .parameter set :features  "gnp, farming"   its columns, or expressions
--   .parameter set :k         2                where to cut the tree
--   .parameter set :id        name             optional; rowid by default
--   .parameter set :linkage   average          optional; ward by default
--   .parameter set :options   '{"scale":"zscore"}'   optional; as for hclust_merges
--   .parameter set :lines     20               optional; the longest listing, 50 by default
--
-- It leaves the memberships in temp.cluster_report_cases, and the output mode as box.

.bail on
CREATE TEMP TABLE IF NOT EXISTS cluster_report_needs(
  given CONSTRAINT "set the parameters :table, :features and :k" CHECK (given IS NOT NULL));
INSERT INTO cluster_report_needs VALUES (:table || :features || :k);
DROP TABLE temp.cluster_report_needs;
DROP TABLE IF EXISTS temp.cluster_report;
DROP TABLE IF EXISTS temp.cluster_report_cases;
CREATE TEMP TABLE cluster_report AS
SELECT printf('SELECT %s, %s FROM %s', ifnull(:id, 'rowid'), :features, :table) AS source,
       printf('SELECT %s, (SELECT "its cluster" FROM cluster_report_cases WHERE "the case" = +(%s)), %s
               FROM %s', ifnull(:id, 'rowid'), ifnull(:id, 'rowid'), :features, :table) AS labelled,
       ifnull(:options, '{}') AS options, ifnull(:lines, 50) AS lines;
CREATE TEMP TABLE cluster_report_cases("the case" PRIMARY KEY, "its cluster", "its distance") WITHOUT ROWID;
INSERT INTO cluster_report_cases SELECT id, cluster, distance FROM cluster_report, hclust(source, :linkage, :k, options);

-- Figures get five digits, and the product with 0 keeps a NULL.
.mode box
.print Case processing summary
SELECT count("its cluster") AS valid, count(*) - count("its cluster") AS missing, count(*) AS total
FROM cluster_report_cases;

.print Agglomeration schedule
SELECT step AS stage, left_id AS "cluster 1", right_id AS "cluster 2", 0 * height + printf('%.5g', height) AS height,
       0 * within + printf('%.5g', within) AS within, left_step AS "1 first at", right_step AS "2 first at",
       next_step AS "next stage"
FROM cluster_report, hclust_merges(source, :linkage, options)
WHERE clusters <= lines;

.print Cluster membership
SELECT "the case" AS "case", "its cluster" AS cluster FROM cluster_report_cases
LIMIT (SELECT lines FROM cluster_report);

.print Cluster means
SELECT cluster, feature, size, ifnull(0 * mean + printf('%.5g', mean), mode) AS mean, 0 * sd + printf('%.5g', sd) AS sd
FROM cluster_report, cluster_profile(labelled, json_patch(options,
  iif(json_extract(options, '$.metric') LIKE 'gower', '{}', '{"scale":null, "metric":null}')));

.print Dendrogram
.mode list
.headers off
SELECT plot_dendrogram(source, :linkage, json_set(options, '$.k', :k, '$.leaves', min(lines, 2000))) FROM cluster_report;
.mode box
DROP TABLE temp.cluster_report;
