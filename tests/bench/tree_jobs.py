"""Trees against fastcluster, mlpack and R."""

from functools import partial

import fastcluster
import inputs
import mlpack
import numpy as np
from harness import Input, Verdict, time_in_r, time_peer

GROUPS = 20


SCIPY_METRICS = {"manhattan": "cityblock"}


def merges(data, linkage, metric="euclidean"):
    """The three columns that the peers also return."""
    tree = f"hclust_merges({data.source}, '{linkage}', {data.options(metric=metric)})"
    sql = f"SELECT left_id, right_id, height FROM {tree}"
    timing = data.time(sql, columns=3)
    return timing, timing.rows[:, 2]


def verdict(data, ours, heights, peer, seconds, peer_heights):
    error = np.max(np.abs(np.sort(heights) - np.sort(peer_heights))) / np.max(heights)
    tied = np.all(data.points == np.round(data.points))
    note = "ties may resolve differently" if tied else f"heights differ by {error:.0e}"
    return Verdict(ours, peer, seconds, tied or error < 1e-9, note, data.memory_bound)


def run_fastcluster(points, linkage, metric="euclidean"):
    """Its method for vectors is faster and needs no matrix, but lacks some linkages."""
    vectors = linkage in ("single", "ward", "centroid", "median")
    metric = "chebychev" if vectors and metric == "chebyshev" else metric
    build = fastcluster.linkage_vector if vectors else fastcluster.linkage
    seconds, tree = time_peer(
        partial(build, points.astype(float), linkage, SCIPY_METRICS.get(metric, metric))
    )
    return seconds, tree[:, 2]


def against_fastcluster(shape, linkage, rows, features, metric="euclidean"):
    data = Input(shape, rows, features, GROUPS)
    ours = merges(data, linkage, metric)
    return verdict(data, *ours, "fastcluster", *run_fastcluster(data.points, linkage, metric))


def million_rows():
    """No peer can check this tree, but Ward's gains must add up to the total inertia."""
    data = Input(inputs.overlapping, 1_000_000, 2, GROUPS)
    ours, heights = merges(data, "ward")
    seconds, _ = run_fastcluster(data.points[:50_000], "ward")
    total = ((data.points - data.points.mean(axis=0)) ** 2).sum()
    agrees = np.isclose((heights**2).sum() / 2, total, rtol=1e-9)
    return Verdict(
        ours, "fastcluster on 50k rows", seconds, agrees, "gains add up", data.memory_bound
    )


def against_mlpack(rows, features):
    data = Input(inputs.overlapping, rows, features, GROUPS)
    ours = merges(data, "single")
    seconds, edges = time_peer(partial(mlpack.emst, data.points, copy_all_inputs=True))
    return verdict(data, *ours, "mlpack emst", seconds, edges["output"][:, 2])


def against_diana(rows, features):
    data = Input(inputs.overlapping, rows, features, GROUPS)
    peer = time_in_r(data, "cluster", "diana(x, keep.diss = FALSE)", "fit$height")
    return verdict(data, *merges(data, "divisive"), "R diana", *peer)


overlapping = partial(against_fastcluster, inputs.overlapping)
JOBS = {
    "tree-ward-2": (60, partial(overlapping, "ward", 50_000, 2)),
    "tree-ward-million": (2, million_rows),
    "tree-ward-32": (15, partial(overlapping, "ward", 20_000, 32)),
    "tree-single": (12, partial(against_mlpack, 500_000, 3)),
    "tree-average": (10, partial(overlapping, "average", 20_000, 8)),
    "tree-complete": (10, partial(overlapping, "complete", 20_000, 8)),
    "tree-centroid": (5, partial(overlapping, "centroid", 20_000, 8)),
    "tree-divisive": (100, partial(against_diana, 2000, 4)),
}
for linkage in ("ward", "single", "average", "complete", "centroid"):
    for shape, features in (
        (inputs.uniform, 10),
        (inputs.skewed, 5),
        (inputs.clumped, 20),
        (inputs.duplicates, 8),
        (inputs.embeddings, 128),
    ):
        job = partial(against_fastcluster, shape, linkage, 8000, features)
        JOBS[f"shape-tree-{linkage}-{shape.__name__}"] = (2, job)
