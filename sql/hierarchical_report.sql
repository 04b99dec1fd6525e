-- A report on a hierarchical cluster analysis, laid out as in SPSS. Set these first:
--
--   .parameter set :table     countries        a table or view
--   .parameter set :features  "gnp, farming"   its columns, or expressions
--   .parameter set :k         2                where to cut the tree
--   .parameter set :id        name             optional; rowid by default
--   .parameter set :linkage   average          optional; ward by default
--   .parameter set :options   '{"scale":"zscore"}'   optional; as for hclust_merges
--   .parameter set :lines     20               optional; the longest listing, 50 by default
--
-- It leaves the memberships in temp.report_members, and the output mode as box.

DROP TABLE IF EXISTS temp.report;
DROP TABLE IF EXISTS temp.report_members;
CREATE TEMP TABLE report AS
SELECT printf('SELECT %s, %s FROM "%w"', ifnull(:id, 'rowid'), :features, :table) AS source,
       printf('SELECT %s, (SELECT member_cluster FROM report_members WHERE member_id = +(%s)), %s
               FROM "%w"', ifnull(:id, 'rowid'), ifnull(:id, 'rowid'), :features, :table) AS labelled,
       ifnull(:options, '{}') AS options, ifnull(:lines, 50) AS lines;
CREATE TEMP TABLE report_members(member_id PRIMARY KEY, member_cluster, member_distance) WITHOUT ROWID;
INSERT INTO report_members SELECT id, cluster, distance FROM report, hclust(source, :linkage, :k, options);

.mode box
.print Case processing summary
SELECT count(member_cluster) AS valid, count(*) - count(member_cluster) AS missing, count(*) AS total
FROM report_members;

.print Agglomeration schedule
SELECT step AS stage, left_id AS "cluster 1", right_id AS "cluster 2", round(height, 3) AS height,
       round(within, 3) AS within, left_step AS "1 first at", right_step AS "2 first at",
       next_step AS "next stage"
FROM report, hclust_merges(source, :linkage, options)
WHERE clusters <= lines;

.print Cluster membership
SELECT member_id AS "case", member_cluster AS cluster FROM report_members
LIMIT (SELECT lines FROM report);

.print Cluster means
SELECT cluster, feature, size, ifnull(round(mean, 3), mode) AS mean, round(sd, 3) AS sd
FROM report, cluster_profile(labelled, json_patch(options,
  iif(json_extract(options, '$.metric') LIKE 'gower', '{}', '{"scale":null, "metric":null}')));

.print Dendrogram
.mode list
.headers off
SELECT plot_dendrogram(source, :linkage, json_set(options, '$.k', :k, '$.leaves', lines)) FROM report;
.mode box
DROP TABLE temp.report;
