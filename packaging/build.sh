#!/usr/bin/env bash
# Builds the wheels and the conda package into dist/. ./dev package runs it, inside the environment.
set -euo pipefail
source packaging/tools.sh

# The newest oneTBB that asks no more of libstdc++ than Debian 12's has. Its dependencies would bring another ICU.
make_tool wheel-tbb --no-deps tbb=2022.1.0 tbb-devel=2022.1.0
make_tool wheel-python python=3.12 pip patchelf rattler-build
"$tools/wheel-python/bin/python" -m pip install --quiet auditwheel wheel
rm -rf dist build/wheels build/staged

# One wheel for 3.11, and one on the stable interface of 3.12 for all later versions.
for python in "$CONDA_PREFIX/bin/python" "$tools/wheel-python/bin/python"; do
  "$python" -m pip wheel --quiet --no-deps --wheel-dir build/wheels . \
    -C build-dir=build/wheel -C build.tool-args="-j$(getconf _NPROCESSORS_ONLN)" \
    -C cmake.define.TAMIS_CLI=OFF \
    -C cmake.define.TBB_DIR="$tools/wheel-tbb/lib/cmake/TBB" \
    -C cmake.define.CMAKE_INSTALL_RPATH_USE_LINK_PATH=OFF \
    -C cmake.define.CMAKE_MODULE_LINKER_FLAGS="-static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL"
done

# auditwheel must find our libraries, and not conda's libstdc++: a renamed copy of that crashes other libraries.
mkdir -p build/wheels/lib
cp -L "$tools"/wheel-tbb/lib/libtbb.so.12 "$CONDA_PREFIX"/lib/lib{fmt.so.12,hwy.so.1,hwy_contrib.so.1,icuuc.so.78,icudata.so.78,openblas.so.0,gfortran.so.5,quadmath.so.0,re2.so.11} \
  "$CONDA_PREFIX"/lib/libabsl_*.so.* build/wheels/lib
export PATH=$tools/wheel-python/bin:$PATH
patchelf --remove-rpath build/wheels/lib/*
for wheel in build/wheels/*.whl; do
  wheel unpack --dest "$wheel.unpacked" "$wheel" >/dev/null
  patchelf --remove-rpath "$wheel".unpacked/*/tamis/_core*.so
  wheel pack --dest-dir build/wheels "$wheel".unpacked/* >/dev/null
done
LD_LIBRARY_PATH=$PWD/build/wheels/lib auditwheel repair --plat "manylinux_2_35_$(uname -m)" --strip \
  --wheel-dir dist build/wheels/*.whl 2>build/wheels/repair.log ||
  { cat build/wheels/repair.log >&2 && exit 1; }

cmake --install build/dev --prefix build/staged --strip >/dev/null
TAMIS_VERSION=$(tamis --version | cut -d' ' -f2) TAMIS_STAGED=$PWD/build/staged \
  rattler-build build --quiet --recipe packaging/recipe.yaml --channel conda-forge --output-dir dist/conda \
  --package-format conda:3 2>build/conda.log || { cat build/conda.log >&2 && exit 1; }
rm -rf dist/conda/{bld,src_cache}
find dist -name '*.whl' -o -name '*.conda'
