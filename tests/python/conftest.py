import json
import signal
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[2]


class Shell:
    """Drives the real binary in a scratch folder."""

    def __init__(self, folder):
        self.folder = folder

    def attempt(self, *words, **options):
        command = ["tamis", *map(str, words)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=120, **options)

    def run(self, *words, **options):
        done = self.attempt(*words, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *words):
        return json.loads(self.run(*words, "--json"))

    def refusal(self, *words, status=1):
        done = self.attempt(*words)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr

    def save(self, content, name="in.csv"):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def convert(self, content, *flags, name="in.csv"):
        """The table as understood, as plain CSV."""
        return self.run("convert", self.save(content, name), "-o", "-", *flags)

    def table(self, name):
        path = self.folder / name
        return pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path, float_precision="round_trip")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def houses_csv():
    return ROOT / "examples" / "houses.csv"


@pytest.fixture
def houses(houses_csv):
    return pd.read_csv(houses_csv)


@pytest.fixture(scope="session")
def prepared(tmp_path_factory, houses_csv):
    """The folder that `tamis prep` writes for the example."""
    folder = tmp_path_factory.mktemp("houses")
    Shell(folder).run("prep", houses_csv, "--target", "price", "-o", folder)
    return folder


@pytest.fixture(autouse=True)
def usual_ctrl_c():
    """A script's background job ignores Ctrl-C, as would the processes that it starts; and pyspark takes it over."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_terminal_summary(terminalreporter):
    if any("Chromium" in str(report.longrepr) for report in terminalreporter.stats.get("skipped", [])):
        terminalreporter.write_line("Skipped the tests of the report's page, which need chromium and chromium-driver.")
