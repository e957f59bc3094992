cmake_minimum_required(VERSION 3.22)

file(STRINGS src/base/version.hpp version_line REGEX "kVersion")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(hookfilter VERSION ${version} LANGUAGES CXX
        DESCRIPTION "Makes the Helm hooks of rendered Kubernetes manifests work without Helm")

option(HOOKFILTER_TESTS "Build the unit tests" OFF)
option(HOOKFILTER_WERROR "Treat the compiler's warnings as errors" OFF)
option(HOOKFILTER_SANITIZE "Build with ASan and UBSan" OFF)
option(HOOKFILTER_UNITY "Compile each folder as one file, which makes a full build much faster" ON)
option(HOOKFILTER_STATIC "Link statically where the libraries allow it" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(cmake/Flags.cmake)
include(cmake/Dependencies.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(REMOVE_ITEM sources ${PROJECT_SOURCE_DIR}/src/main.cpp)
add_library(hookfilter_core STATIC ${sources})
target_include_directories(hookfilter_core PUBLIC src)
target_link_libraries(hookfilter_core PUBLIC hookfilter_dependencies)
target_precompile_headers(hookfilter_core PRIVATE
  <algorithm> <chrono> <filesystem> <functional> <map> <memory> <optional> <ranges> <set> <span>
  <string> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h>)

compile_by_folder(hookfilter_core)

add_executable(hookfilter src/main.cpp)
target_link_libraries(hookfilter PRIVATE hookfilter_core)

include(cmake/Packaging.cmake)

if(HOOKFILTER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
