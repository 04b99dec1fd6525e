-- Writes a first corpus for each target, and a dictionary, under the current folder. A seed's first
-- byte chooses the call, so each text is written once for every call.
CREATE TABLE seeds(target, text);
INSERT INTO seeds SELECT 'models', model FROM stored;
INSERT INTO seeds SELECT 'options', options FROM stored;
INSERT INTO seeds VALUES
  ('options', '{"k":2,"init":[[1,2,3],[4,5,6]],"max_iter":3,"tol":0.1}'),
  ('options', '{"height":2.5,"title":"é","width":44,"leaves":3}'),
  ('options', '{"column":"c","replace":true,"also":["distance"],"model_table":"temp.m"}'),
  ('cells', replace('1,5|2|1.234,5|NA| 7 |1e3|-0,25|12.000', '|', char(10))),
  ('options', '{"exclude":["id","a"],"missing_values":["?",-999,1.5],"checks":false,"too_few":"reduce"}'),
  ('options', CAST(x'CC0D77746F6F5F66657747736B6970' AS TEXT)),
  ('models', CAST(x'CC1667666F726D61741332176B7B23313033323030' AS TEXT)),
  ('cells', replace('$1,200.50|12%|R$ 1.200,5|TRUE|1 200,5|(5 €)|2024-01-31|#N/A', '|', char(10))),
  ('cells', char(3) || CAST(x'7B23313033323030' AS TEXT)),
  ('source', '*, t.*, (SELECT max("b") FROM t) AS m'), ('source', 'SELECT id, "aa", $v(x) FROM t WHERE b IN ("x")'),
  ('cells', replace('1|2|2|1|3|1.5|1|4', '|', char(10))),
  ('cells', replace('a|[1,2]|b|[3,null]|a|[0,1]|b|', '|', char(10))),
  ('vectors', '[1,2][3,4][5,6][0,0][1,1][9,8][7,7][2,1]'),
  ('vectors', hex(zeroblob(16)) || lower(hex('The quick brown '))),
  ('source', 't'), ('source', 'main."t"'), ('source', '/* */ SELECT id, a, ? FROM t; -- end'),
  ('source', 'WITH w AS (VALUES (1, 2, 3)) SELECT * FROM w'), ('source', 'WITH w AS (SELECT 1) DELETE FROM t'),
  ('source', 'SELECT 1, 2; ATTACH '':memory:'' AS other');
SELECT count(writefile(printf('%s/seed-%d-%d', target, seeds.rowid, value), char(value) || text)) || ' seeds'
FROM seeds, generate_series(1, 20);

-- Every option's name and every word in quotes in the help, and the members of the models.
WITH words(word) AS (
  SELECT key FROM stored, json_each(model)
  UNION SELECT value FROM cluster_help,
    json_each('[' || replace(replace(json_quote(char(10) || options), '\"', '","'), '\n', '","') || ']'))
SELECT writefile('dictionary', group_concat(printf('"\"%s\""', word), char(10))) || ' bytes of words'
FROM (SELECT DISTINCT substr(word, 1, instr(word || ':', ':') - 1) AS word FROM words)
WHERE word NOT GLOB '*[^a-zA-Z0-9_+]*';
