# The program's objects linked statically, for a machine that has no LLVM. scripts/package installs
# it as the component `standalone`.
add_executable(transform-lsp-standalone EXCLUDE_FROM_ALL $<TARGET_OBJECTS:tlsp_entry>)

# Archives are named by file, since their targets lead to the shared LLVM. The linker takes only
# the members that are used.
get_property(mlir_libraries GLOBAL PROPERTY MLIR_ALL_LIBS)
set(archives $<TARGET_FILE:tlsp_server> $<TARGET_FILE:tlsp_core>)
foreach(library IN LISTS mlir_libraries LLVM_AVAILABLE_LIBS)
  if(TARGET ${library})
    get_target_property(file ${library} LOCATION)
    # Debian lists some that are in other packages.
    if(file MATCHES "\\.a$" AND EXISTS "${file}")
      list(APPEND archives "${file}")
    endif()
  endif()
endforeach()
add_dependencies(transform-lsp-standalone tlsp_server)
target_link_libraries(transform-lsp-standalone PRIVATE -Wl,--start-group ${archives}
                                                       -Wl,--end-group -lseccomp -lz -lzstd)
target_link_options(transform-lsp-standalone PRIVATE -static -s -Wl,--gc-sections)
# For core/engines/builtin/OpMemory.cpp.
target_link_options(transform-lsp-standalone PRIVATE -Wl,--wrap=free)

install(PROGRAMS $<TARGET_FILE:transform-lsp-standalone> DESTINATION bin RENAME transform-lsp
        COMPONENT standalone EXCLUDE_FROM_ALL)

# A project's own .td files include MLIR's; the program looks for them here.
list(GET MLIR_INCLUDE_DIRS 0 mlir_include_dir)
install(
  DIRECTORY "${mlir_include_dir}/mlir"
  DESTINATION share/transform-lsp/include
  COMPONENT standalone EXCLUDE_FROM_ALL
  FILES_MATCHING PATTERN *.td)
