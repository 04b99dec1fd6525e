"""Storing an input, timing our statement and timing a peer."""

import json
import os
import sqlite3
import statistics
import subprocess
import time
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

BUILD = Path(os.environ.get("BUILD", "build"))
WORK = BUILD / "bench"
SEED = int(os.environ.get("SEED") or 1)
RUNS = 5
# Quick jobs get more runs, on both sides, since one of theirs is mostly noise.
LEAST_SECONDS = 0.25
MOST_SECONDS = 4
# Either side of a race between heuristics can be lucky. Only the main rows allow no higher cost.
LUCK = 0.005
# OpenBLAS keeps its threads spinning after a call, on the cores that we are about to use.
BLAS_SPIN_SECONDS = 0.15


@dataclass
class Timing:
    seconds: float
    memory: int
    longest_gap: float
    rows: np.ndarray


@dataclass
class Verdict:
    """One line of the report. The ratio is the peer's time over ours."""

    ours: Timing
    peer: str
    peer_seconds: float
    agrees: bool
    note: str
    memory_bound: int
    scan_seconds: float = 0


@dataclass
class Circumstances:
    """How inputs are stored, weighted and run. Only the sweep changes these."""

    storage: str = "real"
    threads: str = "NULL"
    instruction_set: str = "NULL"
    heaviest: int = 0
    last_input: object = None


NOW = Circumstances()


class Input:
    """Points in a table t of a database file, with SQLite's default settings."""

    def __init__(self, shape, rows, features, groups):
        name = f"{shape.__name__}-{rows}-{features}-{groups}"
        self.rng = np.random.default_rng([SEED, zlib.crc32(name.encode())])
        self.points = shape(self.rng, rows, features, groups)
        self.path = WORK / "input.db"
        self.path.unlink(missing_ok=True)
        NOW.last_input = self
        if NOW.storage != "real":
            self.points = self.points.astype(np.float32 if NOW.storage == "blob" else float)
        self.columns = [f"x{i}" for i in range(self.points.shape[1])]
        if self.points.dtype == np.float32:
            self.columns = ["v"]
            values = ((row.tobytes(),) for row in self.points)
        elif NOW.storage == "json":
            self.columns = ["v"]
            values = ((json.dumps(row.tolist()),) for row in self.points)
        elif NOW.storage == "text":
            values = ([repr(cell) for cell in row.tolist()] for row in self.points)
        else:
            values = (row.tolist() for row in self.points)
        self.weights = None
        if NOW.heaviest:
            self.weights = self.rng.integers(NOW.heaviest, size=len(self.points)) + 1.0
            values = (
                (*row, weight) for row, weight in zip(values, self.weights.tolist(), strict=True)
            )
        stored = self.columns + ["w"] * bool(NOW.heaviest)
        self.features = ", ".join(stored)
        self.source = f"'SELECT rowid, {self.features} FROM t'"
        self.memory_bound = 3 * self.points.nbytes + 200 * len(self.points)
        db = sqlite3.connect(self.path)
        with db:
            db.execute(f"CREATE TABLE t({self.features})")
            db.executemany(f"INSERT INTO t VALUES ({','.join('?' * len(stored))})", values)
        db.close()

    def options(self, **options):
        """Keeps the options, which may be long, in the database. Returns SQL that reads them."""
        options["weight"] = None if self.weights is None else "w"
        db = sqlite3.connect(self.path)
        with db:
            db.execute("CREATE TABLE IF NOT EXISTS options(text)")
            row = db.execute("INSERT INTO options VALUES (?)", (json.dumps(options),)).lastrowid
        db.close()
        return f"(SELECT text FROM options WHERE rowid = {row})"

    def time(self, sql, columns=1, setup="", between=""):
        """The median of several runs of the whole statement."""
        output = WORK / "output.bin"
        command = [WORK / "time_statement", BUILD / "clustering.so", self.path]
        # The scan fills SQLite's page cache, which is not our memory.
        setup = f"SELECT sum(rowid) FROM t; {os.environ.get('SETUP', '')}; {setup};"
        setup += f"SELECT cluster_config('threads', {NOW.threads})"
        setup += f", cluster_config('instruction_set', {NOW.instruction_set})"
        command += [setup, between, sql, str(RUNS), str(LEAST_SECONDS), str(MOST_SECONDS), output]
        time.sleep(BLAS_SPIN_SECONDS)
        *seconds, gap, memory = subprocess.check_output(command, text=True).split()
        rows = np.fromfile(output).reshape(-1, columns)
        return Timing(statistics.median(map(float, seconds)), int(memory), float(gap), rows)

    def scan_seconds(self, returned):
        """What SQLite alone takes to add up every number, and to return rows of this shape."""
        sums = " + ".join(f"sum({column})" for column in self.columns[:900])
        scan = f"SELECT {sums} FROM t"
        if self.points.dtype == np.float32:
            scan = "SELECT sum(v < x'00') FROM t"
        elif self.columns == ["v"]:
            scan = "SELECT sum(value) FROM t, json_each(v)"
        rows, columns = returned.shape
        output = f"SELECT {', '.join(['rowid'] * columns)} FROM t LIMIT {rows}"
        walk = f"SELECT rowid FROM t LIMIT 1 OFFSET {rows - 1}"
        return (
            self.time(scan).seconds + self.time(output, columns).seconds - self.time(walk).seconds
        )

    def text_of(self, sql):
        """The text that a statement returns."""
        db = sqlite3.connect(self.path)
        db.enable_load_extension(True)
        db.load_extension(str(BUILD / "clustering.so"))
        text = db.execute(sql).fetchone()[0]
        db.close()
        return text


def time_peer(fit):
    """The median of as many runs as fit in a few seconds, and the last result."""
    seconds = []
    while sum(seconds) < (MOST_SECONDS if len(seconds) < RUNS else LEAST_SECONDS):
        start = time.perf_counter()
        result = fit()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def time_in_r(data, libraries, call, result):
    """Times an R call on the matrix x. Returns the seconds, and `result` of its value, fit."""
    points = WORK / "points.bin"
    data.points.astype(float).tofile(points)
    rows, features = data.points.shape
    script = f"""
        suppressMessages(library({libraries}))
        x <- matrix(readBin("{points}", "double", {rows * features}), {rows}, byrow = TRUE)
        seconds <- system.time(fit <- {call})[["elapsed"]]
        cat(format(c(seconds, {result}), digits = 17))"""
    seconds, *values = map(float, subprocess.check_output(["Rscript", "-e", script]).split())
    return seconds, np.array(values)
