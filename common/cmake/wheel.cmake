# What `pip install` puts in the package: no command, no headers, and no links, which a wheel cannot
# hold. pyproject.toml puts the folder of the libraries inside the package.

install(TARGETS ritzkit_python LIBRARY DESTINATION ${RITZKIT_PYTHON_PACKAGE})
install(FILES ${RITZKIT_PYTHON_FILES} DESTINATION ${RITZKIT_PYTHON_PACKAGE})
install(FILES common/report/page/font/LICENSE DESTINATION ${RITZKIT_PYTHON_PACKAGE} RENAME LICENSE-font)
foreach(library ritzkit_common ritzkit_app ritzkit_deterministic ritzkit_stochastic)
  set_property(TARGET ${library} PROPERTY VERSION)
  set_property(TARGET ${library} PROPERTY SOVERSION)
  install(TARGETS ${library} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endforeach()
if(TARGET ritzkit_fem)
  install(TARGETS ritzkit_fem LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
