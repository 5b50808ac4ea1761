"""Rules about the C++ source as a whole."""

import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "src/tamis"
FILES = {path.relative_to(SOURCE): path.read_text() for path in SOURCE.rglob("*") if path.suffix in (".h", ".cc")}


def compile_errors(text, include):
    command = [os.environ["CXX"], "-std=c++20", "-fsyntax-only", "-I", include, "-isystem", f"{sys.prefix}/include"]
    return subprocess.run([*command, "-x", "c++", "-"], input=text, capture_output=True, text=True).stderr


def test_each_folder_uses_only_those_above_it():
    order = re.findall(r"^\| `src/tamis/(\w+)", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
    for path, text in FILES.items():
        used = re.findall(r'#include "tamis/([^"]+)"', text)
        assert {Path(name).parts[0] for name in used} <= set(order[: order.index(path.parts[0]) + 1]), path
        # Only the table of steps knows the steps, and each folder of them only itself and the contract.
        own = ("steps/core/", f"{path.parent}/", "steps/all_steps.h" if path.parts[:2] != ("steps", "core") else "-")
        assert all(name.startswith(own if path.parts[0] == "steps" else own[0]) for name in used if "steps/" in name), (
            path
        )


def types_defined(text):
    """Those that other files could name: outside anonymous namespaces, and those of vector code."""
    visible = re.sub(
        r"^namespace (tamis::HWY_NAMESPACE )?\{$.*?^\}  // namespace( tamis::HWY_NAMESPACE)?$",
        "",
        text,
        flags=re.MULTILINE | re.DOTALL,
    )
    return set(
        re.findall(r"^(?:class|struct|union|enum(?: class)?) (\w+)(?: final)? (?:\{|:[^;]*?\{)", visible, re.MULTILINE)
    )


def test_no_type_is_defined_twice():
    assert types_defined("namespace {\nstruct A {};\n}  // namespace\nstruct B;\nclass C final : B {\n};") == {"C"}
    places = defaultdict(list)
    for path, text in FILES.items():
        for name in types_defined(text):
            places[name].append(str(path))
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}


def test_the_headers_define_nothing_twice():
    """Two aliases, constants or inline functions of one name break the one-definition rule too."""
    headers = [path for path, text in FILES.items() if path.suffix == ".h" and "<vips/" not in text]
    assert compile_errors("".join(f'#include "tamis/{path}"\n' for path in headers), ROOT / "src") == ""


def test_each_public_header_compiles_alone_where_it_is_installed(tmp_path):
    build = Path(shutil.which("tamis")).parents[1]
    subprocess.run(
        ["cmake", "--install", build, "--component", "library", "--prefix", tmp_path], check=True, capture_output=True
    )
    include = tmp_path / "include"
    public = re.findall(r"`(\w+/\w+\.h)`", (ROOT / "docs/cpp.md").read_text())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        errors = pool.map(lambda name: compile_errors(f'#include "tamis/{name}"\n', include), public)
        assert dict(zip(public, errors, strict=True)) == dict.fromkeys(public, "")
    installed = {str(path.relative_to(include / "tamis")): path.read_text() for path in include.rglob("*.h")}
    assert set(installed) == {*public, *re.findall(r'#include "tamis/([^"]+)"', "".join(installed.values()))}
    assert not [name for name in installed if name.startswith(("fit/", "evaluate/"))]


def test_messages_name_options_by_hints():
    """Only what the command line alone shows may spell a flag."""
    for path, text in FILES.items():
        if not str(path).startswith(("image/", "report/terminal/", "recipe/settings", "recipe/plan_file")):
            assert not re.findall(r'^(?:(?!//).)*"[^"\n]*--[a-z].*', text, re.MULTILINE), path
