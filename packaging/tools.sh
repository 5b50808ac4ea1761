# Shared by the packaging scripts. CONDA_TOOL is micromamba, mamba or conda.
tools=$(dirname "$CONDA_PREFIX")/tools

# make_tool NAME PACKAGE… makes a small environment of that name, once.
make_tool() {
  local prefix=$tools/$1
  shift
  [ -d "$prefix/conda-meta" ] || "$CONDA_TOOL" create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge "$@"
}

# Builds made in other folders then share the compiler's cache with ./dev's.
export CMAKE_ARGS="-DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_COMPILE_WARNING_AS_ERROR=ON"
unset PYTHONPATH
