-- Inertia, choosing k, and a k-means report, on the eight points of the cluster analysis courses of
-- J. F. M. Pessanha and M. Lauretto.
.load build/clustering
CREATE TABLE points(x, y);
INSERT INTO points VALUES (1, 1), (1.5, 1.5), (5, 5.5), (6, 7), (1, 3), (1.5, 3.5), (5.5, 1), (6.5, 2);

.mode box
.print The centre of gravity and the total inertia
SELECT centroid(x, y) AS centre, inertia(x, y) AS total FROM points;

.print Within and between add up to that total for every k
SELECT k, within, "between", round(cs, 6) AS cs, round(silhouette, 6) AS silhouette, picked_by
FROM choose_k('SELECT rowid, x, y FROM points', 'kmeans', '{"k_max":4}');

.parameter set :table points
.parameter set :features "x, y"
.parameter set :k 2
.read sql/kmeans_report.sql

.mode list
.headers off
SELECT cluster_save('points', 'x, y', 'kmeans', 3);
SELECT plot_clusters('SELECT rowid, qcl_1, x, y FROM points', '{"width":60}');
