-- A report on a k-means cluster analysis, laid out as in SPSS. Set these first:
--
--   .parameter set :table     customers        a table, or a view with an :id
--   .parameter set :features  "age, income"    its columns, or expressions
--   .parameter set :k         3
--   .parameter set :id        name             optional; rowid by default
--   .parameter set :options   '{"scale":"zscore"}'   optional; as for kmeans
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
SELECT source, cluster_model(source, 'kmeans', :k, :options) AS model,
       printf('SELECT %s, (SELECT "its cluster" FROM cluster_report_cases WHERE "the case" = +(%s)), %s
               FROM %s', id, id, :features, :table) AS labelled,
       json_remove(ifnull(:options, '{}'), '$.init', '$.restarts', '$.max_iter', '$.tol', '$.seed')
         AS options
FROM (SELECT id, printf('SELECT %s, %s FROM %s', id, :features, :table) AS source
      FROM (SELECT ifnull(:id, 'rowid') AS id));
CREATE TEMP TABLE cluster_report_cases("the case" PRIMARY KEY, "its cluster", "its distance") WITHOUT ROWID;
INSERT INTO cluster_report_cases SELECT id, cluster, distance FROM cluster_report, cluster_assign(source, model);

-- Figures get five digits, and the product with 0 keeps a NULL.
.mode box
.print Case processing summary
SELECT json_extract(model, '$.rows') AS valid, json_extract(model, '$.skipped') AS missing,
       iif(json_extract(model, '$.converged'), 'yes', 'no') AS converged,
       round(json_extract(model, '$.between') / json_extract(model, '$.total'), 3) AS explained
FROM cluster_report;

.print Final cluster centres
SELECT cluster, feature, 0 * value + printf('%.5g', value) AS centre FROM cluster_report, cluster_centers(model);

.print Euclidean distances between final cluster centres, after any scaling
SELECT left_id AS cluster, right_id AS other, 0 * distance + printf('%.5g', distance) AS distance
FROM distance_matrix('
  SELECT center.key + 1, cell.key,
         ifnull(cell.value / ifnull(json_extract(model, printf(''$.spreads[%d]'', cell.key)), 1), 0)
  FROM cluster_report, json_each(model, ''$.centers'') AS center, json_each(center.value) AS cell',
  '{"layout":"long"}');

.print ANOVA
SELECT feature, 0 * between_ms + printf('%.5g', between_ms) AS "cluster mean square", between_df AS df,
       0 * within_ms + printf('%.5g', within_ms) AS "error mean square", within_df AS df, round(f, 3) AS F,
       round(p, 3) AS "sig."
FROM cluster_report, cluster_anova(labelled, json_remove(options, '$.metric'));
.print The clusters were chosen to differ, so F only ranks the features, and tests nothing.

.print Number of cases in each cluster
SELECT DISTINCT cluster, size AS cases FROM cluster_report, cluster_centers(model);

.print Cluster membership
SELECT "the case" AS "case", "its cluster" AS cluster, 0 * "its distance" + printf('%.5g', "its distance") AS distance
FROM cluster_report_cases LIMIT ifnull(:lines, 50);
DROP TABLE temp.cluster_report;
