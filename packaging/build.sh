#!/usr/bin/env bash
# Builds the wheels and the conda package into dist/. ./dev package runs it, inside the environment.
set -euo pipefail
source packaging/tools.sh

make_tool wheels python=3.12 pip patchelf pyelftools rattler-build wheel
rm -rf dist build/wheels build/staged
mkdir dist

# One wheel for 3.11, and one on the stable interface of 3.12 for all later versions.
options=(--quiet --no-deps --wheel-dir build/wheels . -C build-dir=build/wheel -C build.tool-args="-j$(getconf _NPROCESSORS_ONLN)")
python -m pip wheel --no-build-isolation "${options[@]}"
"$tools/wheels/bin/python" -m pip wheel "${options[@]}"
export PATH=$tools/wheels/bin:$PATH
for wheel in build/wheels/*.whl; do python packaging/bundle.py "$wheel" dist; done

cmake --install build/dev --prefix build/staged --strip >/dev/null
TAMIS_VERSION=$(tamis --version | cut -d' ' -f2) TAMIS_STAGED=$PWD/build/staged \
  rattler-build build --quiet --recipe packaging/recipe.yaml --channel conda-forge --output-dir dist/conda \
  --package-format conda:3 2>build/conda.log || { cat build/conda.log >&2 && exit 1; }
rm -rf dist/conda/{bld,src_cache}
find dist -name '*.whl' -o -name '*.conda'
