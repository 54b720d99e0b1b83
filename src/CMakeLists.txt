# One library per folder. USES lists the folders that it may include, which tools/lint.py enforces.
function(yardage_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(yardage_${name} STATIC ${sources})
  list(TRANSFORM arg_USES PREPEND yardage_)
  target_include_directories(yardage_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(yardage_${name} PUBLIC ${arg_USES} ${arg_LIBRARIES})
  set_property(GLOBAL APPEND PROPERTY yardage_objects $<TARGET_OBJECTS:yardage_${name}>)
endfunction()

yardage_folder(base LIBRARIES LibArchive::LibArchive ZLIB::ZLIB Threads::Threads unordered_dense::unordered_dense
               re2::re2 ${CODEC_LIBRARIES})
target_include_directories(yardage_base SYSTEM PRIVATE $<TARGET_PROPERTY:Arrow::arrow_shared,INTERFACE_INCLUDE_DIRECTORIES>)
yardage_folder(model USES base)
yardage_folder(trace USES model LIBRARIES simdjson::simdjson nlohmann_json::nlohmann_json Parquet::parquet_shared
               pugixml::pugixml)
yardage_folder(workload USES model)
yardage_folder(conf USES model LIBRARIES pugixml::pugixml nlohmann_json::nlohmann_json)
yardage_folder(sched USES conf)
yardage_folder(sim USES sched)
yardage_folder(results USES model LIBRARIES nlohmann_json::nlohmann_json Parquet::parquet_shared)
yardage_folder(report USES results)
include(report/page/embed.cmake)
embed_page(yardage_report)
yardage_folder(plan USES sim workload report)
yardage_folder(estimate USES model LIBRARIES highs::highs SQLiteCpp)
yardage_folder(matrix USES model LIBRARIES nlohmann_json::nlohmann_json BLAS::BLAS ${CMAKE_DL_LIBS})
yardage_folder(capture USES trace conf LIBRARIES CURL::libcurl)
yardage_folder(app USES capture plan estimate matrix)
yardage_folder(server USES app)
target_include_directories(yardage_server SYSTEM PRIVATE ${HTTPLIB_FOLDER})
yardage_folder(cli USES server LIBRARIES CLI11::CLI11 indicators::indicators)
set_source_files_properties(base/version.cpp PROPERTIES COMPILE_DEFINITIONS YARDAGE_VERSION="${PROJECT_VERSION}")

get_property(objects GLOBAL PROPERTY yardage_objects)
add_library(library SHARED ${objects})
set_target_properties(library PROPERTIES OUTPUT_NAME yardage EXPORT_NAME yardage LINKER_LANGUAGE CXX
                                         LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_compile_features(library INTERFACE cxx_std_23)
target_include_directories(library INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(library PRIVATE yardage_cli
                              INTERFACE nlohmann_json::nlohmann_json unordered_dense::unordered_dense)
target_link_options(library PRIVATE LINKER:-Bsymbolic-functions $<$<BOOL:${YARDAGE_TUNED}>:LINKER:--no-undefined>)

add_executable(yardage main.cpp)
target_link_libraries(yardage PRIVATE library)

# CLI11 and cpp-httplib are large headers, and little time is spent in them.
target_compile_options(yardage_cli PRIVATE -Og)
set_source_files_properties(server/http.cpp PROPERTIES COMPILE_OPTIONS -Og)

if(YARDAGE_FUZZ)
  foreach(name base model trace workload conf plan matrix)
    target_compile_options(yardage_${name} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endif()

if(YARDAGE_TUNED)
  # Loops over cells need -O3 to be vectorised, and no kernel looks at errno or floating-point flags.
  file(GLOB kernels matrix/block/*.cpp matrix/files/binary_block.cpp)
  set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")
  # The engine is many small functions over pairs of numbers. This is worth 4% beside plain -O3.
  set(engine -O3 -flto=auto -fno-tree-vectorize
             $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=150$<SEMICOLON>--param=max-inline-insns-auto=60>)
  target_compile_options(yardage_sched PRIVATE ${engine})
  target_compile_options(yardage_sim PRIVATE ${engine})
  target_link_options(yardage_sched INTERFACE ${engine})
  find_library(MIMALLOC mimalloc REQUIRED)
  target_link_libraries(yardage PRIVATE ${MIMALLOC})
  target_compile_definitions(yardage PRIVATE YARDAGE_MIMALLOC)
endif()
