-- Finds topics in float32 embeddings, and assigns new articles to them. The data is generated: see
-- data/generate.py. Each title names the topic that its vector was generated from.
.load build/clustering
.read examples/data/generated_embeddings.sql
CREATE TABLE arrivals AS SELECT * FROM articles WHERE rowid > 60;
DELETE FROM articles WHERE rowid > 60;

.mode box
.print Generated embeddings: how many topics?
SELECT k, round(silhouette, 2) AS silhouette
FROM choose_k('articles', 'kmeans', '{"metric":"cosine"}') WHERE recommended;
SELECT cluster_save('articles', 'embedding', 'kmeans', 4,
                    '{"metric":"cosine", "column":"topic", "model_table":"models"}') AS saved;

.print The most typical articles of each
.parameter set :source "SELECT title, embedding FROM articles"
.parameter set :model "(SELECT model FROM models WHERE column_name = 'topic')"
.parameter set :count 2
.read sql/typical_rows.sql

.print New articles, assigned by the stored model
SELECT id AS title, cluster AS topic, round(distance, 3) AS distance FROM cluster_assign('arrivals', :model);
