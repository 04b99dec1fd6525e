"""Loads sqlite-clustering into a connection. All of its functions are SQL functions."""

import sqlite3
from pathlib import Path

__all__ = ["load", "loadable_path"]


def loadable_path() -> str:
    """The library's path without its suffix, as SQLite takes it."""
    return str(Path(__file__).with_name("clustering"))


def load(conn: sqlite3.Connection) -> None:
    """Registers the functions. If extension loading was off, it is off again afterwards."""
    if not hasattr(conn, "enable_load_extension"):
        raise sqlite3.NotSupportedError(
            "this Python was built without SQLite extension loading; use one from Homebrew, "
            "conda-forge or your Linux distribution, or build it with "
            "--enable-loadable-sqlite-extensions (for pyenv, in PYTHON_CONFIGURE_OPTS)"
        )
    try:
        conn.load_extension(loadable_path())
        return
    except sqlite3.OperationalError as error:
        if "not authorized" not in str(error):
            raise
    conn.enable_load_extension(True)
    try:
        conn.load_extension(loadable_path())
    finally:
        conn.enable_load_extension(False)
