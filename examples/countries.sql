-- Ward's tree and two medoids for the twelve countries of the European Union in 1993: GNP per head, and
-- the percentage working in agriculture. The figures are Eurostat's (1994), from R's cluster package.
.load build/clustering
CREATE TABLE countries(name, gnp, farming);
INSERT INTO countries VALUES
  ('B', 16.8, 2.7), ('DK', 21.3, 5.7), ('D', 18.7, 3.5), ('GR', 5.9, 22.2),
  ('E', 11.4, 10.9), ('F', 17.8, 6), ('IRL', 10.9, 14), ('I', 16.6, 8.5),
  ('L', 21, 3.5), ('NL', 16.4, 4.3), ('P', 7.8, 17.4), ('UK', 14, 2.3);

SELECT plot_dendrogram('countries', 'ward', '{"k":2, "axis":"inertia_gain", "title":"Ward''s tree"}');

.mode box
.print The clusters of the two medoids
SELECT group_concat(iif(is_representative, id, NULL)) AS medoid, group_concat(id, ' ') AS members,
       round(sum(distance), 3) AS distance
FROM kmedoids('countries', 2) GROUP BY cluster;
