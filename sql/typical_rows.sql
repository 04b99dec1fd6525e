-- The most typical rows of each cluster: those nearest to its centre. Set these first:
--
--   .parameter set :source  "SELECT name, age, income FROM customers"
--   .parameter set :model   "(SELECT model FROM models WHERE column_name = 'qcl_1')"
--   .parameter set :count   5      optional; 3 by default

.bail on
SELECT cluster, place, id, round(distance, 3) AS distance
FROM (SELECT cluster, id, distance,
             row_number() OVER (PARTITION BY cluster ORDER BY distance, id) AS place
      FROM cluster_assign(:source, ifnull(:model, 'the parameter :model is not set'))
      WHERE cluster IS NOT NULL)
WHERE place <= ifnull(:count, 3)
ORDER BY cluster, place;
