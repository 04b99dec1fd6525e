-- A trigger that labels each new row from the model that cluster_save stored. Set these first:
--
--   .parameter set :table        customers
--   .parameter set :features     "age, income"    as they were given to cluster_save, but no weight
--   .parameter set :column       qcl_1
--   .parameter set :model_table  models
--
-- From then on, every program that inserts into the table must load the extension. The trigger reads
-- the model each time, so saving again renews it. A trigger can't take parameters, so its text goes
-- through the file label_new_rows.generated.sql, in the current folder.

.mode list
.headers off
.once label_new_rows.generated.sql
WITH wording AS (
  SELECT printf('(SELECT model FROM "%w" WHERE table_name = %Q AND column_name = %Q)',
                :model_table, :table, :column) AS model,
         ifnull((SELECT group_concat(printf('"%w" IS NEW."%w"', name, name), ' AND ')
                 FROM pragma_table_info(:table)
                 WHERE pk AND EXISTS (SELECT 1 FROM pragma_index_info(:table))),
                'rowid = NEW.rowid') AS this_row)
-- No line ends between these statements, so the shell stops at the first error, and makes no trigger
-- unless a row can be labelled.
SELECT printf('SELECT ''The model has '' || count(DISTINCT cluster) || '' clusters.''
               FROM cluster_centers(ifnull(%s, ''no model is stored for this column''));  SELECT 1
               FROM (SELECT "%w"."%w", cluster_predict(%s, %s) AS label FROM "%w" LIMIT 1) WHERE label < 0;  CREATE TRIGGER
               "%w" AFTER INSERT ON "%w" BEGIN
                 UPDATE "%w" SET "%w" = cluster_predict(%s, %s) WHERE %s;
               END;',
              model, :table, :column, model, :features, :table,
              :table || '_' || :column, :table, :table, :column, model, :features, this_row)
FROM wording;
.read label_new_rows.generated.sql
