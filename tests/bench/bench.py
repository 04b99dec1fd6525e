"""Races our statements against their peers. Arguments select jobs by the start of their names."""

import sys
from importlib.metadata import version

import judging_jobs
import kmeans_jobs
import medoid_jobs
import mixture_jobs
import sweep_jobs
import tree_jobs

JOBS = kmeans_jobs.JOBS | tree_jobs.JOBS | mixture_jobs.JOBS | medoid_jobs.JOBS | judging_jobs.JOBS
ON_REQUEST = sweep_jobs.JOBS
SHORTEST_FELT = 0.1  # seconds
COLUMNS = "{:24} {:>8} {:>8} {:>7} {:>7} {:>8} {:>8} {:>6}  {}"


def main(prefixes):
    jobs = JOBS | ON_REQUEST if prefixes else JOBS
    names = [name for name in jobs if name in prefixes] or [
        name for name in jobs if name.startswith(tuple(prefixes or [""]))
    ]
    if not names:
        sys.exit(f"no such job; the jobs are {', '.join(jobs)}")
    print(
        ", ".join(f"{peer} {version(peer)}" for peer in ("scikit-learn", "fastcluster", "mlpack"))
    )
    print(
        COLUMNS.format(
            "job",
            "ours s",
            "peer s",
            "ratio",
            "target",
            "peak MB",
            "bound",
            "gap ms",
            "peer and check",
        )
    )
    disagreements = []
    ranking = []
    for name in names:
        target, job = jobs[name]
        verdict = job()
        ratio = verdict.peer_seconds / verdict.ours.seconds
        near_scan = verdict.ours.seconds <= 1.5 * verdict.scan_seconds
        too_quick = name.startswith("sweep") and verdict.peer_seconds < SHORTEST_FELT
        if not too_quick:
            ranking.append((ratio / target if not near_scan else 1, name))
        marks = [
            ("too quick to judge", too_quick),
            ("near a scan" if near_scan else "SHORT", ratio < target and not too_quick),
            ("DISAGREES", not verdict.agrees),
        ]
        marks.append(("over the linear memory bound", verdict.ours.memory > verdict.memory_bound))
        print(
            COLUMNS.format(
                name,
                f"{verdict.ours.seconds:.3f}",
                f"{verdict.peer_seconds:.3f}",
                f"{ratio:.2f}",
                f"{target:.2f}",
                f"{verdict.ours.memory / 1e6:.1f}",
                f"{verdict.memory_bound / 1e6:.1f}",
                f"{verdict.ours.longest_gap * 1000:.0f}",
                "; ".join([verdict.peer, verdict.note] + [mark for mark, holds in marks if holds]),
            ),
            flush=True,
        )
        if not verdict.agrees:
            disagreements.append(name)
    print(
        "Nearest to their targets, or farthest below:", *(name for _, name in sorted(ranking)[:8])
    )
    if disagreements:
        sys.exit(f"results disagree in {', '.join(disagreements)}")


if __name__ == "__main__":
    main(sys.argv[1:])
