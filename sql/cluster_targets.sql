-- A target for each cluster: a percentile of its members' values. Set these first:
--
--   CREATE TEMP VIEW cluster_values(cluster, value) AS SELECT segment, outage FROM sets;
--   .parameter set :percentile 20      from 0 to 100
--   .parameter set :decimal    ,       optional; the decimal mark of values that are text
--
-- It fills temp.cluster_targets(cluster, size, target). Missing values are left out, and the
-- percentile lies between two values as in R's quantile() and a spreadsheet's PERCENTILE.

.bail on
-- An aggregate sees the whole column, and so refuses text that could be read in two ways.
SELECT 1 FROM cluster_values WHERE :decimal IS NULL GROUP BY NULL HAVING inertia(value) < 0;
DROP TABLE IF EXISTS temp.cluster_targets;
CREATE TEMP TABLE cluster_targets(cluster PRIMARY KEY, size INTEGER, target REAL,
  percentile CONSTRAINT "set :percentile to a number from 0 to 100"
    CHECK (ifnull(percentile BETWEEN 0 AND 100, 0)));

WITH numbers AS (SELECT cluster, cluster_number(value, :decimal) AS value FROM cluster_values),
ranked AS (
  SELECT cluster, value, row_number() OVER (PARTITION BY cluster ORDER BY value) - 1 AS place,
         (count(*) OVER (PARTITION BY cluster) - 1) * :percentile / 100.0 AS position
  FROM numbers WHERE cluster IS NOT NULL AND value IS NOT NULL)
INSERT INTO cluster_targets
SELECT cluster, count(*), total(value * max(1 - abs(place - position), 0)), :percentile
FROM ranked GROUP BY cluster;

SELECT cluster, size, round(target, 3) AS target FROM cluster_targets ORDER BY cluster;
