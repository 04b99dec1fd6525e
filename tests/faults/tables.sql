-- The tables of scenarios.sql. The large ones are just large enough for the kd-tree, the screens and threads.
CREATE TABLE numbers AS
WITH RECURSIVE states(n, state) AS (
  SELECT 0, 12345 UNION ALL SELECT n + 1, state * 48271 % 2147483647 FROM states LIMIT 12000)
SELECT n, state % 10007 / 1000.0 AS u FROM states;

CREATE TABLE small(id INTEGER PRIMARY KEY, label, x, y, w, word, comma, segment);
INSERT INTO small SELECT n + 1, char(97 + n % 3), u + n % 3 * 8, nullif(n * n % 7, 4 + (n > 2)), 1 + n % 2,
  iif(n % 4, 'Red', 'blue'), iif(n < 9, printf('%d,125', n), '0,5'), NULL FROM numbers WHERE n < 14;
CREATE TABLE keyed(a, b, x, PRIMARY KEY (a, b)) WITHOUT ROWID;
INSERT INTO keyed SELECT label, id, x FROM small;
CREATE VIEW xy AS SELECT id, x, y FROM small;
CREATE VIEW labelled AS SELECT id, label, x, y, w FROM small;
CREATE VIEW mixed AS SELECT label || id AS name, x, y, word FROM small;
CREATE VIEW cells AS SELECT id, 'x' AS feature, x AS value FROM small UNION ALL SELECT id, 2, w FROM small;
CREATE VIEW pairs AS SELECT a.id AS a, b.id AS b, abs(a.x - b.x) FROM small AS a, small AS b WHERE a.id < b.id AND b.id < 8;
CREATE TABLE models(table_name, column_name, model);
INSERT INTO models VALUES ('', 'gmm', cluster_model('xy', 'gmm', 2, '{"scale":"zscore"}')),
  ('', 'gower', cluster_model('mixed', 'dynamic_clouds', 2, '{"metric":"gower"}'));

CREATE TABLE large_2 AS SELECT n / 2 AS id, sum(u * (n % 2)) AS x, sum(u * (1 - n % 2)) AS y FROM numbers GROUP BY 1;
CREATE TABLE large_5 AS SELECT id, x + id % 3 * 4 AS a, y + id % 3 * 4 AS b, x * y / 9 AS c, id % 7 AS d, id % 11 AS e
FROM large_2 WHERE id < 2400;
CREATE TABLE large_40 AS SELECT n / 40 AS id, json_group_array(u + n / 40 % 3) AS v FROM numbers
WHERE n < 6000 GROUP BY 1;
DROP TABLE numbers;

-- A save to be replaced, with its record and a model elsewhere.
SELECT 1 WHERE cluster_save('small', 'x', 'kmedoids', 2, '{"column":"saved","also":"distance","model_table":"models"}') IS NULL;
