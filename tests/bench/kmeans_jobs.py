"""k-means against scikit-learn, and the SQL functions against SQLite's own sum()."""

import json
from functools import partial

import inputs
import numpy as np
from harness import LUCK, SEED, Input, Verdict, time_peer
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans


def weights_of(data):
    return np.ones(len(data.points)) if data.weights is None else data.weights


def means_of(data, labels):
    means = np.zeros((labels.max() + 1, data.points.shape[1]))
    np.add.at(means, labels, weights_of(data)[:, None] * data.points)
    return means / np.maximum(np.bincount(labels, weights_of(data)), 1)[:, None]


def within(data, labels):
    return weights_of(data) @ ((data.points - means_of(data, labels)[labels]) ** 2).sum(axis=1)


def fastest_scikit_learn(data, **settings):
    results = []
    for algorithm in ("lloyd", "elkan"):
        peer = KMeans(algorithm=algorithm, **settings)
        seconds, fit = time_peer(partial(peer.fit, data.points, sample_weight=data.weights))
        results.append((seconds, f"scikit-learn {algorithm}", fit))
    return min(results, key=lambda result: result[0])


def memberships(data, k, **options):
    sql = f"SELECT id, cluster, distance FROM kmeans({data.source}, {k}, {data.options(**options)})"
    timing = data.time(sql, columns=3)
    return timing, timing.rows[:, 1].astype(int) - 1


def nearest(points, centers):
    parts = (cdist(part, centers, "sqeuclidean") for part in np.array_split(points, 200))
    pairs = [(part.argmin(axis=1), part.min(axis=1)) for part in parts if len(part)]
    return map(np.concatenate, zip(*pairs, strict=True))


def naive_lloyd(data, start, iterations):
    """By direct differences in double precision. An empty centre moves to the farthest row."""
    points, centers = data.points.astype(float), start.astype(float)
    for _ in range(iterations + 1):
        labels, squares = nearest(points, centers)
        while len(empty := np.setdiff1d(range(len(centers)), labels)):
            for cluster in empty:
                centers[cluster] = points[squares.argmax()]
                squares = np.minimum(squares, ((points - centers[cluster]) ** 2).sum(axis=1))
            labels, squares = nearest(points, centers)
        centers = means_of(data, labels)
    return labels


def lloyd(shape, rows, features, k, iterations):
    data = Input(shape, rows, features, k)
    distinct = np.unique(data.points[data.rng.choice(len(data.points), 20 * k)], axis=0)
    start = distinct[data.rng.choice(len(distinct), k, replace=False)]
    ours, labels = memberships(data, k, init=start.tolist(), max_iter=iterations)
    settings = {"n_clusters": k, "init": start, "n_init": 1, "max_iter": iterations, "tol": 0}
    seconds, peer, fit = fastest_scikit_learn(data, **settings)
    # scikit-learn rounds float32 input, and breaks ties its own way; then only inertia must agree.
    same = np.mean(labels == fit.labels_)
    ratio = within(data, labels) / within(data, fit.labels_)
    exact = data.points.dtype == np.float64 and not np.all(data.points == np.round(data.points))
    agrees = same > 0.9999 if exact else ratio < 1.02
    note = f"{same:.3%} same labels, inertia x{ratio:.5f}, {fit.n_iter_} iterations"
    # It also refills empty clusters its own way, after which the two can part for good.
    if not agrees:
        agrees = np.array_equal(labels, naive_lloyd(data, start, iterations))
        note += f"; {'the same as' if agrees else 'unlike'} a naive Lloyd"
    return Verdict(ours, peer, seconds, agrees, note, data.memory_bound)


def search(shape, rows, features, k, luck=LUCK):
    data = Input(shape, rows, features, k)
    ours, labels = memberships(data, k)
    seconds, peer, fit = fastest_scikit_learn(data, n_clusters=k, n_init=10, random_state=SEED)
    ratio = within(data, labels) / within(data, fit.labels_)
    return Verdict(
        ours, peer, seconds, ratio <= 1 + 1e-12 + luck, f"inertia x{ratio:.5f}", data.memory_bound
    )


def against_sum(function, rows, features, k):
    data = Input(inputs.overlapping, rows, features, k)
    points = data.points
    sample = f"'SELECT rowid, {data.features} FROM t LIMIT 5000'"
    model = data.text_of(f"SELECT cluster_model({sample}, 'kmeans', {k})")
    centers = np.array(json.loads(model)["centers"])
    labels = 1 + np.argmin((centers**2).sum(axis=1) - 2 * points @ centers.T, axis=1)
    sql, expected = {
        "inertia": (f"SELECT inertia({data.features}) FROM t", within(data, np.zeros(rows, int))),
        "centroid": (
            f"SELECT json_extract(centroid({data.features}), '$[0]') FROM t",
            points[:, 0].mean(),
        ),
        "predict": (
            f"SELECT sum(cluster_predict('{model}', {data.features})) FROM t",
            labels.sum(),
        ),
        "assign": (
            f"SELECT sum(cluster) FROM cluster_assign({data.source}, '{model}')",
            labels.sum(),
        ),
    }[function]
    ours = data.time(sql)
    sums = ", ".join(f"sum({column})" for column in data.columns)
    baseline = data.time(f"SELECT {sums} FROM t", columns=features)
    agrees = np.isclose(ours.rows[0, 0], expected, rtol=1e-9, atol=0)
    note = f"{ours.seconds / baseline.seconds:.2f} times its time"
    return Verdict(ours, "SQLite sum()", baseline.seconds, agrees, note, 8 << 20)


JOBS = {
    "lloyd-2": (13, partial(lloyd, inputs.overlapping, 1_000_000, 2, 100, 100)),
    "lloyd-8": (3, partial(lloyd, inputs.overlapping, 1_000_000, 8, 16, 100)),
    "lloyd-32": (4, partial(lloyd, inputs.overlapping, 200_000, 32, 64, 100)),
    "lloyd-384": (4, partial(lloyd, inputs.embeddings, 100_000, 384, 256, 25)),
    "search-small": (3, partial(search, inputs.overlapping, 6000, 5, 30, luck=0)),
    "search-large": (5, partial(search, inputs.overlapping, 200_000, 8, 20, luck=0)),
}
for function in ("inertia", "centroid", "predict", "assign"):
    for rows, features in ((1_000_000, 2), (1_000_000, 8), (200_000, 32)):
        JOBS[f"{function}-{features}"] = (
            1 / 1.5,
            partial(against_sum, function, rows, features, 16),
        )
for shape in (inputs.uniform, inputs.clumped, inputs.skewed, inputs.duplicates):
    JOBS[f"shape-lloyd-{shape.__name__}"] = (2, partial(lloyd, shape, 300_000, 6, 40, 100))
    JOBS[f"shape-search-{shape.__name__}"] = (2, partial(search, shape, 30_000, 12, 25))
JOBS["shape-lloyd-pixels"] = (2, partial(lloyd, inputs.pixels, 273_280, 3, 64, 100))
JOBS["shape-search-pixels"] = (2, partial(search, inputs.pixels, 273_280, 3, 16))
JOBS["shape-search-digits"] = (2, partial(search, inputs.digits, 1797, 64, 10))
