-- A report on a k-means cluster analysis, laid out as in SPSS. Set these first:
--
--   .parameter set :table     customers        a table or view
--   .parameter set :features  "age, income"    its columns, or expressions
--   .parameter set :k         3
--   .parameter set :id        name             optional; rowid by default
--   .parameter set :options   '{"scale":"zscore"}'   optional; as for kmeans
--   .parameter set :lines     20               optional; the longest listing, 50 by default
--
-- It leaves the memberships in temp.report_members, and the output mode as box.

DROP TABLE IF EXISTS temp.report;
DROP TABLE IF EXISTS temp.report_members;
CREATE TEMP TABLE report AS
SELECT source, cluster_model(source, 'kmeans', :k, :options) AS model,
       printf('SELECT %s, (SELECT member_cluster FROM report_members WHERE member_id = +(%s)), %s
               FROM "%w"', id, id, :features, :table) AS labelled,
       json_remove(ifnull(:options, '{}'), '$.init', '$.restarts', '$.max_iter', '$.tol', '$.seed')
         AS options
FROM (SELECT id, printf('SELECT %s, %s FROM "%w"', id, :features, :table) AS source
      FROM (SELECT ifnull(:id, 'rowid') AS id));
CREATE TEMP TABLE report_members(member_id PRIMARY KEY, member_cluster, member_distance) WITHOUT ROWID;
INSERT INTO report_members SELECT id, cluster, distance FROM report, cluster_assign(source, model);

.mode box
.print Case processing summary
SELECT json_extract(model, '$.rows') AS valid, json_extract(model, '$.skipped') AS missing,
       iif(json_extract(model, '$.converged'), 'yes', 'no') AS converged,
       round(json_extract(model, '$.between') / json_extract(model, '$.total'), 3) AS explained
FROM report;

.print Final cluster centres
SELECT cluster, feature, round(value, 3) AS centre FROM report, cluster_centers(model);

.print Distances between final cluster centres
SELECT left_id AS cluster, right_id AS other, round(distance, 3) AS distance
FROM distance_matrix('
  SELECT center.key + 1, cell.key,
         ifnull(cell.value / ifnull(json_extract(model, printf(''$.spreads[%d]'', cell.key)), 1), 0)
  FROM report, json_each(model, ''$.centers'') AS center, json_each(center.value) AS cell',
  '{"layout":"long"}');

.print ANOVA
SELECT feature, round(between_ms, 3) AS "cluster mean square", between_df AS df,
       round(within_ms, 3) AS "error mean square", within_df AS df, round(f, 3) AS F,
       round(p, 3) AS "sig."
FROM report, cluster_anova(labelled, json_remove(options, '$.metric'));
.print The clusters were chosen to differ, so F only ranks the features, and tests nothing.

.print Number of cases in each cluster
SELECT DISTINCT cluster, size AS cases FROM report, cluster_centers(model);

.print Cluster membership
SELECT member_id AS "case", member_cluster AS cluster, round(member_distance, 3) AS distance
FROM report_members LIMIT ifnull(:lines, 50);
DROP TABLE temp.report;
