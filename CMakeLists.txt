cmake_minimum_required(VERSION 3.25)
project(ritzkit VERSION 0.3.0 LANGUAGES C CXX
  DESCRIPTION "The Ritz method for the Dirichlet problem and for variational Bayes")

option(RITZKIT_PORTABLE "Build for any processor of this architecture, not for this one" OFF)
option(RITZKIT_FEM "Build the finite element module, if deal.II is found" ON)
option(RITZKIT_PYTHON "Build the Python package, if Python and pybind11 are found" ${PROJECT_IS_TOP_LEVEL})
option(RITZKIT_TESTS "Build the tests, benchmarks and example programs" OFF)
option(RITZKIT_FUZZ "Build the fuzzer of the parsers; needs Clang" OFF)
option(RITZKIT_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

include(GNUInstallDirs)
include(common/cmake/dependencies.cmake)
include(common/cmake/targets.cmake)

add_subdirectory(common)
add_subdirectory(deterministic)
add_subdirectory(stochastic)

add_executable(ritzkit main.cpp)
set_target_properties(ritzkit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT SKBUILD) # There the Python package has this name.
  file(CREATE_LINK bin/ritzkit ${PROJECT_BINARY_DIR}/ritzkit SYMBOLIC)
endif()
ritzkit_finds_libraries(ritzkit $ORIGIN/${RITZKIT_LIBRARIES})
ritzkit_compile_options(ritzkit)
ritzkit_embed_examples(ritzkit)
target_link_libraries(ritzkit PRIVATE ritzkit::deterministic ritzkit::stochastic)
if(TARGET ritzkit_fem)
  add_dependencies(ritzkit ritzkit_fem)
endif()

include(common/cmake/python.cmake)
if(SKBUILD)
  include(common/cmake/wheel.cmake)
else()
  include(common/cmake/install.cmake)
endif()

if(RITZKIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
