"""Generated inputs for the benchmarks. Every shape takes (rng, rows, features, groups)."""

import subprocess

import numpy as np


def overlapping(rng, rows, features, groups):
    """Tilted Gaussian groups of unequal size that run into each other."""
    shares = rng.dirichlet(np.full(groups, 2.0))
    labels = rng.choice(groups, rows, p=shares)
    spread = 1.5 * groups ** (1 / features)
    means = rng.uniform(-spread, spread, (groups, features))
    points = rng.standard_normal((rows, features))
    for group in range(groups):
        rotation = np.linalg.qr(rng.standard_normal((features, features)))[0]
        tilt = rng.uniform(0.4, 1.6, features)[:, None] * rotation
        members = labels == group
        points[members] = points[members] @ tilt + means[group]
    return points


def embeddings(rng, rows, features, groups):
    """Float32 unit vectors around topics, with a decaying spectrum."""
    spectrum = np.arange(1, features + 1) ** -0.5
    topics = rng.standard_normal((groups, features))
    points = 0.7 * topics[rng.integers(groups, size=rows)] + rng.standard_normal((rows, features))
    points = (points * spectrum) @ np.linalg.qr(rng.standard_normal((features, features)))[0]
    return (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float32)


def uniform(rng, rows, features, groups):
    """No clusters at all."""
    return rng.random((rows, features))


def clumped(rng, rows, features, groups):
    """Tight groups far apart, of very different widths."""
    labels = rng.integers(groups, size=rows)
    widths = 10 ** rng.uniform(-2, 0, groups)
    means = rng.uniform(-100, 100, (groups, features))
    return means[labels] + widths[labels, None] * rng.standard_normal((rows, features))


def skewed(rng, rows, features, groups):
    """Log-normal features with long tails, but none so long that scikit-learn loses its digits."""
    points = overlapping(rng, rows, features, groups)
    return np.exp(points * min(0.5, 6 / np.abs(points).max()))


def duplicates(rng, rows, features, groups):
    """Small integers, as in a survey, so that many rows are equal."""
    return np.clip(np.round(overlapping(rng, rows, features, groups) / 2), -2, 2)


def pixels(rng, rows, features, groups):
    """Real data: the colours of a photograph that ships with scikit-learn."""
    from sklearn.datasets import load_sample_image

    return load_sample_image("china.jpg").reshape(-1, 3)[:rows, :features].astype(float)


def digits(rng, rows, features, groups):
    """Real data: the 8 by 8 images of digits that ship with scikit-learn."""
    from sklearn.datasets import load_digits

    return load_digits().data[:rows, :features]


def ordered(rng, rows, features, groups):
    """Overlapping groups, sorted by the first feature."""
    points = overlapping(rng, rows, features, groups)
    return points[np.argsort(points[:, 0])]


def quakes(rng, rows, features, groups):
    """Real data: the earthquakes near Fiji that ship with R."""
    script = "cat(t(scale(quakes)))"
    numbers = subprocess.check_output(["Rscript", "-e", script]).split()
    return np.array(numbers, float).reshape(-1, 5)[:rows, :features]
