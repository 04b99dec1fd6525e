-- A trigger that labels each new row from the model that cluster_save stored. Set these first:
--
--   .parameter set :table        customers
--   .parameter set :features     "age, income"    as they were given to cluster_save, but no weight
--   .parameter set :column       qcl_1
--   .parameter set :model_table  cluster_models   or the table that the option "model_table" named
--
-- From then on, every program that inserts into the table must load the extension. The trigger is named
-- "label <table>.<column>", and replaces one of that name. It reads the model each time, so saving again
-- renews it. A trigger can't take parameters, so its text goes through the file
-- label_new_rows.generated.sql, in the current folder.

.bail on
DROP TABLE IF EXISTS temp.cluster_trigger_needs;
DROP VIEW IF EXISTS temp.cluster_trigger_features;
CREATE TEMP TABLE cluster_trigger_needs(
  given CONSTRAINT "set the parameters :table, :features, :column and :model_table" CHECK (given IS NOT NULL),
  model CONSTRAINT "no model is stored for this table and column" CHECK (model IS NOT NULL) DEFAULT '',
  fits CONSTRAINT ":features must be the model's features, in its order" CHECK (fits) DEFAULT 1);
INSERT INTO cluster_trigger_needs(given) VALUES (:table || :features || :column || :model_table);

.mode list
.headers off
.once label_new_rows.generated.sql
WITH wording AS (
  SELECT printf('"%w"', :table) AS target, printf('"label %w.%w"', :table, :column) AS name,
         printf('(SELECT model FROM "%w" WHERE table_name = %Q AND column_name = %Q)',
                :model_table, :table, :column) AS model,
         ifnull((SELECT group_concat(printf('"%w" IS NEW."%w"', name, name), ' AND ')
                 FROM pragma_table_info(:table)
                 WHERE pk AND EXISTS (SELECT 1 FROM pragma_index_info(:table))),
                'rowid = NEW.rowid') AS this_row),
labelling AS (
  SELECT *, printf('UPDATE %s SET "%w" = cluster_predict(%s, %s)', target, :column, model, :features) AS label
  FROM wording)
SELECT printf('UPDATE cluster_trigger_needs SET model = %s;', model)
  || printf('
CREATE TEMP VIEW cluster_trigger_features AS SELECT %s FROM %s;', :features, target)
  || '
UPDATE cluster_trigger_needs SET fits = (
  SELECT count(*) <> json_array_length(model, ''$.features'') OR min(lower(replace(name, '' '', '''')) =
    lower(replace(json_extract(model, printf(''$.features[%d]'', cid)), '' '', '''')))
  FROM pragma_table_info(''cluster_trigger_features''));'
  || printf('
SELECT 1 FROM (SELECT cluster_predict(%s, %s) AS label FROM %s LIMIT 1) WHERE label < 0;', model, :features, target)
  || printf('
%s WHERE 0;
DROP TRIGGER IF EXISTS %s;', label, name)
  || printf('
CREATE TRIGGER %s AFTER INSERT ON %s BEGIN
  %s WHERE %s;
END;', name, target, label, this_row)
FROM labelling;
.read label_new_rows.generated.sql
DROP TABLE temp.cluster_trigger_needs;
DROP VIEW temp.cluster_trigger_features;
