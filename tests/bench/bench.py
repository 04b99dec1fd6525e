"""Races our statements against their peers. Arguments select jobs by the start of their names."""

import sys
from importlib.metadata import version

import judging_jobs
import kmeans_jobs
import medoid_jobs
import mixture_jobs
import tree_jobs

JOBS = kmeans_jobs.JOBS | tree_jobs.JOBS | mixture_jobs.JOBS | medoid_jobs.JOBS | judging_jobs.JOBS
COLUMNS = "{:24} {:>8} {:>8} {:>7} {:>7} {:>8} {:>8}  {}"


def main(prefixes):
    names = [name for name in JOBS if name in prefixes] or [
        name for name in JOBS if name.startswith(tuple(prefixes or [""]))
    ]
    if not names:
        sys.exit(f"no such job; the jobs are {', '.join(JOBS)}")
    print(
        ", ".join(f"{peer} {version(peer)}" for peer in ("scikit-learn", "fastcluster", "mlpack"))
    )
    print(
        COLUMNS.format(
            "job", "ours s", "peer s", "ratio", "target", "peak MB", "bound", "peer and check"
        )
    )
    disagreements = []
    for name in names:
        target, job = JOBS[name]
        verdict = job()
        ratio = verdict.peer_seconds / verdict.ours.seconds
        marks = [("SHORT", ratio < target), ("DISAGREES", not verdict.agrees)]
        marks.append(("OVER MEMORY", verdict.ours.memory > verdict.memory_bound))
        print(
            COLUMNS.format(
                name,
                f"{verdict.ours.seconds:.3f}",
                f"{verdict.peer_seconds:.3f}",
                f"{ratio:.2f}",
                f"{target:.2f}",
                f"{verdict.ours.memory / 1e6:.1f}",
                f"{verdict.memory_bound / 1e6:.1f}",
                "; ".join([verdict.peer, verdict.note] + [mark for mark, holds in marks if holds]),
            ),
            flush=True,
        )
        if not verdict.agrees:
            disagreements.append(name)
    if disagreements:
        sys.exit(f"results disagree in {', '.join(disagreements)}")


if __name__ == "__main__":
    main(sys.argv[1:])
