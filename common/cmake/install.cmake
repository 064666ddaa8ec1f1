# `cmake --install`, the package for `find_package(ritzkit)`, and the Debian package.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ritzkit)

install(TARGETS ritzkit ritzkit_common ritzkit_app ritzkit_deterministic ritzkit_stochastic
  EXPORT ritzkit)
if(TARGET ritzkit_fem)
  install(TARGETS ritzkit_fem LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
if(TARGET ritzkit_python)
  install(TARGETS ritzkit_python LIBRARY DESTINATION ${RITZKIT_PYTHON_PACKAGE})
  install(FILES ${RITZKIT_PYTHON_FILES} DESTINATION ${RITZKIT_PYTHON_PACKAGE})
endif()

# The headers that a program includes, and those that they include.
set(wanted
  common/basis/polynomials.hpp common/basis/quadrature.hpp common/formula/program.hpp
  common/machine.hpp common/report/report.hpp common/study/run.hpp
  common/variational/eigenpairs.hpp common/variational/general.hpp common/variational/language.hpp
  common/variational/root.hpp deterministic/fem/mesh/groups.hpp
  deterministic/study/side.hpp stochastic/study/side.hpp stochastic/ising/study/side.hpp)
set(public "")
while(wanted)
  list(POP_FRONT wanted header)
  list(APPEND public ${header})
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ritzkit/${folder})
  file(STRINGS ${header} included REGEX "^#include <ritzkit/")
  list(TRANSFORM included REPLACE "#include <ritzkit/(.*)>" "\\1")
  list(APPEND wanted ${included})
  list(REMOVE_ITEM wanted ${public})
endwhile()

install(FILES docs/ritzkit.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES common/report/page/font/LICENSE TYPE DOC RENAME LICENSE-font)
install(DIRECTORY docs examples TYPE DOC PATTERN ritzkit.1 EXCLUDE)

install(EXPORT ritzkit NAMESPACE ritzkit:: FILE ritzkit-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(ritzkit-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES common/cmake/ritzkit-config.cmake ${PROJECT_BINARY_DIR}/ritzkit-config-version.cmake
  DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Ritzkit maintainers")
  set(CPACK_PACKAGE_DESCRIPTION "Runs short study files, and writes tables, figures and a report.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "gnuplot-nox | gnuplot, fonts-dejavu-core, libeigen3-dev")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS openmpi-bin)
  if(TARGET ritzkit_python) # The module is for one version of Python.
    math(EXPR next_minor "${Python_VERSION_MINOR} + 1")
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS
      ", python3 (>= 3.${Python_VERSION_MINOR}~), python3 (<< 3.${next_minor}), python3-numpy")
    string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", python3-scipy")
  endif()
  include(CPack)
endif()
