-- Clusters Fisher's iris and writes the memberships back into the table.
-- Run it from the top folder: sqlite3 :memory: < examples/iris.sql
-- The measurements are Edgar Anderson's (1935), as published by R. A. Fisher (1936) and shipped with R.
.load build/clustering
.import --csv examples/iris.csv iris
.mode box

ALTER TABLE iris ADD COLUMN segment INTEGER;
UPDATE iris SET segment = k.cluster
FROM kmeans('SELECT rowid, sepal_length, sepal_width, petal_length, petal_width FROM iris', 3) AS k
WHERE k.id = iris.rowid;

.print Three clusters, against the species
SELECT segment, species, count(*) AS flowers FROM iris GROUP BY segment, species;

.print Their inertia
SELECT cluster, size, round(within, 3) AS within, round("between", 3) AS "between"
FROM inertia('SELECT rowid, segment, sepal_length, sepal_width, petal_length, petal_width FROM iris');

.print A new flower
SELECT cluster_predict(model, 6.9, 3.1, 5.8, 2.2) AS segment
FROM (SELECT kmeans_fit(3, sepal_length, sepal_width, petal_length, petal_width) AS model FROM iris);
