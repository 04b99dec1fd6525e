-- Memberships in a table of their own, for a view or a virtual table, which can't take a column. Set
-- these first:
--
--   .parameter set :source   "SELECT customer, age, income FROM active_customers"
--   .parameter set :k        3
--   .parameter set :method   ward                   optional; kmeans by default, or gmm, kmedoids,
--                                                   dynamic_clouds or a linkage
--   .parameter set :options  '{"scale":"zscore"}'   optional
--
-- It creates cluster_members(id, cluster, distance), and leaves an existing table of that name alone.
-- The id has no type, so a join uses its index only if written with a plus: ON m.id = +v.customer.

.bail on
CREATE TABLE cluster_members AS
WITH chosen(method) AS (SELECT lower(ifnull(:method, 'kmeans')))
SELECT id, cluster, distance FROM chosen CROSS JOIN kmeans(:source, :k, :options)
WHERE method = 'kmeans'
UNION ALL SELECT id, cluster, distance FROM chosen CROSS JOIN gmm(:source, :k, :options)
WHERE method = 'gmm'
UNION ALL SELECT id, cluster, distance FROM chosen CROSS JOIN kmedoids(:source, :k, :options)
WHERE method = 'kmedoids'
UNION ALL SELECT id, cluster, distance FROM chosen CROSS JOIN dynamic_clouds(:source, :k, :options)
WHERE method = 'dynamic_clouds'
UNION ALL SELECT id, cluster, distance FROM chosen CROSS JOIN hclust(:source, method, :k, :options)
WHERE method NOT IN ('kmeans', 'gmm', 'kmedoids', 'dynamic_clouds');
CREATE UNIQUE INDEX IF NOT EXISTS cluster_members_id ON cluster_members(id);

SELECT cluster, count(*) AS size FROM cluster_members GROUP BY cluster;
