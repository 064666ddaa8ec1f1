ritzkit_library(deterministic EXCLUDE "^fem/module/")
target_link_libraries(ritzkit_deterministic PUBLIC ritzkit::common ritzkit::app) # The app for study/.

# CGAL is used as headers alone. Its exact predicates switch the rounding mode.
target_include_directories(ritzkit_deterministic SYSTEM PRIVATE ${CGAL_INCLUDE_DIR})
set_source_files_properties(domain/triangulate.cpp PROPERTIES COMPILE_OPTIONS -frounding-math)

if(RITZKIT_FEM)
  add_subdirectory(fem/module)
endif()
