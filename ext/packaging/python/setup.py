"""Builds the library with the project's Makefile, and puts it beside the loader."""

import shutil
import subprocess
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py

TOP = Path(__file__).resolve().parents[3]


def make(target: str) -> str:
    return subprocess.check_output(["make", "-s", target], cwd=TOP, text=True).strip()


class BuildWithLibrary(build_py):
    def run(self) -> None:
        super().run()
        shutil.copy(TOP / make("print-library"), Path(self.build_lib, "sqlite_clustering"))


class ForOnePlatform(Distribution):
    def has_ext_modules(self) -> bool:
        return True


class ForAnyPython(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


setup(
    version=make("print-version"),
    distclass=ForOnePlatform,
    cmdclass={"build_py": BuildWithLibrary, "bdist_wheel": ForAnyPython},
)
