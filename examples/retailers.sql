-- A hierarchical report on six retailers (Reis, 2001), as in the cluster analysis courses of
-- J. F. M. Pessanha and M. Lauretto: z-scores, squared Euclidean distance and average linkage.
.load build/clustering
CREATE TABLE retailers(name, stores, area, food, sales);
-- The sales are as printed, with points for thousands. The option "decimal" says so.
INSERT INTO retailers VALUES
  ('Modelo', 42, 830, 95, '12.000'), ('Pingo Doce', 33, 1215, 92, '11.500'),
  ('Feira Nova', 1, 6000, 70, '18.500'), ('Supa/Jumbo', 6, 5675, 63, '21.400'),
  ('Minipreço', 31, 288, 98, '870'), ('Continente', 4, 885, 65, '23.100');

.parameter set :table retailers
.parameter set :id name
.parameter set :features "stores, area, food, sales"
.parameter set :linkage average
.parameter set :k 2
.parameter set :options '{"scale":"zscore", "metric":"sqeuclidean", "decimal":","}'
.read sql/hierarchical_report.sql

.print The largest jump in height
SELECT k, round(jump, 3) AS jump
FROM choose_k('retailers', 'average', json_set(:options, '$.rule', 'jump')) WHERE recommended;
