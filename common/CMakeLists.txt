# What the numerical code builds on.
ritzkit_library(common EXCLUDE "^(study|report|python)/")
target_include_directories(ritzkit_common PUBLIC
  $<BUILD_INTERFACE:${RITZKIT_INCLUDE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(ritzkit_common SYSTEM PRIVATE ${CSV_INCLUDE_DIR} ${UTF8PROC_INCLUDE_DIR})
target_compile_features(ritzkit_common PUBLIC cxx_std_20)
# One alignment for everybody, or code built for another processor would crash on our vectors.
target_compile_definitions(ritzkit_common PUBLIC EIGEN_MAX_ALIGN_BYTES=64)
target_link_libraries(ritzkit_common PUBLIC Eigen3::Eigen
  PRIVATE TBB::tbb xsimd ${CSV_LIBRARY} ${UTF8PROC_LIBRARY})

# The command and the report.
ritzkit_library(app ONLY "^(study|report)/")
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS report/page/*.html report/page/*.css report/page/*.js)
ritzkit_embed(ritzkit_app ${page_files})
target_include_directories(ritzkit_app SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR} ${TOML_INCLUDE_DIR})
target_compile_definitions(ritzkit_app PRIVATE RITZKIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(ritzkit_app PUBLIC ritzkit::common
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

# Run once and long to compile, these gain nothing from full optimisation.
set_source_files_properties(study/arguments.cpp study/toml.cpp PROPERTIES COMPILE_OPTIONS -O1)
