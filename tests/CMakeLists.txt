if(HOOKFILTER_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_executable(manifest_fuzz fuzz/manifest_fuzz.cpp)
  target_link_options(manifest_fuzz PRIVATE -fsanitize=fuzzer)
  target_link_libraries(manifest_fuzz PRIVATE hookfilter_core)
  file(GLOB fuzz_cases CONFIGURE_DEPENDS fuzz/cases/*)
  add_test(NAME fuzz_cases COMMAND manifest_fuzz ${fuzz_cases})
  set_tests_properties(fuzz_cases PROPERTIES LABELS unit)
endif()

find_package(doctest REQUIRED)
pkg_check_modules(YAML_CPP REQUIRED IMPORTED_TARGET yaml-cpp)
file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit_tests main.cpp ${unit_tests})
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 11)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(unit_tests PRIVATE .)
target_link_libraries(unit_tests PRIVATE hookfilter_core doctest::doctest PkgConfig::YAML_CPP)

add_test(NAME unit COMMAND unit_tests --test-suite-exclude=golden WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME golden COMMAND unit_tests --test-suite=golden WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(unit golden PROPERTIES LABELS unit FAIL_REGULAR_EXPRESSION "assertions: +0 \\|")

# Debian's own Python is the one that has its pytest packages.
add_test(NAME e2e COMMAND /usr/bin/python3 -B -m pytest WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(e2e PROPERTIES LABELS e2e TIMEOUT 3600
  ENVIRONMENT HOOKFILTER_BINARY=$<TARGET_FILE:hookfilter>)
