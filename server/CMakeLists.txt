file(GLOB_RECURSE sources CONFIGURE_DEPENDS cli/*.cpp lsp/*.cpp)
add_library(tlsp_server STATIC ${sources})
add_library(transform-lsp::main ALIAS tlsp_server)
target_link_libraries(tlsp_server PUBLIC tlsp_core)
target_compile_definitions(tlsp_server PRIVATE TLSP_VERSION="${PROJECT_VERSION}")
target_precompile_headers(tlsp_server PRIVATE <nlohmann/json.hpp>)

add_executable(transform-lsp main.cpp ZeroedArenas.cpp)
target_link_libraries(transform-lsp PRIVATE tlsp_server)
