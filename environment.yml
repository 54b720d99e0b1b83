# Everything that building, testing and linting Yardage needs. `./dev` installs it.
name: yardage
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=14.4
  - gxx=14.4
  - sysroot_linux-64=2.28
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - libarrow=25.0.*=*cpu
  - libparquet=25.0
  - libarchive=3.8
  - zlib=1.3
  - mimalloc=3.4
  - simdjson=4.6
  - nlohmann_json=3.12
  - pugixml=1.15
  - cli11=2.7
  - indicators=2.3
  - unordered_dense=4.8
  - re2=2025.11
  - highs=1.15
  - sqlitecpp=3.3
  - cpp-httplib=0.43
  - gtest=1.17
  - gmock=1.17
  - clang-format=22.1
  - clang-tools=22.1
  - libclang13=22.1
  - clang-22=22.1
  - python=3.12
  - pyarrow-core=25.0
  - pytest=9.1
  - ruff=0.16
  - mypy=1.20
