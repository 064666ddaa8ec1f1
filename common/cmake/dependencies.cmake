# All that the build needs but for the finite elements, which are optional. One message names
# everything that is missing.

set(missing "")

macro(ritzkit_need_package debian name)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    string(APPEND missing "\n  ${name} (${debian})")
  endif()
endmacro()

macro(ritzkit_need_header debian variable header)
  find_path(${variable} ${header})
  if(NOT ${variable})
    string(APPEND missing "\n  ${header} (${debian})")
  endif()
endmacro()

ritzkit_need_package(libeigen3-dev Eigen3 3.4 NO_MODULE GLOBAL)
ritzkit_need_package(libboost-dev Boost 1.74 CONFIG)
ritzkit_need_package(libcli11-dev CLI11)
ritzkit_need_package(libfmt-dev fmt 9)
ritzkit_need_package(nlohmann-json3-dev nlohmann_json)
ritzkit_need_package(libtbb-dev TBB)
ritzkit_need_package(robin-map-dev tsl-robin-map)
ritzkit_need_package(libxsimd-dev xsimd)
ritzkit_need_header(libcgal-dev CGAL_INCLUDE_DIR CGAL/version.h)
ritzkit_need_header(libcsv-dev CSV_INCLUDE_DIR csv.h)
ritzkit_need_header(libkainjow-mustache-dev MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp)
ritzkit_need_header(libtomlplusplus-dev TOML_INCLUDE_DIR toml++/toml.h) # We set its options.
ritzkit_need_header(libutf8proc-dev UTF8PROC_INCLUDE_DIR utf8proc.h)
if(RITZKIT_TESTS)
  ritzkit_need_package(libbenchmark-dev benchmark)
  ritzkit_need_package(libgmock-dev GTest)
  ritzkit_need_package(librapidcheck-dev rapidcheck)
endif()
if(missing)
  message(FATAL_ERROR "Ritzkit needs these libraries; Debian's packages are in brackets:${missing}")
endif()

find_library(CSV_LIBRARY csv REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
# Debian's target links xtl, which is optional and need not be installed.
set_target_properties(xsimd PROPERTIES INTERFACE_LINK_LIBRARIES "")
