name: tamis
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx=15
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - pkg-config=0.29
  - sysroot_linux-64=2.28  # The oldest glibc that the wheels run on.
  # C++ libraries
  - bzip2=1
  - cli11=2.7
  - expat=2
  - fast_float=8.1
  - fmt=12
  - gtest=1.18
  - icu=78
  - indicators=2.3
  - libarrow=25
  - libheif=1
  - libhwy=1.4
  - libparquet=25
  - libtiff=4
  - libvips=8.18
  - minizip=4
  - nlohmann_json=3.12
  - openblas=0.3=pthreads*
  - re2=2025.11
  - readstat=1.1
  - simdjson=4.6
  - tbb-devel=2023
  - tomlplusplus=3.3
  - zlib=1
  - zstd=1
  # Named by libvips's pkg-config file
  - glib=2
  # Embedded when building: plotly.js, and English irregular forms
  - plotly=7.1
  - spacy-lookups-data=1.0
  - python=3.11
  - nanobind=2.12
  # The demo needs nothing from here on.
  # Python package
  - narwhals=2
  - numpy=2
  - pip
  - scikit-build-core=1.1
  - scikit-learn=1.9
  - scipy=1
  # Only for tamis.spark
  - openjdk=21
  - pyspark=4.1
  # Tests and lint
  - clang-format=22
  - clang-tools=22
  - clangxx=22
  - compiler-rt=22
  - mypy=2.3
  - pandas=3.0
  - polars=1.44
  - postgresql=18
  - pyarrow=25
  - pytest=9
  - ruff=0.16
  - selenium=4
  # Peers in comparisons
  - jieba=0.42
  - lightgbm=4.7=cpu*
  - openpyxl=3.1
  - pillow=12
  - shap=0.51=cpu*
  - xgboost=3=cpu*
  - xlwt=1.3
  # Only for tests. conda-forge's builds of these need another Arrow or another Python.
  - pip:
      - catboost>=1.2,<2
      - duckdb>=1.5,<1.6
      - onnx>=1.16,<2
      - onnxruntime>=1.22,<2
      - psycopg[binary]>=3.2,<4
      - skl2onnx>=1.17,<2
      - grpcio-status>=1.76,<2
      - zstandard>=0.25,<1
      - pillow-heif>=1,<2
      - pyreadstat>=1.3,<2
