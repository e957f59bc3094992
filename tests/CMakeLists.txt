if(HOOKFILTER_FUZZ)
  # Built from the sources, so that only what it exercises is instrumented.
  set(src ${PROJECT_SOURCE_DIR}/src)
  file(GLOB fuzzed ${src}/kinds/*.cpp ${src}/manifest/*.cpp)
  add_executable(manifest_fuzz fuzz/manifest_fuzz.cpp ${fuzzed}
    ${src}/base/base64.cpp ${src}/base/buffer.cpp ${src}/base/text.cpp)
  compile_by_folder(manifest_fuzz)
  target_include_directories(manifest_fuzz PRIVATE ${src})
  target_compile_options(manifest_fuzz PRIVATE -fsanitize=fuzzer)
  target_link_options(manifest_fuzz PRIVATE -fsanitize=fuzzer)
  target_link_libraries(manifest_fuzz PRIVATE hookfilter_dependencies)
endif()

find_package(doctest REQUIRED)
pkg_check_modules(YAML_CPP REQUIRED IMPORTED_TARGET yaml-cpp)
file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit_tests main.cpp ${unit_tests})
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ${HOOKFILTER_UNITY} UNITY_BUILD_BATCH_SIZE 8)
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
