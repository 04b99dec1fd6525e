"""The exact silhouette against scikit-learn's, on the labels of k-means."""

from functools import partial

import inputs
import numpy as np
from harness import Input, Verdict, time_peer
from sklearn.metrics import silhouette_samples


def silhouette(shape, rows, features, k):
    data = Input(shape, rows, features, k)
    fit = f"kmeans({data.source}, {k})"
    labels = data.time(f"SELECT cluster FROM {fit}").rows[:, 0]
    ours = data.time(
        "SELECT width FROM silhouette('labelled')",
        setup=f"""CREATE TEMP TABLE labelled AS
            SELECT id, cluster, {data.features} FROM {fit} JOIN t ON id = t.rowid ORDER BY id""",
    )
    seconds, widths = time_peer(partial(silhouette_samples, data.points, labels))
    gap = np.abs(ours.rows[:, 0] - widths).max()
    return Verdict(
        ours, "scikit-learn", seconds, gap < 1e-6, f"widths differ by {gap:.0e}", data.memory_bound
    )


JOBS = {
    "silhouette": (15, partial(silhouette, inputs.overlapping, 30_000, 8, 10)),
    "shape-silhouette-uniform": (2, partial(silhouette, inputs.uniform, 15_000, 32, 4)),
    "shape-silhouette-skewed": (2, partial(silhouette, inputs.skewed, 15_000, 3, 30)),
}
