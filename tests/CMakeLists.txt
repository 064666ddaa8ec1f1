function(ritzkit_test_options target)
  ritzkit_compile_options(${target})
  target_compile_options(${target} PRIVATE -O0) # The work is in the libraries.
endfunction()

# One program, and so one process, for the tests of a folder: NAME_tests.
function(ritzkit_tests name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_tests ${sources})
  ritzkit_test_options(${name}_tests)
  target_compile_definitions(${name}_tests PRIVATE RITZKIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_include_directories(${name}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name}_tests PRIVATE ${ARGN} fmt::fmt GTest::gmock GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
endfunction()

ritzkit_tests(common common ritzkit::app rapidcheck)
ritzkit_tests(report common/report ritzkit::app)
ritzkit_tests(deterministic deterministic ritzkit::deterministic)
if(TARGET ritzkit_fem)
  ritzkit_tests(fem deterministic/fem ritzkit::deterministic nlohmann_json::nlohmann_json)
  target_compile_definitions(fem_tests PRIVATE
    RITZKIT_COMMAND="$<TARGET_FILE:ritzkit>" RITZKIT_MPIEXEC="${MPIEXEC_EXECUTABLE}")
  add_dependencies(fem_tests ritzkit)

  # The module shows none of its parts, so those with tests of their own are compiled again.
  find_package(MPI REQUIRED COMPONENTS C)
  ritzkit_tests(kernels deterministic/fem/kernels ritzkit::common xsimd MPI::MPI_C)
  foreach(part integrals/kronecker solver/aggregation solver/level solver/sparse space/ranks space/space)
    target_sources(kernels_tests PRIVATE ${PROJECT_SOURCE_DIR}/deterministic/fem/module/${part}.cpp)
  endforeach()
  target_compile_definitions(kernels_tests PRIVATE OMPI_SKIP_MPICXX)
endif()
ritzkit_tests(stochastic stochastic ritzkit::stochastic)
ritzkit_tests(ising stochastic/ising ritzkit::stochastic)
ritzkit_tests(parsers fuzz ritzkit::deterministic ritzkit::stochastic)

# These need no deal.II, and are run under the sanitizers too.
set(unit common report deterministic stochastic ising parsers)
add_custom_target(unit_tests)
foreach(name ${unit})
  if(TARGET ${name}_tests)
    set_tests_properties(${name} PROPERTIES LABELS unit)
    add_dependencies(unit_tests ${name}_tests)
  endif()
endforeach()

if(RITZKIT_FUZZ)
  # xsimd converts every lane of an exponential to an integer, and then discards those out of range.
  set_source_files_properties(../common/formula/kernels.cpp TARGET_DIRECTORY ritzkit_common
    PROPERTIES COMPILE_OPTIONS -fno-sanitize=float-cast-overflow)
  add_library(fuzz_readers OBJECT fuzz/readers.cpp)
  ritzkit_compile_options(fuzz_readers)
  target_link_libraries(fuzz_readers PUBLIC ritzkit::deterministic ritzkit::stochastic)
  add_custom_target(fuzzers)
  foreach(reader formula functional equation conditions model data)
    add_executable(fuzz_${reader} fuzz/entry/entry.cpp)
    ritzkit_compile_options(fuzz_${reader})
    target_compile_definitions(fuzz_${reader} PRIVATE READER=${reader})
    target_link_libraries(fuzz_${reader} PRIVATE fuzz_readers -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${reader})
  endforeach()
endif()

ritzkit_tests(command command ritzkit::app)
target_compile_definitions(command_tests PRIVATE RITZKIT_BINARY_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(command_tests ritzkit)

if(TARGET ritzkit_python)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m pytest -q WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES
    ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;RITZKIT_COMMAND=${PROJECT_BINARY_DIR}/ritzkit")
  set(python ${Python_EXECUTABLE})
endif()

add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/run ${PROJECT_BINARY_DIR} ${python})

# Each example program checks its own answer.
file(GLOB programs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/programs/*.cpp)
foreach(program ${programs})
  cmake_path(GET program STEM name)
  add_executable(example_${name} ${program})
  ritzkit_test_options(example_${name})
  target_link_libraries(example_${name} PRIVATE ritzkit::deterministic ritzkit::stochastic)
  add_test(NAME example_${name} COMMAND example_${name})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS benchmarks/*.cpp)
add_executable(benchmarks ${sources})
set_target_properties(benchmarks PROPERTIES UNITY_BUILD OFF)
ritzkit_test_options(benchmarks)
target_link_libraries(benchmarks PRIVATE ritzkit::deterministic ritzkit::stochastic benchmark::benchmark_main)
add_dependencies(benchmarks ritzkit) # For the finite element module.

if(NOT TARGET ritzkit_fem) # These use the whole product.
  set_tests_properties(command install PROPERTIES DISABLED ON)
  if(TARGET ritzkit_python)
    set_tests_properties(python PROPERTIES DISABLED ON)
  endif()
endif()
