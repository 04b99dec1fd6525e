"""The exact silhouette against scikit-learn's, and cluster_save against UPDATE ... FROM."""

from functools import partial

import inputs
import numpy as np
from harness import Input, Verdict, time_peer
from sklearn.metrics import silhouette_samples


def silhouette(shape, rows, features, k, metric="euclidean"):
    data = Input(shape, rows, features, k)
    fit = f"kmeans({data.source}, {k}, {data.options()})"
    labels = data.time(f"SELECT cluster FROM {fit}").rows[:, 0]
    ours = data.time(
        f"SELECT width FROM silhouette('labelled', {data.options(metric=metric)})",
        setup=f"""CREATE TEMP TABLE labelled AS
            SELECT id, cluster, {data.features} FROM {fit} JOIN t ON id = t.rowid ORDER BY id""",
    )
    seconds, widths = time_peer(
        partial(silhouette_samples, data.points.astype(float), labels, metric=metric)
    )
    gap = np.abs(ours.rows[:, 0] - widths).max()
    return Verdict(
        ours, "scikit-learn", seconds, gap < 1e-6, f"widths differ by {gap:.0e}", data.memory_bound
    )


def save(rows, features, k):
    """The column is cleared between runs, since SQLite does not write a page that is unchanged."""
    data = Input(inputs.overlapping, rows, features, k)
    options = """'{"column":"saved", "replace":true}'"""
    ours = data.time(
        f"SELECT cluster_save('t', '{data.features}', 'kmeans', {k}, {options})",
        setup="ALTER TABLE t ADD COLUMN saved INTEGER; ALTER TABLE t ADD COLUMN updated INTEGER",
        between="UPDATE t SET saved = NULL",
    )
    update = data.time(
        f"UPDATE t SET updated = cluster FROM kmeans({data.source}, {k}) WHERE id = t.rowid",
        between="UPDATE t SET updated = NULL",
    )
    agrees = data.text_of("SELECT sum(saved = updated) FROM t") == rows
    return Verdict(ours, "UPDATE FROM", update.seconds, agrees, "same labels", data.memory_bound)


JOBS = {
    "save": (1, partial(save, 1_000_000, 4, 8)),
    "silhouette": (15, partial(silhouette, inputs.overlapping, 30_000, 8, 10)),
    "shape-silhouette-uniform": (2, partial(silhouette, inputs.uniform, 15_000, 32, 4)),
    "shape-silhouette-skewed": (2, partial(silhouette, inputs.skewed, 15_000, 3, 30)),
}
