-- Is Iris virginica one population or two? Gaussian mixtures of sepal and petal length, without the
-- outlier in row 107. The measurements are Edgar Anderson's (1935), as shipped with R.
.load build/clustering
.import --csv examples/iris.csv iris
CREATE VIEW virginica AS
SELECT rowid AS id, sepal_length, petal_length FROM iris WHERE species = 'virginica' AND rowid <> 107;

.mode box
.print A second component raises the likelihood, but not enough for its six parameters
SELECT k, round(loglik, 2) AS loglik, parameters, round(bic, 2) AS bic, best
FROM gmm_select('virginica', '{"covariance":"full", "k_max":2}');

.print Nor does the bootstrap test reject one component
SELECT k, round(statistic, 1) AS statistic, iif(p > 0.05, 'no', 'yes') AS rejected
FROM gmm_lrt('virginica', '{"covariance":"full"}');
