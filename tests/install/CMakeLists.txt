# A project outside Ritzkit that links it.
cmake_minimum_required(VERSION 3.25)
project(outside LANGUAGES C CXX)

if(FETCH)
  include(FetchContent)
  FetchContent_Declare(ritzkit GIT_REPOSITORY ${CMAKE_CURRENT_SOURCE_DIR}/../.. GIT_TAG main)
  FetchContent_MakeAvailable(ritzkit)
else()
  find_package(ritzkit REQUIRED)
endif()

add_executable(outside ../../examples/programs/report.cpp ${HEADERS})
target_link_libraries(outside PRIVATE ritzkit::deterministic ritzkit::stochastic)
