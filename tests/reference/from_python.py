"""Writes from_python.sql. Run from the top folder, after from_r.R, with scikit-learn."""

import sqlite3

import numpy as np
import scipy
import sklearn
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist
from scipy.stats import f_oneway
from sklearn import metrics
from sklearn.cluster import KMeans

lines = [
    f"-- Written by from_python.py with scikit-learn {sklearn.__version__},"
    f" SciPy {scipy.__version__}"
]


def emit(name, values, between="; "):
    text = between.join(f"{value:.13g}" for value in np.ravel(values))
    lines.append(f"INSERT INTO expected VALUES ('{name}', '{text}');")


iris = np.loadtxt("examples/iris.csv", delimiter=",", skiprows=1, usecols=range(4))
weights = 0.25 + np.arange(1, 151) % 7
fit = KMeans(3, init=iris[[0, 50, 100]], n_init=1, tol=0).fit(iris, sample_weight=weights)
emit("weighted labels", fit.labels_ + 1, " ")
emit("weighted within", fit.inertia_)
emit("weighted centers", fit.cluster_centers_)

db = sqlite3.connect(":memory:")
with open("tests/reference/from_r.sql") as tables:
    db.executescript("CREATE TABLE expected(name, value);" + tables.read())
arrests = np.array([row[1:] for row in db.execute("SELECT * FROM arrests ORDER BY name")])
z = (arrests - arrests.mean(axis=0)) / arrests.std(axis=0, ddof=1)
emit("scipy ward matrix", linkage(z, "ward"))
for method in ("centroid", "median"):
    emit(f"scipy {method} euclidean", linkage(z, method)[:, 2])
for method in ("single", "complete", "average", "weighted"):
    for metric in ("euclidean", "sqeuclidean", "manhattan", "mahalanobis", "correlation", "cosine"):
        distances = pdist(z, "cityblock" if metric == "manhattan" else metric)
        emit(f"scipy {method} {metric}", linkage(distances, method)[:, 2])
emit("scipy single chebyshev", linkage(z, "single", "chebyshev")[:, 2])

species = np.arange(150) // 50
for metric in ("euclidean", "sqeuclidean", "manhattan", "chebyshev", "cosine", "correlation"):
    emit(f"silhouette {metric}", metrics.silhouette_samples(iris, species, metric=metric))
indices = (metrics.silhouette_score, metrics.calinski_harabasz_score, metrics.davies_bouldin_score)
emit("indices", [index(iris, species) for index in indices], "|")
emit("adjusted rand", metrics.adjusted_rand_score(species, iris[:, 2].astype(int)))
for name, labels in (("species", species), ("remainder", np.arange(1, 151) % 7)):
    emit(f"anova {name}", f_oneway(*(iris[labels == j] for j in set(labels))).pvalue)

with open("tests/reference/from_python.sql", "w") as out:
    out.write("\n".join(lines) + "\n")
