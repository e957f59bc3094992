# Leaving members out of an initializer is how this code takes their defaults.
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports overlaps and overflows that cannot happen inside std::string's own operators.
  add_compile_options(-Wno-restrict -Wno-stringop-overflow)
endif()
if(HOOKFILTER_WERROR)
  add_compile_options(-Werror)
endif()

if(HOOKFILTER_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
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
