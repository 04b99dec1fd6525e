-- Prints docs/reference.md from cluster_help. The tests check that the page is up to date.
CREATE TEMP VIEW lines AS
SELECT name, kind, key AS place, substr(value, 1, instr(value, ':') - 1) AS option,
       substr(value, instr(value, ':') + 2) AS meaning
FROM cluster_help, json_each('[' || replace(json_quote(options), '\n', '","') || ']') WHERE value NOTNULL;

.print '# Function reference'
.print
.print 'This is `SELECT * FROM cluster_help` as a page. A `table` function goes after FROM. The first column of a'
.print '[source](sources.md) is the id, and a labelled source has the cluster next.'
SELECT printf('
## %s%s

`%s`: %s. %s
', name, iif(name = 'inertia', ' (' || kind || ')', ''), signature, kind, description)
  || ifnull('
- Columns: ' || columns, '')
  || ifnull('
- Options: ' || (SELECT group_concat('`' || option || '`', ', ')
                 FROM (SELECT DISTINCT option FROM lines WHERE name = help.name AND kind = help.kind)), '')
  || printf('
- Example: `%s`', example)
FROM cluster_help AS help;

.print
.print '## Options'
.print
.print 'Where a function takes a method, only the options of that method apply. Each takes only some metrics.'
.print
.print '| Option | Values |'
.print '|---|---|'
SELECT printf('| `%s`%s | %s |', option,
  iif(count(*) OVER (PARTITION BY option) > 1, printf(', as in `%s`', (SELECT name FROM lines AS first
      WHERE (first.option, first.meaning) = (lines.option, lines.meaning))), ''), meaning)
FROM lines
WHERE option <> 'metric' OR name = 'hclust' GROUP BY option, meaning;
