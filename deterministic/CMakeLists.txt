ritzkit_library(deterministic EXCLUDE "^fem/module/")
target_link_libraries(ritzkit_deterministic PUBLIC ritzkit::common)

# CGAL is used as headers alone. Its exact predicates switch the rounding mode.
find_path(CGAL_INCLUDE_DIR CGAL/version.h REQUIRED)
target_include_directories(ritzkit_deterministic SYSTEM PRIVATE ${CGAL_INCLUDE_DIR})
set_source_files_properties(domain/triangulate.cpp PROPERTIES COMPILE_OPTIONS -frounding-math)

# The time goes into the quadrature's inner loops. Elsewhere, -O3 would only slow the build.
file(GLOB cold RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp checks/*.cpp domain/*.cpp ritz/*.cpp study/*.cpp)
list(FILTER cold EXCLUDE REGEX "energy|trial_space")
set_property(SOURCE ${cold} APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)

file(GLOB meshing fem/*.cpp fem/mesh/*.cpp)
set_target_properties(ritzkit_deterministic PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${meshing} PROPERTIES UNITY_GROUP meshing)

if(RITZKIT_FEM)
  add_subdirectory(fem/module)
endif()
