-- Groups daily load curves by their shape into 8 typologies, and draws them. The data is generated:
-- see data/generate.py. The file has semicolons between its cells, and decimal commas.
.load build/clustering
.mode csv
.separator ;
.import examples/data/generated_load_curves.csv curves

-- Dividing each curve by its mean leaves its shape. Ward's tree gives k-means its start.
.parameter set :hours "h0, h1, h2, h3, h4, h5, h6, h7, h8, h9, h10, h11, h12, h13, h14, h15, h16, h17, h18, h19, h20, h21, h22, h23"
.mode list
.print Generated load curves
SELECT cluster_save('curves', :hours, 'kmeans', 8,
                    '{"normalize":"mean", "init":"ward", "column":"typology"}');

-- With "format":"svg", writefile('typologies.svg', ...) saves the picture for a report.
SELECT plot_profiles(printf('SELECT meter, typology, %s FROM curves', :hours),
                     '{"normalize":"mean", "title":"Load by hour, as a multiple of the daily mean"}');

.mode box
.print The typologies, against the kinds that the curves were generated from
SELECT typology, kind, count(*) AS meters FROM curves GROUP BY typology, kind;
