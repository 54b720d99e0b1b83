find_package(GTest REQUIRED)
include(GoogleTest)

add_custom_target(tests)

# One test program per folder of src/.
foreach(name base model trace workload conf sched sim results report plan estimate matrix app)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(${name}_test ${sources})
  add_dependencies(tests ${name}_test)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(${name}_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  # The engine is optimised when it is linked, which takes a minute, so its users share the one that is shipped.
  set(subject yardage_${name})
  if(YARDAGE_TUNED AND name MATCHES "^(sim|plan|app)$")
    set(subject library)
  endif()
  target_link_libraries(${name}_test PRIVATE ${subject} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

add_library(fuzz_entry OBJECT fuzz/entry.cpp)
target_include_directories(fuzz_entry PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
if(YARDAGE_FUZZ)
  add_executable(fuzz app/parsers.cpp)
  target_include_directories(fuzz PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(fuzz PRIVATE fuzz_entry yardage_app GTest::gmock -fsanitize=fuzzer)
endif()
