"""Writes from_python.sql. Run from the top folder, with scikit-learn and SciPy installed."""

import numpy as np
import sklearn
from sklearn.cluster import KMeans

lines = [f"-- Written by from_python.py with scikit-learn {sklearn.__version__}"]


def emit(name, values, between="; "):
    text = between.join(f"{value:.13g}" for value in np.ravel(values))
    lines.append(f"INSERT INTO expected VALUES ('{name}', '{text}');")


iris = np.loadtxt("examples/iris.csv", delimiter=",", skiprows=1, usecols=range(4))
weights = 0.25 + np.arange(1, 151) % 7
fit = KMeans(3, init=iris[[0, 50, 100]], n_init=1, tol=0).fit(iris, sample_weight=weights)
emit("weighted labels", fit.labels_ + 1, " ")
emit("weighted within", fit.inertia_)
emit("weighted centers", fit.cluster_centers_)

with open("tests/reference/from_python.sql", "w") as out:
    out.write("\n".join(lines) + "\n")
