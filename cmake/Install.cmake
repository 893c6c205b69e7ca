# The program with its man page, and the libraries and CMake package for a `main` of one's own.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS transform-lsp COMPONENT program)
set_target_properties(transform-lsp PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(FILES schemas/transform-lsp.schema.json DESTINATION "${CMAKE_INSTALL_DATADIR}/transform-lsp"
        COMPONENT program)
install(FILES "${PROJECT_BINARY_DIR}/transform-lsp.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1"
        COMPONENT program)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" COMPONENT program)

set(library_dir "${CMAKE_INSTALL_LIBDIR}/transform-lsp")
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/transform-lsp")
install(TARGETS tlsp_server tlsp_core DESTINATION "${library_dir}" COMPONENT development)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT development)
configure_package_config_file(
  cmake/transform-lsp-config.cmake.in transform-lsp-config.cmake
  INSTALL_DESTINATION "${package_dir}" PATH_VARS library_dir CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(transform-lsp-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/transform-lsp-config.cmake"
              "${PROJECT_BINARY_DIR}/transform-lsp-config-version.cmake"
        DESTINATION "${package_dir}" COMPONENT development)
