tlsp_layer(cli FOLDERS cli JSON USES ide rules tune)
tlsp_layer(lsp FOLDERS lsp lsp/features JSON USES ide tune)

add_library(tlsp_server STATIC ${layer_objects} TransformLspMain.cpp ZeroedArenas.cpp)
add_library(transform-lsp::main ALIAS tlsp_server)
target_link_libraries(tlsp_server PUBLIC tlsp_core)
foreach(target IN ITEMS tlsp_cli tlsp_lsp tlsp_server)
  target_compile_definitions(${target} PRIVATE TLSP_VERSION="${PROJECT_VERSION}")
endforeach()

# The self-contained program links this object too.
add_library(tlsp_entry OBJECT main.cpp)
target_link_libraries(tlsp_entry PRIVATE tlsp_all_headers)

add_executable(transform-lsp)
target_link_libraries(transform-lsp PRIVATE tlsp_entry tlsp_server)

set(man_template "${PROJECT_SOURCE_DIR}/docs/transform-lsp.1.in")
set(man_script "${PROJECT_SOURCE_DIR}/cmake/ManPage.cmake")
set_target_properties(transform-lsp PROPERTIES LINK_DEPENDS "${man_template};${man_script}")
add_custom_command(
  TARGET transform-lsp POST_BUILD
  COMMAND "${CMAKE_COMMAND}" -D PROGRAM=$<TARGET_FILE:transform-lsp> -D VERSION=${PROJECT_VERSION}
          -D "TEMPLATE=${man_template}" -D "OUTPUT=${PROJECT_BINARY_DIR}/transform-lsp.1"
          -P "${man_script}"
  VERBATIM)
