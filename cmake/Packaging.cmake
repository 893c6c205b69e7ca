# `cpack` makes two Debian packages: the program, and what a `main` of one's own links.
set(CPACK_GENERATOR DEB)
set(CPACK_COMPONENTS_ALL program development)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "transform-lsp maintainers" CACHE STRING "The packages' Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "language server and checker for MLIR Transform dialect scripts")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME transform-lsp)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION
    "Finds uses of consumed handles and other mistakes, in an editor or from the
shell, and shows the payload after any step of a script.")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps misses this one: the run path leads it to a link in another package.
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS libllvm${LLVM_VERSION_MAJOR})
# It holds the .td files that a project's own include.
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS libmlir-${LLVM_VERSION_MAJOR}-dev)

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME transform-lsp-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION
    "The static libraries and the CMake package for building transform-lsp with
dialects of your own.")
# MLIR's CMake package does not load without the programs of mlir-tools.
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS
    "transform-lsp (= ${PROJECT_VERSION}), libmlir-${LLVM_VERSION_MAJOR}-dev, \
mlir-${LLVM_VERSION_MAJOR}-tools, llvm-${LLVM_VERSION_MAJOR}-dev, libseccomp-dev")
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake")

include(CPack)
