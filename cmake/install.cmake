# Install rules. Everything that they write finds the rest by a relative path.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/nd4j)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

install(TARGETS nd4j EXPORT nd4j INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
set_target_properties(nd4j_command PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
install(TARGETS nd4j_command)

install(EXPORT nd4j NAMESPACE nd4j:: FILE nd4jTargets.cmake DESTINATION ${config_folder})
configure_file(cmake/nd4jConfig.cmake.in nd4jConfig.cmake @ONLY)
write_basic_package_version_file(nd4jConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/nd4jConfig.cmake ${PROJECT_BINARY_DIR}/nd4jConfigVersion.cmake
        DESTINATION ${config_folder})

if(BUILD_SHARED_LIBS)
  configure_file(cmake/nd4j.pc.in nd4j.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/nd4j.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
