# How every target of the project is built.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()

# The build tree is laid out as an installed one.
file(RELATIVE_PATH RITZKIT_LIBRARIES ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
cmake_path(SET CMAKE_LIBRARY_OUTPUT_DIRECTORY NORMALIZE ${PROJECT_BINARY_DIR}/bin/${RITZKIT_LIBRARIES})

# Headers sit beside their sources, and links make them <ritzkit/common/…> as when installed.
set(RITZKIT_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${RITZKIT_INCLUDE_DIR}/ritzkit)
foreach(folder common deterministic stochastic)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${RITZKIT_INCLUDE_DIR}/ritzkit/${folder} SYMBOLIC)
endforeach()

function(ritzkit_compile_options target)
  # Designated initialisers leave members to their defaults on purpose.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
    -fno-math-errno -fno-semantic-interposition)
  if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD) # A new compiler's warning must not stop `pip install`.
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  # A project that includes us and names no build type would get Eigen unoptimised.
  target_compile_options(${target} PRIVATE "$<$<CONFIG:>:-O2;-DNDEBUG>")
  if(NOT RITZKIT_PORTABLE)
    target_compile_options(${target} PRIVATE -march=native)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC 12 raises these falsely inside its own AVX-512 intrinsics and std::string.
    target_compile_options(${target} PRIVATE -Wno-maybe-uninitialized -Wno-uninitialized -Wno-restrict)
  endif()
  if(RITZKIT_SANITIZE)
    # The checks left out would guard every temporary of Eigen's, and multiply the build's time.
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all
      -fno-sanitize=alignment,null,object-size,pointer-overflow,vptr
      -fno-sanitize-address-use-after-scope)
    target_link_options(${target} PRIVATE -fsanitize=address,undefined)
  endif()
endfunction()

# The same in the build tree and once installed. A path that CMake is to rewrite ends in an empty
# entry, which would load libraries from whatever folder the user is in.
function(ritzkit_finds_libraries target path)
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH "${path}" INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
endfunction()

# The files of a folder share most of their headers and template instances, so they are compiled as
# one unit. A file with options of its own stays apart; -DCMAKE_UNITY_BUILD=OFF parts them all.
function(ritzkit_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    if(NOT folder)
      set(folder top)
    endif()
    string(REPLACE / _ group ${folder})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# The library ritzkit::NAME, of all sources in and below the current folder: ONLY those that
# match a pattern, or all but those that match EXCLUDE.
function(ritzkit_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCLUDE;ONLY" "")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
  endif()
  if(arg_ONLY)
    list(FILTER sources INCLUDE REGEX ${arg_ONLY})
  endif()
  add_library(ritzkit_${name} SHARED ${sources})
  add_library(ritzkit::${name} ALIAS ritzkit_${name})
  set_target_properties(ritzkit_${name} PROPERTIES EXPORT_NAME ${name}
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_link_libraries(ritzkit_${name} PRIVATE fmt::fmt Boost::headers tsl::robin_map)
  target_link_options(ritzkit_${name} PRIVATE LINKER:-Bsymbolic-functions,--as-needed
    LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  set_property(TARGET ritzkit_${name} PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  ritzkit_finds_libraries(ritzkit_${name} $ORIGIN)
  ritzkit_compile_options(ritzkit_${name})
  ritzkit_compile_by_folder(ritzkit_${name})
  # The hot loops are vectorised by Eigen or by hand, so -O3 would only slow the build.
  target_compile_options(ritzkit_${name} PRIVATE
    $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${RITZKIT_SANITIZE}>>>:-O2>)
endfunction()

# Lets `target` say `#include "NAME.inc"` for the text of the file NAME, as a string literal.
function(ritzkit_embed target)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  foreach(file ${ARGN})
    cmake_path(GET file FILENAME name)
    file(READ ${file} text)
    file(CONFIGURE OUTPUT ${folder}/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  target_include_directories(${target} PRIVATE ${folder})
endfunction()

# Lets `target` say `#include "examples.inc"` for a list of {name, text} of the built-in studies.
function(ritzkit_embed_examples target)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/studies/*)
  ritzkit_embed(${target} ${files})
  foreach(file ${files})
    cmake_path(GET file FILENAME name)
    string(APPEND list "{\"${name}\",\n#include \"${name}.inc\"\n},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded/examples.inc CONTENT "@list@" @ONLY)
endfunction()
