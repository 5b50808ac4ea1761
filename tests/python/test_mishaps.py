"""Full disks, kills, closed pipes and damaged files; threads and forks."""

import multiprocessing
import os
import resource
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from PIL import Image

import tamis

WRITERS = {
    "prep": ["prep", "in.csv", "-t", "price", "-o", "out"],
    "apply": ["apply", "recipe.json", "in.csv", "-o", "out/a.parquet"],
    "convert": ["convert", "in.csv", "-o", "out/a.csv.gz"],
    "profile": ["profile", "in.csv", "-o", "out/a.html"],
    "explain": ["explain", "in.csv", "-t", "price", "-o", "out/a.csv"],
    "tree": ["tree", "in.csv", "-t", "price", "-o", "out/a.json"],
    "images": ["images", "photos", "-o", "out"],
}


@pytest.fixture
def stocked(shell, prepared, houses_csv):
    shell.save(houses_csv.read_bytes())
    shell.save((prepared / "recipe.json").read_bytes(), "recipe.json")
    (shell.folder / "photos").mkdir()
    Image.effect_noise((200, 200), 50).save(shell.folder / "photos/a.png")
    return shell


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def limit_files(action):
    """Writing past 2 KB then fails as on a full disk or, by default, kills the process on the spot."""

    def limit():
        signal.signal(signal.SIGXFSZ, action)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    return limit


@pytest.mark.parametrize("words", WRITERS.values(), ids=WRITERS)
def test_a_full_disk_or_a_kill_leaves_the_earlier_outputs_whole(stocked, houses, words):
    stocked.run(*words)
    before = contents(stocked.folder / "out")
    stocked.save(houses[:900])
    Image.effect_noise((210, 200), 50).save(stocked.folder / "photos/a.png")
    full = stocked.attempt(*words, preexec_fn=limit_files(signal.SIG_IGN))
    assert (full.returncode, "cannot be written" in full.stderr) == (1, True), full.stderr
    assert contents(stocked.folder / "out") == before
    assert stocked.attempt(*words, preexec_fn=limit_files(signal.SIG_DFL)).returncode == -signal.SIGXFSZ
    assert contents(stocked.folder / "out").items() >= before.items()
    # The next run clears away what the killed one left hidden.
    for path in (stocked.folder / "out").iterdir():
        os.utime(path, (0, 0))
    stocked.run(*words)
    assert contents(stocked.folder / "out").keys() == before.keys()


@pytest.mark.parametrize("words", WRITERS.values(), ids=WRITERS)
def test_a_place_that_cannot_be_written_is_named(stocked, words):
    stocked.save("a file, not a folder", "out")
    assert "out" in stocked.refusal(*words)


@pytest.mark.parametrize("name", [name for name in WRITERS if name != "images"])
def test_ctrl_c_leaves_nothing(stocked, name):
    """Standard input stays open, so the command waits with its outputs begun."""
    command = ["tamis", *(word.replace("in.csv", "-") for word in WRITERS[name])]
    with subprocess.Popen(command, cwd=stocked.folder, stdin=subprocess.PIPE) as process:
        while process.poll() is None and not any(stocked.folder.glob("out/.*")):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == -signal.SIGINT
    assert not (stocked.folder / "out").exists()


@pytest.mark.parametrize("words", [["convert", "in.csv", "-o", "-"], ["tokens", "in.csv"], WRITERS["prep"]], ids=str)
def test_a_closed_pipe_is_quiet(stocked, words):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(["tamis", *words], cwd=stocked.folder, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")
    assert not any(stocked.folder.glob("out/.*"))


@pytest.mark.parametrize(
    "content",
    [
        "[" * 10**6,
        '{"a":' * 10**5,
        "a = " + "[" * 10**6,
        "a" + ".a" * 10**5 + " = 1",
        "tree\nnum_class=999999999999\n",
        "\0\xff",
    ],
    ids=range(6),
)
@pytest.mark.parametrize(
    "words",
    [
        ["apply", "bad", "in.csv", "-o", "-"],
        ["prep", "in.csv", "--plan", "bad"],
        ["explain", "in.csv", "--model", "bad", "-o", "-"],
    ],
    ids=str,
)
def test_a_damaged_file_gets_a_quick_error_that_names_it(stocked, words, content):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    stocked.save(content, "bad")
    done = stocked.attempt(*words, preexec_fn=cap)
    assert (done.returncode, done.stderr.startswith("tamis: bad")) == (1, True), done.stderr


X = np.random.default_rng(0).normal(size=(3000, 8))
Y = X[:, 0] + X[:, 1] ** 2


def fit_and_predict(_=None):
    return tamis.RandomForestRegressor(10).fit(tamis.Recipe().fit_transform(X, Y), Y).feature_importances_


def test_fitted_objects_serve_several_threads():
    recipe, forest, texts = tamis.Recipe().fit(X, Y), tamis.RandomForestRegressor(5).fit(X, Y), ["猫喜欢鱼 mice"] * 3000
    explainer, vectorizer = tamis.TreeExplainer(forest), tamis.TfidfVectorizer(stem=True).fit(texts)

    def use(_):
        parts = recipe.transform(X), forest.predict(X), explainer.shap_values(X[:50]), vectorizer.transform(texts).data
        return np.concatenate([part.ravel() for part in parts])

    with ThreadPoolExecutor(4) as pool:
        assert all((found == use(0)).all() for found in list(pool.map(use, range(8))))


def test_the_module_survives_a_fork():
    expected = fit_and_predict()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        results = pool.map_async(fit_and_predict, range(4)).get(60)
    results += joblib.Parallel(2, backend="multiprocessing", timeout=60)(
        joblib.delayed(fit_and_predict)() for _ in range(2)
    )
    assert all((found == expected).all() for found in results)
