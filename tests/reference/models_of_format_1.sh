#!/bin/sh
# Wrote models_of_format_1.sql with release 0.1.0. Never run it again: those models must always load.
# Usage: models_of_format_1.sh LIBRARY
sqlite3 -bail :memory: <<END
.load $1
.import --csv examples/iris.csv iris
CREATE VIEW numbers AS SELECT rowid AS id, sepal_length AS a, petal_length AS b, petal_width AS c FROM iris;
CREATE VIEW weighed AS SELECT *, 1 + id % 3 AS w FROM numbers;
CREATE VIEW commas AS SELECT id, replace(a, '.', ',') AS a, b + 0 AS b, c + 0 AS c FROM numbers;
CREATE VIEW mixed AS SELECT id, a, b, iif(c + 0 > 1, 'wide', 'narrow') AS c FROM numbers;
CREATE TABLE fits(source, method, options);
INSERT INTO fits SELECT 'numbers', value, '{}' FROM json_each('["kmeans", "single", "complete", "average",
  "weighted", "centroid", "median", "ward", "divisive", "gmm", "kmedoids", "dynamic_clouds"]');
INSERT INTO fits VALUES ('numbers', 'kmeans', '{"metric":"mahalanobis"}'),
  ('numbers', 'kmeans', '{"metric":"cosine"}'), ('numbers', 'kmeans', '{"metric":"manhattan","scale":"robust"}'),
  ('numbers', 'average', '{"metric":"correlation"}'), ('numbers', 'complete', '{"metric":"chebyshev"}'),
  ('numbers', 'ward', '{"normalize":"mean","missing":"mean","preclusters":20}'),
  ('weighed', 'kmeans', '{"weight":"w","scale":"zscore"}'), ('commas', 'kmeans', '{"decimal":","}'),
  ('numbers', 'gmm', '{"covariance":"diag","scale":"range"}'), ('numbers', 'gmm', '{"covariance":"VEV","prior":true}'),
  ('mixed', 'kmedoids', '{"metric":"gower"}'), ('mixed', 'dynamic_clouds', '{"metric":"gower"}');
.print -- Written by models_of_format_1.sh. Each model, and the cluster and distance that it gave the case (6, 4, c).
.print CREATE TABLE stored(method, options, c, cluster, distance, model);
SELECT printf('INSERT INTO stored VALUES (%Q, %Q, %s, %d, %!.15g, %Q);', method, options, quote(c),
              cluster_predict(model, 6, 4, c), cluster_distance(model, 6, 4, c), model)
FROM (SELECT *, cluster_model(source, method, 3, options) AS model, iif(source = 'mixed', 'wide', 1.4) AS c FROM fits);
END
