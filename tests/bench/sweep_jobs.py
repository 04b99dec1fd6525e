"""Jobs that run only when named.

sweep: a sample, drawn by SEED, of methods, metrics, sizes, shapes, storage and threads. Only jobs
on which the peer takes a time that can be felt are judged.
form: each way to call the functions, against a plain query of the same shape.
growth: each method at ten times its benchmark's rows, against its own time at those."""

import math
import random
from functools import partial

import inputs
import judging_jobs
import kmeans_jobs
import medoid_jobs
import mixture_jobs
import tree_jobs
from harness import NOW, SEED, Input, Verdict
from threadpoolctl import threadpool_limits

SHAPES = [
    inputs.overlapping,
    inputs.clumped,
    inputs.uniform,
    inputs.skewed,
    inputs.duplicates,
    inputs.ordered,
]
METRICS = [
    "euclidean",
    "sqeuclidean",
    "manhattan",
    "chebyshev",
    "cosine",
    "correlation",
    "mahalanobis",
]
LINKAGES = ["single", "complete", "average", "weighted", "centroid", "median", "ward"]
DRAWS = {
    "lloyd": 12,
    "search": 12,
    "tree": 24,
    "divisive": 3,
    "mixture": 12,
    "select": 3,
    "medoids": 12,
    "silhouette": 12,
}
REAL_DATA = {
    "search-quakes": partial(kmeans_jobs.search, inputs.quakes, 1000, 5, 6),
    "search-digits": partial(kmeans_jobs.search, inputs.digits, 1797, 64, 10),
    "tree-ward-digits": partial(tree_jobs.against_fastcluster, inputs.digits, "ward", 1797, 64),
    "medoids-quakes": partial(medoid_jobs.against_faster_pam, inputs.quakes, 1000, 5, 6),
    "select-quakes": partial(mixture_jobs.selection, inputs.quakes, 1000, 5, 6),
    "silhouette-pixels": partial(judging_jobs.silhouette, inputs.pixels, 8000, 3, 8),
}


def under(storage, heaviest, threads, narrow, job):
    """A narrow job runs on AVX2 where the processor also has AVX-512."""
    NOW.storage, NOW.heaviest, NOW.threads = storage, heaviest, threads or "NULL"
    if narrow:
        NOW.instruction_set = "iif(cluster_config('instruction_set') = 'avx512', 'avx2', NULL)"
    with threadpool_limits(threads):
        verdict = job()
    verdict.scan_seconds = NOW.last_input.scan_seconds(verdict.ours.rows)
    verdict.note += f"; {verdict.ours.seconds / verdict.scan_seconds:.1f} scans"
    NOW.__init__()
    return verdict


def between(rng, low, high):
    return round(math.exp(rng.uniform(math.log(low), math.log(high))))


def draw_size(rng, least_rows, most_rows, most_features, most_k, least_work, work):
    """The work is rows x k x (features + 8). Its bounds make the peer take from about 0.1 s."""
    while True:
        rows, features, k = (
            between(rng, least_rows, most_rows),
            between(rng, 1, most_features),
            between(rng, 2, most_k),
        )
        if (
            30 * k <= rows
            and least_work <= rows * k * (features + 8) <= work
            and rows * features <= 1e7
        ):
            return rows, features, k


def draw_job(rng, family):
    shape = rng.choice(SHAPES)
    metric = rng.choice(METRICS)
    sizes = {
        "lloyd": (1000, 5e6, 1536, 4096, 1e8, 3e9),
        "search": (1000, 1e6, 1536, 1000, 1e7, 1e8),
        "mixture": (1000, 3e5, 64, 40, 2e6, 3e7),
        "select": (500, 3000, 8, 6, 0, 1e7),
        "divisive": (700, 1500, 100, 2, 0, 1e7),
    }
    rows, features, k = draw_size(rng, *sizes.get(family, (5000, 12000, 1536, 100, 0, 1e7)))
    if shape is inputs.duplicates and (3**features < 4 * k or family in ("mixture", "select")):
        shape = inputs.skewed
    if features > 100:
        shape = rng.choice([inputs.embeddings, inputs.uniform])
    if features < 3 or shape is inputs.duplicates or (metric == "mahalanobis" and features > 20):
        metric = rng.choice(METRICS[:4])
    if family == "tree":
        linkage = rng.choice(LINKAGES)
        metric = metric if linkage in LINKAGES[:4] else "euclidean"
        job = partial(tree_jobs.against_fastcluster, shape, linkage, rows, features, metric)
        return f"{linkage}-{metric}-{shape.__name__}-{rows}x{features}", job
    if family == "divisive":
        job = partial(tree_jobs.against_diana, rows, features)
        return f"{rows}x{features}", job
    job, last = {
        "lloyd": (kmeans_jobs.lloyd, [30]),
        "search": (kmeans_jobs.search, []),
        "mixture": (mixture_jobs.iterations, ["diag" if rows < 30 * k * features else "full"]),
        "select": (mixture_jobs.selection, []),
        "medoids": (medoid_jobs.against_faster_pam, [metric]),
        "silhouette": (judging_jobs.silhouette, [metric]),
    }[family]
    name = "-".join(map(str, [*last, shape.__name__, f"{rows}x{features}", f"k{k}"]))
    return name, partial(job, shape, rows, features, k, *last)


def sweep():
    """Only the k-means peers take weights. Against the others, every weight is 1."""
    rng = random.Random(SEED)
    for family, draws in DRAWS.items():
        for _ in range(draws):
            name, job = draw_job(rng, family)
            storage = rng.choice(
                ["real", "real", "text", "json"] + ["blob"] * (family not in ("mixture", "select"))
            )
            heaviest = rng.choice([0, 0, 3 if family in ("lloyd", "search") else 1])
            threads = rng.choice([None, None, 1])
            yield (
                f"sweep-{family}-{name}-{storage}{'-weighted' * bool(heaviest)}-{threads or 'all'}",
                partial(under, storage, heaviest, threads, rng.random() < 0.3, job),
            )
    for name, job in REAL_DATA.items():
        yield f"sweep-{name}", partial(under, "real", 0, None, False, job)


# 10,000 groups of 20 rows. The plain queries add up the same columns, and return JSON if ours do.
X = "x0, x1, x2"
SUM = "sum(x0) + sum(x1) + sum(x2)"
MEANS = "json_array(avg(x0) {0}, avg(x1) {0}, avg(x2) {0})"
FRAME = "WINDOW f AS (ORDER BY rowid ROWS 19 PRECEDING)"
GROUPED = f"SELECT {SUM} FROM s GROUP BY g"
WINDOWED = f"SELECT sum(x0) OVER f + sum(x1) OVER f + sum(x2) OVER f FROM s {FRAME}"
JOINED = "SELECT s.rowid, x0 + x1 + x2 FROM groups CROSS JOIN s USING (g)"
ROWS = "SELECT rowid, x0 + x1 + x2 FROM s"
MODEL = "(SELECT model FROM models)"
LABELLED = f"'SELECT rowid, g % 8, {X} FROM s'"


def per_group(function, arguments, options="NULL", weight=""):
    source = f"'SELECT rowid, {X}{weight} FROM s WHERE g = ?'"
    return (
        f"SELECT id, cluster FROM groups, {function}({source}, {arguments}, {options}, g)",
        JOINED,
    )


FORMS = {
    "grouped-inertia": (f"SELECT inertia({X}) FROM s GROUP BY g", GROUPED),
    "grouped-centroid": (
        f"SELECT length(centroid({X})) FROM s GROUP BY g",
        f"SELECT length({MEANS.format('')}) FROM s GROUP BY g",
    ),
    "grouped-kmeans": (f"SELECT length(kmeans_fit(2, {X})) FROM s GROUP BY g", GROUPED),
    "grouped-gmm": (f"SELECT length(gmm_fit(2, {X})) FROM s GROUP BY g", GROUPED),
    "grouped-rand": ("SELECT adjusted_rand(w, x0 > 0) FROM s GROUP BY g", GROUPED),
    "window-inertia": (f"SELECT inertia({X}) OVER f FROM s {FRAME}", WINDOWED),
    "window-centroid": (
        f"SELECT length(centroid({X}) OVER f) FROM s {FRAME}",
        f"SELECT length({MEANS.format('OVER f')}) FROM s {FRAME}",
    ),
    "window-rand": (f"SELECT adjusted_rand(w, x0 > 0) OVER f FROM s {FRAME}", WINDOWED),
    "partition-kmeans": (
        f"SELECT cluster_predict(kmeans_fit(2, {X}) OVER (PARTITION BY g), {X}) FROM s",
        "SELECT sum(x0) OVER p + sum(x1) OVER p + sum(x2) OVER p FROM s "
        "WINDOW p AS (PARTITION BY g)",
    ),
    "joined-kmeans": per_group("kmeans", "2"),
    "joined-weighted": per_group("kmeans", "2", """'{"weight":"w","scale":"zscore"}'""", ", w"),
    "joined-ward": per_group("ward", "2"),
    "joined-average": per_group("hclust", "'average', 2"),
    "joined-divisive": per_group("hclust", "'divisive', 2"),
    "joined-kmedoids": per_group("kmedoids", "2"),
    "joined-clouds": per_group("dynamic_clouds", "2"),
    "scalar-distance": (f"SELECT rowid, cluster_distance({MODEL}, {X}) FROM s", ROWS),
    "scalar-proba": (
        f"SELECT rowid, length(cluster_proba({MODEL}, {X})) FROM s",
        f"SELECT rowid, length(json_array({X}, x0 + x1)) FROM s",
    ),
    "scalar-number": (
        "SELECT rowid, cluster_number(x0 || '') FROM s",
        "SELECT rowid, (x0 || '') + 0 FROM s",
    ),
    "update": (
        f"UPDATE s SET c = cluster FROM cluster_assign('SELECT rowid, {X} FROM s', {MODEL}) "
        "WHERE id = s.rowid",
        "UPDATE s SET c = o.w FROM s AS o WHERE o.rowid = s.rowid",
    ),
    "standardize": (
        f"SELECT id, value FROM standardize('SELECT rowid, {X} FROM s')",
        " UNION ALL ".join(f"SELECT rowid, x{i} FROM s" for i in range(3)),
    ),
    "distances": (
        f"SELECT left_id, distance FROM distance_matrix('SELECT rowid, {X} FROM s LIMIT 1000')",
        "SELECT a.rowid, a.x0 - b.x0 FROM s AS a, s AS b "
        "WHERE a.rowid < b.rowid AND b.rowid <= 1000 AND a.rowid < 1000",
    ),
    "inertia": (f"SELECT within FROM inertia({LABELLED})", f"SELECT {SUM} + sum(g % 8) FROM s"),
    "anova": (f"SELECT f FROM cluster_anova({LABELLED})", f"SELECT {SUM} + sum(g % 8) FROM s"),
    "scatter": (f"SELECT length(plot_clusters({LABELLED}))", f"SELECT {SUM} + sum(g % 8) FROM s"),
}
FORM_TABLES = f"""
    CREATE TABLE IF NOT EXISTS s AS
    SELECT (rowid - 1) / 20 AS g, {X}, 1 + rowid % 3 AS w, 0 AS c FROM t;
    CREATE INDEX IF NOT EXISTS by_group ON s(g);
    CREATE TABLE IF NOT EXISTS groups AS SELECT DISTINCT g FROM s;
    CREATE TABLE IF NOT EXISTS models AS
    SELECT cluster_model('SELECT rowid, {X} FROM s WHERE g < 100', 'gmm', 4) AS model"""


def form(sql, plain):
    data = Input(inputs.overlapping, 200_000, 3, 4)
    ours, baseline = (data.time(text, setup=FORM_TABLES) for text in (sql, plain))
    note = f"{ours.seconds / baseline.seconds:.1f} times its time"
    return Verdict(ours, "a plain query", baseline.seconds, True, note, data.memory_bound)


def growth(call, shape, rows, features, groups, power):
    """The peer's time is what ten times the rows should take, going by that power of them."""
    timings = []
    for count in (rows, 10 * rows):
        data = Input(shape, count, features, groups)
        sql = call.format(
            data.source, f"'SELECT id, cluster, {data.features} FROM labels JOIN t ON id = t.rowid'"
        )
        labels = f"CREATE TEMP TABLE labels AS SELECT * FROM kmeans({data.source}, {groups})"
        timings.append(
            data.time(f"SELECT count(*) FROM {sql}", setup=labels if "{1}" in call else "")
        )
    small, large = timings
    note = f"time x{large.seconds / small.seconds:.1f}"
    note += f", memory x{large.memory / max(small.memory, 1):.1f}"
    return Verdict(
        large,
        f"rows^{power}",
        small.seconds * 10**power,
        large.rows[0, 0] == 10 * rows,
        note,
        data.memory_bound,
    )


LLOYD = """'{{"init":"random","max_iter":25}}'"""
GROWTHS = {
    "lloyd-2": (f"kmeans({{0}}, 100, {LLOYD})", inputs.overlapping, 1_000_000, 2, 100, 1),
    "lloyd-384": (f"kmeans({{0}}, 256, {LLOYD})", inputs.embeddings, 100_000, 384, 256, 1),
    "search": ("kmeans({0}, 20)", inputs.overlapping, 200_000, 8, 20, 1),
    "ward": ("ward({0}, 20)", inputs.overlapping, 1_000_000, 2, 20, 1),
    "single": ("hclust({0}, 'single', 20)", inputs.overlapping, 500_000, 3, 20, 1),
    "average": ("hclust({0}, 'average', 20)", inputs.overlapping, 20_000, 8, 20, 2),
    "centroid": ("hclust({0}, 'centroid', 20)", inputs.overlapping, 20_000, 8, 20, 2),
    "divisive": ("hclust({0}, 'divisive', 20)", inputs.overlapping, 2000, 4, 20, 2),
    "mixture": (f"gmm({{0}}, 8, {LLOYD})", inputs.overlapping, 200_000, 8, 8, 1),
    "medoids": ("kmedoids({0}, 10)", inputs.overlapping, 10_000, 8, 10, 2),
    "clouds": ("dynamic_clouds({0}, 10)", inputs.overlapping, 3000, 8, 10, 2),
    "silhouette": ("silhouette({1})", inputs.overlapping, 30_000, 8, 10, 2),
}

JOBS = {name: (2, job) for name, job in sweep()}
JOBS |= {f"form-{name}": (1 / 1.5, partial(form, *queries)) for name, queries in FORMS.items()}
JOBS |= {f"growth-{name}": (0.5, partial(growth, *settings)) for name, settings in GROWTHS.items()}
