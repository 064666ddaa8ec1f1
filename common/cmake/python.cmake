# The Python package, in build/python. It is left out where Python or pybind11 is missing.

add_custom_target(python_package) # It may be asked for in either case.
if(NOT RITZKIT_PYTHON)
  return()
endif()

# The other libraries are the system's, and so is Python unless another is named.
if(NOT DEFINED Python_EXECUTABLE AND EXISTS /usr/bin/python3)
  set(Python_EXECUTABLE /usr/bin/python3)
endif()
find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(pybind11 2.10 QUIET CONFIG)
endif()
if(NOT pybind11_FOUND)
  set(needs "Python 3.11 or later with its headers, and pybind11 (on Debian: apt install python3-dev pybind11-dev)")
  if(SKBUILD)
    message(FATAL_ERROR "The Python package needs ${needs}.")
  endif()
  message(NOTICE "Ritzkit: building without the Python package, which needs ${needs}.")
  return()
endif()

# Below the prefix, and alike in the build tree. A wheel has the libraries inside the package.
set(RITZKIT_PYTHON_PACKAGE lib/python3/dist-packages/ritzkit)
set(built ${PROJECT_BINARY_DIR}/${RITZKIT_PYTHON_PACKAGE})
file(CREATE_LINK lib/python3/dist-packages ${PROJECT_BINARY_DIR}/python SYMBOLIC)
if(SKBUILD)
  set(RITZKIT_PYTHON_PACKAGE ritzkit)
endif()
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_PREFIX}/${RITZKIT_PYTHON_PACKAGE} ${CMAKE_INSTALL_FULL_LIBDIR})

file(GLOB sources CONFIGURE_DEPENDS common/python/*.cpp)
Python_add_library(ritzkit_python MODULE WITH_SOABI python.cpp ${sources})
set_target_properties(ritzkit_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${built}
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
ritzkit_finds_libraries(ritzkit_python $ORIGIN/${to_libraries})
# The older kind of search path, after which the loader tries the interpreter's own. So a Python that
# brings a newer libstdc++, as conda's does, gets that one. With the system's its SciPy would fail.
target_link_options(ritzkit_python PRIVATE LINKER:--disable-new-dtags)
ritzkit_compile_options(ritzkit_python)
ritzkit_embed_examples(ritzkit_python)
target_compile_options(ritzkit_python PRIVATE -O0) # The work is in the libraries.
target_compile_definitions(ritzkit_python PRIVATE RITZKIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(ritzkit_python PRIVATE ritzkit::deterministic ritzkit::stochastic pybind11::headers)
if(TARGET ritzkit_fem)
  add_dependencies(ritzkit_python ritzkit_fem)
endif()
add_dependencies(python_package ritzkit_python)

file(GLOB RITZKIT_PYTHON_FILES CONFIGURE_DEPENDS
  common/python/ritzkit/*.py common/python/ritzkit/*.pyi common/python/ritzkit/py.typed)
file(MAKE_DIRECTORY ${built})
foreach(file ${RITZKIT_PYTHON_FILES})
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${built}/${name} SYMBOLIC)
endforeach()
