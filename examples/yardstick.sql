-- Yardstick regulation: groups 6,000 sets of electricity consumers by five attributes, and gives each
-- the outage target that the best fifth of its group meets. The data is generated, right here.
.load build/clustering

-- Seven numbers for each set, from a linear congruential generator, made logistic.
CREATE TEMP TABLE draws AS
WITH RECURSIVE states(n, state) AS (
  SELECT 0, 20240229 UNION ALL SELECT n + 1, state * 48271 % 2147483647 FROM states LIMIT 6000 * 7)
SELECT n / 7 + 1 AS id, n % 7 AS place, ln(state / (2147483647.0 - state)) / 1.8 AS z FROM states;
CREATE TABLE sets AS
WITH wide AS (
  SELECT id, sum(z * (place = 0)) AS rural, sum(z * (place = 1)) AS large, sum(z * (place = 2)) AS a,
         sum(z * (place = 3)) AS b, sum(z * (place = 4)) AS c, sum(z * (place = 5)) AS d,
         sum(z * (place = 6)) AS luck
  FROM draws GROUP BY id)
SELECT id, round(exp(6 + 1.1 * rural + 0.5 * large + 0.3 * a), 1) AS area,
       round(exp(5.5 + 0.6 * rural + 0.6 * large + 0.2 * b), 1) AS network,
       round(exp(9 - 0.5 * rural + 0.8 * large)) AS consumers,
       round(exp(10 - 0.6 * rural + 0.8 * large + 0.3 * c)) AS power,
       round(exp(8 - 0.8 * rural + 0.9 * large + 0.3 * d)) AS energy,
       round(exp(2.5 + 0.5 * rural + 0.3 * luck), 2) AS outage_hours
FROM wide;

-- The attributes are skewed, so their logarithms are clustered, as z-scores.
.parameter set :features "ln(area), ln(network), ln(consumers), ln(power), ln(energy)"
CREATE TEMP TABLE candidates AS
SELECT k, explained, recommended
FROM choose_k(printf('SELECT id, %s FROM sets', :features), 'kmeans',
              '{"scale":"zscore", "rule":"explained", "threshold":0.8, "k_max":20}');

.mode box
.print Generated consumer sets: the least k that explains 80% of the inertia
SELECT k, round(explained, 3) AS explained, recommended FROM candidates
WHERE abs(k - (SELECT k FROM candidates WHERE recommended)) <= 1;
SELECT cluster_save('sets', :features, 'kmeans', (SELECT k FROM candidates WHERE recommended),
                    '{"scale":"zscore", "column":"peer_group"}') AS saved;

.print Outage targets, in hours a year
CREATE TEMP VIEW cluster_values(cluster, value) AS SELECT peer_group, outage_hours FROM sets;
.parameter set :percentile 20
.read sql/cluster_targets.sql

.print The sets that are farthest from their targets
SELECT id, peer_group, outage_hours, round(target, 2) AS target
FROM sets JOIN cluster_targets ON cluster = peer_group ORDER BY outage_hours / target DESC LIMIT 3;
