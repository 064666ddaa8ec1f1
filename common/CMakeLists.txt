find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

ritzkit_library(common)
target_include_directories(ritzkit_common PUBLIC
  $<BUILD_INTERFACE:${RITZKIT_INCLUDE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(ritzkit_common PUBLIC cxx_std_20)
# One alignment for everybody, or code built for another processor would crash on our vectors.
target_compile_definitions(ritzkit_common PUBLIC EIGEN_MAX_ALIGN_BYTES=64
  PRIVATE RITZKIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(ritzkit_common PUBLIC Eigen3::Eigen
  PRIVATE TBB::tbb xsimd CLI11::CLI11 nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
          ${CSV_LIBRARY})

find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp REQUIRED)
target_include_directories(ritzkit_common SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
ritzkit_embed(ritzkit_common ${CMAKE_CURRENT_SOURCE_DIR}/report/report.html)
