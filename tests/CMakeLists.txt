if(HOOKFILTER_FUZZ)
  # Built from the sources, so that only what it exercises is instrumented.
  file(GLOB fuzzed ${PROJECT_SOURCE_DIR}/src/manifest/*.cpp)
  add_executable(manifest_fuzz fuzz/manifest_fuzz.cpp ${fuzzed}
    ${PROJECT_SOURCE_DIR}/src/base/buffer.cpp ${PROJECT_SOURCE_DIR}/src/base/text.cpp)
  target_include_directories(manifest_fuzz PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(manifest_fuzz PRIVATE -fsanitize=fuzzer)
  target_link_options(manifest_fuzz PRIVATE -fsanitize=fuzzer)
  target_link_libraries(manifest_fuzz PRIVATE hookfilter_dependencies)
endif()

find_package(doctest REQUIRED)
file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit_tests main.cpp ${unit_tests})
target_include_directories(unit_tests PRIVATE .)
target_link_libraries(unit_tests PRIVATE hookfilter_core doctest::doctest)
add_test(NAME unit_tests COMMAND unit_tests)
