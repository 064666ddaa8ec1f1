find_package(deal.II 9.4 QUIET)
if(deal.II_FOUND) # Without it there may be an mpicc but no headers, on which this search fails.
  find_package(MPI QUIET COMPONENTS C)
endif()
find_library(GMSH_LIBRARY gmsh)
find_path(GMSH_INCLUDE_DIR gmsh.h)
if(NOT (deal.II_FOUND AND DEAL_II_WITH_P4EST AND MPI_C_FOUND AND GMSH_LIBRARY AND GMSH_INCLUDE_DIR))
  message(NOTICE "Ritzkit: building without finite elements, which need Gmsh and deal.II with "
    "p4est (on Debian: apt install libdeal.ii-dev libgmsh-dev). All else works.")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
add_library(ritzkit_fem MODULE ${sources})
ritzkit_finds_libraries(ritzkit_fem $ORIGIN)
set_target_properties(ritzkit_fem PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
ritzkit_compile_options(ritzkit_fem)
ritzkit_compile_by_folder(ritzkit_fem)
# The loops worth vectorising are written so. GCC's attempts at the others take twice the time.
target_compile_options(ritzkit_fem PRIVATE -fno-tree-vectorize -ftree-slp-vectorize)

# deal.II's own set-up would impose its flags, and a far larger library in a Debug build. Two files
# need its headers, and are compiled on their own. What they call in other libraries is found at
# run time among deal.II's own dependencies; naming them all would take the linker a minute.
if(NOT TARGET ${DEAL_II_TARGET_RELEASE})
  include(${DEAL_II_TARGET_CONFIG})
endif()
get_target_property(deal_ii ${DEAL_II_TARGET_RELEASE} LOCATION)
# Version 9.4 lists its include folders, and later ones leave them to their targets.
target_include_directories(ritzkit_fem SYSTEM PRIVATE ${GMSH_INCLUDE_DIR} ${DEAL_II_INCLUDE_DIRS}
  $<TARGET_PROPERTY:${DEAL_II_TARGET_RELEASE},INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(ritzkit_fem PRIVATE NDEBUG OMPI_SKIP_MPICXX)
set_source_files_properties(space/forest.cpp PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(general/assembler.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(ritzkit_fem PRIVATE ritzkit::deterministic fmt::fmt xsimd TBB::tbb
  ${deal_ii} ${GMSH_LIBRARY} MPI::MPI_C)
target_link_options(ritzkit_fem PRIVATE LINKER:--as-needed)

# A peer to time against, which is built only on request. It calls Trilinos and PETSc itself.
set(stock ${PROJECT_SOURCE_DIR}/tests/benchmarks/peers/stock_deal_ii.cpp)
if(RITZKIT_TESTS AND DEAL_II_WITH_TRILINOS AND DEAL_II_WITH_PETSC)
  add_executable(stock_deal_ii EXCLUDE_FROM_ALL ${stock} solver/aggregation.cpp solver/level.cpp
    solver/sparse.cpp space/ranks.cpp space/space.cpp)
  ritzkit_compile_options(stock_deal_ii)
  target_compile_options(stock_deal_ii PRIVATE -O2)
  target_compile_definitions(stock_deal_ii PRIVATE NDEBUG OMPI_SKIP_MPICXX)
  target_include_directories(stock_deal_ii SYSTEM PRIVATE ${DEAL_II_INCLUDE_DIRS})
  target_link_libraries(stock_deal_ii PRIVATE ritzkit::common ${DEAL_II_TARGET_RELEASE} MPI::MPI_C)
endif()

# The libraries that deal.II needs, the most basic first, for the loader in fem.cpp.
execute_process(COMMAND ldd ${deal_ii} OUTPUT_VARIABLE listing ERROR_QUIET)
string(REGEX MATCHALL "lib[^ \t\n/]+ =>" needed "${listing}")
list(TRANSFORM needed REPLACE "(.*) =>" "\"\\1\"")
list(REVERSE needed)
list(JOIN needed , needed)
set_source_files_properties(../fem.cpp TARGET_DIRECTORY ritzkit_deterministic
  PROPERTIES COMPILE_DEFINITIONS RITZKIT_FEM_NEEDS=${needed})
