# Packs what packaging/build.sh has built and staged in the environment, whose pins these follow.
package:
  name: tamis
  version: ${{ env.get("TAMIS_VERSION") }}

build:
  script: cp -a "${{ env.get("TAMIS_STAGED") }}/." "$PREFIX"

requirements:
  host:
    - python 3.11.*
  run:
    - python 3.11.*
    - libstdcxx >=15
    - bzip2 1.*
    - expat 2.*
    - fmt 12.*
    - icu 78.*
    - libarrow 25.*
    - libheif 1.*
    - libhwy 1.4.*
    - libparquet 25.*
    - libtiff 4.*
    - libvips 8.18.*
    - minizip 4.*
    - nlohmann_json 3.12.*
    - openblas 0.3.* pthreads*
    - re2 2025.11.*
    - readstat 1.1.*
    - simdjson 4.6.*
    - tbb-devel 2023.*
    - zlib 1.*
    - zstd 1.*
    - narwhals >=2
    - numpy >=2
    - scikit-learn >=1.6
    - scipy >=1.11

about:
  license: MIT
  summary: Turns a raw table into a model-ready one, and shows why each column stayed or went
