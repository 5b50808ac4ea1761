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
mkdir photos
cp "$root/docs/report.png" photos
python -c "import PIL.Image as i, pillow_heif as h; h.from_pillow(i.new('RGB', (80, 60))).save('photos/phone.heic')"
plain() { env -u CONDA_PREFIX -u LD_LIBRARY_PATH PATH=/usr/bin:/bin "$@"; }

try_module() {
  plain "$1" - <<'END'
import sqlite3, sys, pandas, tamis
assert tamis.__file__.startswith(sys.prefix)
assert tamis.prepare(pandas.read_csv("houses.csv"), "price").report.score["selected"] > 0.8
rows = tamis.read("houses.csv").dropna(subset="price")
recipe, database = tamis.prepare(rows, "price", portable=True).recipe, sqlite3.connect(":memory:")
rows.to_sql("houses", database)
made = pandas.read_sql(recipe.to_sql("houses", "sqlite"), database)
assert abs(made.to_numpy() - recipe.transform(rows).to_numpy()).max() < 1e-9
assert tamis.tokenize("猫喜欢鱼 mice", stem=True) == ["猫", "喜欢", "鱼", "mous"]
END
}

try_command() {
  plain "$1" prep houses.csv --target price --quiet
  plain "$1" apply prepared/recipe.json new_houses.csv -o ready.csv --quiet
  plain "$1" convert houses.csv -o houses.parquet --quiet
  plain "$1" export prepared/recipe.json --to postgres --table houses | grep -c '^SELECT' >/dev/null
  plain "$1" images photos -o "small$RANDOM" --fit 64x64 --quiet
}

try_library() {
  cmake -S "$root/packaging/consumer" -B consumer --fresh -G Ninja -DCMAKE_PREFIX_PATH="$1;$2" -DICU_ROOT="$2" >/dev/null
  cmake --build consumer >/dev/null
  consumer/prepare houses.csv price recipe.json | grep -q '^area$'
  consumer/one_row recipe.json | grep -q '^area '
}

for python in "${@:-/usr/bin/python3}"; do
  "$python" -m venv --clear plain
  plain/bin/pip install --quiet --no-index --no-deps --find-links "$root/dist" tamis tamis-pictures
  plain/bin/pip install --quiet tamis pandas
  try_module plain/bin/python
  try_command plain/bin/tamis
  echo "The wheel works in $("$python" --version)"
done

# The loader and the C library of RHEL 8, in place of this machine's.
old=$(echo "$CONDA_PREFIX"/*-conda-linux-gnu/sysroot/lib64)
package=$(echo plain/lib/python*/site-packages/tamis)
"$old"/ld-2.28.so --library-path "$old" "$package/bin/tamis" prep houses.parquet --target price --quiet
"$old"/ld-2.28.so --library-path "$old" "$package/bin/tamis" images photos -o old --fit 64x64 --quiet
echo "The wheel's command works with glibc 2.28"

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
