# Defines hookfilter_dependencies. A static binary starts faster and runs in any image, so that is
# the default; where a library has no static form, the shared ones are used.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json REQUIRED)
# utfcpp is only headers, and the name of its CMake target differs between its versions.
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
find_path(DTL_INCLUDE_DIR dtl/dtl.hpp REQUIRED)
# Only the headers of Boost.Beast, so the binary can stay static and starts no slower.
find_path(BEAST_INCLUDE_DIR boost/beast/http.hpp REQUIRED)
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET yaml-0.1 re2 zlib libcrypto>=3 libcrypt)

add_library(hookfilter_dependencies INTERFACE)
target_include_directories(hookfilter_dependencies SYSTEM INTERFACE
  ${UTFCPP_INCLUDE_DIR} ${DTL_INCLUDE_DIR} ${BEAST_INCLUDE_DIR})
target_link_libraries(hookfilter_dependencies INTERFACE
  CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)

if(HOOKFILTER_STATIC)
  include(CheckCXXSourceCompiles)
  set(CMAKE_REQUIRED_INCLUDES ${LIBS_STATIC_INCLUDE_DIRS})
  set(CMAKE_REQUIRED_LINK_OPTIONS -static)
  set(CMAKE_REQUIRED_LIBRARIES ${LIBS_STATIC_LDFLAGS})
  check_cxx_source_compiles([[
    #include <re2/re2.h>
    #include <yaml.h>
    int main() { return RE2::FullMatch(yaml_get_version_string(), ".*") ? 0 : 1; }
  ]] HOOKFILTER_LINKS_STATICALLY)
endif()

if(HOOKFILTER_STATIC AND HOOKFILTER_LINKS_STATICALLY)
  target_include_directories(hookfilter_dependencies SYSTEM INTERFACE ${LIBS_STATIC_INCLUDE_DIRS})
  target_compile_definitions(hookfilter_dependencies INTERFACE SPDLOG_FMT_EXTERNAL)
  # Not position-independent: to relocate libcrypto's tables would slow down every start. The
  # linker warns of its dlopen and name lookups, which we never reach: it loads no configuration.
  target_link_options(hookfilter_dependencies INTERFACE -static)
  target_link_libraries(hookfilter_dependencies INTERFACE fmt::fmt-header-only ${LIBS_STATIC_LDFLAGS})
else()
  set(HOOKFILTER_STATIC OFF)
  target_link_libraries(hookfilter_dependencies INTERFACE fmt::fmt spdlog::spdlog PkgConfig::LIBS)
endif()
