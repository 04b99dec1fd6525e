"""Gaussian mixtures against scikit-learn and mclust."""

import warnings
from functools import partial

import inputs
import numpy as np
from harness import Input, Verdict, time_in_r, time_peer
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin
from sklearn.mixture import GaussianMixture

ITERATIONS = 30
warnings.simplefilter("ignore", ConvergenceWarning)


def peer_from(points, centers, covariance):
    """Starts where we do: from the groups of rows nearest to the centres."""
    labels = pairwise_distances_argmin(points, centers)
    groups = [points[labels == label] for label in range(len(centers))]
    if covariance == "full":
        precisions = [np.linalg.inv(np.atleast_2d(np.cov(group.T, bias=True))) for group in groups]
    else:
        precisions = [1 / group.var(axis=0) for group in groups]
    return GaussianMixture(
        len(centers),
        covariance_type=covariance,
        tol=0,
        reg_covar=0,
        max_iter=ITERATIONS,
        init_params="random_from_data",
        weights_init=np.bincount(labels) / len(points),
        means_init=[group.mean(axis=0) for group in groups],
        precisions_init=np.array(precisions),
    )


def starting_rows(data, k):
    """scikit-learn refuses a start in which some group has too few rows for its covariance."""
    draws = (data.rng.choice(data.points, k, replace=False) for _ in range(200))
    most = 0
    for centers in draws:
        fewest = np.bincount(pairwise_distances_argmin(data.points, centers)).min()
        if fewest > 2 * data.points.shape[1]:
            return centers
        if fewest > most:
            most, best = fewest, centers
    return best


def iterations(shape, rows, features, k, covariance):
    data = Input(shape, rows, features, k)
    centers = starting_rows(data, k)
    stored = data.options(init=centers.tolist(), covariance=covariance, max_iter=ITERATIONS, tol=0)
    ours = data.time(f"SELECT id, cluster, log_density FROM gmm({data.source}, {k}, {stored})", 3)
    seconds, fit = time_peer(partial(peer_from(data.points, centers, covariance).fit, data.points))
    error = abs(ours.rows[:, 2].mean() - fit.score(data.points))
    same = np.mean(ours.rows[:, 1] - 1 == fit.predict(data.points))
    note = f"{same:.3%} same labels, log density differs by {error:.0e}"
    return Verdict(
        ours, "scikit-learn", seconds, same > 0.9999 and error < 1e-6, note, data.memory_bound
    )


def selection(shape, rows, features, groups):
    data = Input(shape, rows, features, groups)
    ours = data.time(f"SELECT bic FROM gmm_select({data.source}, {data.options()}) WHERE best")
    seconds, (bic,) = time_in_r(data, "mclust", "Mclust(x, verbose = FALSE)", "-fit$bic")
    gap = ours.rows[0, 0] - bic
    return Verdict(ours, "R Mclust", seconds, gap < 1e-3, f"BIC {gap:+.2f}", data.memory_bound)


JOBS = {
    "mixture-full": (15, partial(iterations, inputs.overlapping, 200_000, 8, 8, "full")),
    "mixture-diagonal": (8, partial(iterations, inputs.overlapping, 100_000, 32, 16, "diag")),
    "mixture-select": (10, partial(selection, inputs.overlapping, 5000, 4, 5)),
    "shape-mixture-uniform": (2, partial(iterations, inputs.uniform, 100_000, 2, 12, "full")),
    "shape-mixture-wide": (2, partial(iterations, inputs.uniform, 20_000, 64, 4, "full")),
    "shape-mixture-skewed": (2, partial(selection, inputs.skewed, 2000, 6, 4)),
}
