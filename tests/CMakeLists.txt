find_package(GTest REQUIRED)

# One program, and so one process, for the tests of a folder: NAME_tests.
function(ritzkit_tests name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_tests ${sources})
  ritzkit_compile_options(${name}_tests)
  target_compile_options(${name}_tests PRIVATE -O0) # The work is in the libraries.
  target_compile_definitions(${name}_tests PRIVATE RITZKIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_include_directories(${name}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name}_tests PRIVATE ${ARGN} fmt::fmt GTest::gmock GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
endfunction()

ritzkit_tests(common common ritzkit::common)
ritzkit_tests(report common/report ritzkit::common)
ritzkit_tests(deterministic deterministic ritzkit::deterministic)
ritzkit_tests(fem deterministic/fem ritzkit::deterministic)
ritzkit_tests(stochastic stochastic ritzkit::stochastic)
ritzkit_tests(ising stochastic/ising ritzkit::stochastic)
