# Leaving members out of an initializer is how this code takes their defaults.
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports overlaps and overflows that cannot happen inside std::string's own operators.
  add_compile_options(-Wno-restrict -Wno-stringop-overflow)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 19)
  # It objects to a call inside the std::stable_sort of GCC 12's library, and to doctest's macros.
  add_compile_options(-Wno-deprecated-declarations -Wno-c2y-extensions)
  set(lazy_templates -fdelayed-template-parsing -Wno-delayed-template-parsing-in-cxx20)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 15)
  set(lazy_templates -Wno-template-body)
endif()
if(lazy_templates)
  # dtl 1.20 has an error in a template that we never use.
  set_source_files_properties(src/base/line_diff.cpp PROPERTIES
    COMPILE_OPTIONS "${lazy_templates}" SKIP_PRECOMPILE_HEADERS ON)
endif()
if(HOOKFILTER_WERROR)
  add_compile_options(-Werror)
endif()

if(HOOKFILTER_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_link_options(-no-pie)  # It then starts in three quarters of the time.
  endif()
  set(HOOKFILTER_STATIC OFF)
endif()

# Keeps the path of the checkout out of the binary.
add_compile_options(-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)

# -O3 makes the build much slower and the program no faster.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Parsing the libraries' headers is most of the work, so doing that once for each folder pays. The
# price is that two files of one folder must not give two things the same name.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${HOOKFILTER_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    string(REGEX REPLACE ".*/(src|tests)/([^/]+)/.*" "\\2" group ${source})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()
