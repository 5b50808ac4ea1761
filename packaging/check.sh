#!/usr/bin/env bash
# Installs Tamis in each way, outside the checkout, and runs the main job. ./dev check-packages runs it.
# Arguments name the Pythons to try the wheels with, which must not be conda's; by default, the system's.
set -euo pipefail
source packaging/tools.sh
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp examples/*.csv "$work"
cd "$work"
plain() { env -u CONDA_PREFIX -u LD_LIBRARY_PATH PATH=/usr/bin:/bin "$@"; }

try_module() {
  plain "$1" - <<'END'
import sys, pandas, tamis
assert tamis.__file__.startswith(sys.prefix)
assert tamis.prepare(pandas.read_csv("houses.csv"), "price").report.score["selected"] > 0.8
assert tamis.tokenize("猫喜欢鱼 mice", stem=True) == ["猫", "喜欢", "鱼", "mous"]
END
}

try_command() {
  plain "$1" prep houses.csv --target price --quiet
  plain "$1" apply prepared/recipe.json new_houses.csv -o ready.csv --quiet
  plain "$1" images "$root/docs" -o "small$RANDOM" --fit 64x64 --quiet
}

try_library() {
  cmake -S "$root/packaging/consumer" -B consumer --fresh -G Ninja -DCMAKE_PREFIX_PATH="$1;$2" -DICU_ROOT="$2" >/dev/null
  cmake --build consumer >/dev/null
  consumer/prepare houses.csv price recipe.json | grep -q '^area$'
  consumer/one_row recipe.json | grep -q '^area '
}

for python in "${@:-/usr/bin/python3}"; do
  "$python" -m venv --clear plain
  plain/bin/pip install --quiet --no-index --no-deps --find-links "$root/dist" tamis
  plain/bin/pip install --quiet tamis pandas
  try_module plain/bin/python
  echo "The wheel works in $("$python" --version)"
done

"$CONDA_TOOL" create --quiet --yes --prefix "$work/conda" --override-channels -c "$root/dist/conda" -c conda-forge tamis pandas
try_module conda/bin/python
try_command conda/bin/tamis
try_library "$work/conda" "$work/conda"
echo "The conda package works"

cmake --install "$root/build/dev" --prefix installed >/dev/null
try_command installed/bin/tamis
try_library "$work/installed" "$CONDA_PREFIX"
echo "cmake --install and find_package work"

"$CONDA_PREFIX/bin/python" -m venv --system-site-packages from-git
mkdir pip
TMPDIR=$work/pip CCACHE_BASEDIR=$work from-git/bin/pip install --quiet -C build-dir=build/pip "git+file://$root"
try_module from-git/bin/python
try_command from-git/bin/tamis
echo "pip install from git works"
