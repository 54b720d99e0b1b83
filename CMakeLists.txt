cmake_minimum_required(VERSION 3.28)
# Every way of installing builds what the release preset does.
set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build")
set(CMAKE_CXX_FLAGS_RELEASE -O2 CACHE STRING "Flags for a release")
project(yardage VERSION 0.1.0 LANGUAGES CXX)

# A machine may have no binutils of its own, and the compiler's archiver knows its objects.
if(CMAKE_CXX_COMPILER_AR)
  set(CMAKE_AR ${CMAKE_CXX_COMPILER_AR})
  set(CMAKE_RANLIB ${CMAKE_CXX_COMPILER_RANLIB})
elseif(NOT CMAKE_AR)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-prog-name=ar OUTPUT_VARIABLE CMAKE_AR
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Decisions hang on Hadoop's 32-bit rounding, so products and sums must not be fused.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow -Wno-missing-field-initializers)

# Every x86-64 server since 2009 counts bits and rounds in one instruction.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-march=x86-64-v2)
endif()

option(YARDAGE_TUNED "Optimise the engine as a whole, and give the program a faster allocator" ON)
option(YARDAGE_PYTHON "Build the Python package" ON)
option(YARDAGE_FUZZ "Let libFuzzer see into the parsers, which needs Clang" OFF)

# All of it goes into one shared library, whose calls to itself are never diverted.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
add_compile_options(-fno-semantic-interposition)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# A later package would set this in the cache, and the second configure would then rebuild everything.
set(THREADS_PREFER_PTHREAD_FLAG ON)
set(BLA_VENDOR OpenBLAS)
find_package(BLAS REQUIRED)
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(HIGHS REQUIRED)
find_package(indicators REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Parquet REQUIRED)
find_package(pugixml REQUIRED)
find_package(re2 REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLiteCpp REQUIRED)
find_package(Threads REQUIRED)
find_package(unordered_dense REQUIRED)
find_package(ZLIB REQUIRED)
# Its CMake target does not link, and the header is enough.
find_path(HTTPLIB_FOLDER httplib.h REQUIRED)
foreach(codec lz4 lzf snappy zstd)
  find_library(${codec}_LIBRARY ${codec} REQUIRED)
  list(APPEND CODEC_LIBRARIES ${${codec}_LIBRARY})
endforeach()

add_subdirectory(src)
include(cmake/install.cmake)
if(YARDAGE_PYTHON)
  add_subdirectory(python)
endif()

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
