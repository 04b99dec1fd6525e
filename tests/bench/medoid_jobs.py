"""k-medoids against FasterPAM, whose time includes its distance matrix."""

from functools import partial

import inputs
import kmedoids
from harness import LUCK, SEED, Input, Verdict, time_peer
from sklearn.metrics import pairwise_distances


def faster_pam(points, k, metric="euclidean"):
    return kmedoids.fasterpam(pairwise_distances(points, metric=metric), k, random_state=SEED)


def medoids(data, k, **options):
    fit = f"kmedoids({data.source}, {k}, {data.options(**options)})"
    return data.time(f"SELECT id, cluster, distance FROM {fit}", 3)


def against_faster_pam(shape, rows, features, k, metric="euclidean", luck=LUCK):
    data = Input(shape, rows, features, k)
    ours = medoids(data, k, metric=metric)
    seconds, fit = time_peer(partial(faster_pam, data.points, k, metric))
    ratio = ours.rows[:, 2].sum() / fit.loss
    return Verdict(
        ours, "FasterPAM", seconds, ratio < 1 + 1e-7 + luck, f"cost x{ratio:.5f}", data.memory_bound
    )


def million_rows():
    """The peer gets the first 10,000 rows, and its medoids are then judged on all."""
    data = Input(inputs.overlapping, 1_000_000, 8, 10)
    ours = medoids(data, 10, sample=5000)
    seconds, fit = time_peer(partial(faster_pam, data.points[:10_000], 10))
    cost = pairwise_distances(data.points, data.points[fit.medoids]).min(axis=1).sum()
    ratio = ours.rows[:, 2].sum() / cost
    return Verdict(
        ours,
        "FasterPAM on 10k rows",
        seconds,
        ratio < 1.02,
        f"cost x{ratio:.5f}",
        data.memory_bound,
    )


JOBS = {
    "medoids": (10, partial(against_faster_pam, inputs.overlapping, 10_000, 8, 10, luck=0)),
    "medoids-million": (1, million_rows),
    "shape-medoids-uniform": (2, partial(against_faster_pam, inputs.uniform, 8000, 3, 30)),
    "shape-medoids-skewed": (2, partial(against_faster_pam, inputs.skewed, 8000, 16, 4)),
}
