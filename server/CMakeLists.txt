file(GLOB_RECURSE sources CONFIGURE_DEPENDS cli/*.cpp lsp/*.cpp)
add_library(tlsp_server STATIC ${sources})
add_library(transform-lsp::main ALIAS tlsp_server)
target_link_libraries(tlsp_server PUBLIC tlsp_core)
target_compile_definitions(tlsp_server PRIVATE TLSP_VERSION="${PROJECT_VERSION}")
target_precompile_headers(tlsp_server PRIVATE <nlohmann/json.hpp>)

# The self-contained program links these objects too.
add_library(tlsp_entry OBJECT main.cpp ZeroedArenas.cpp)
target_link_libraries(tlsp_entry PRIVATE tlsp_options)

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
