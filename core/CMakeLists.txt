file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tlsp_core STATIC ${sources})
target_link_libraries(
  tlsp_core
  PUBLIC tlsp_options tlsp_mlir nlohmann_json::nlohmann_json
  PRIVATE "${SECCOMP_LIBRARY}")
target_include_directories(tlsp_core SYSTEM PRIVATE "${SECCOMP_INCLUDE_DIR}")
target_precompile_headers(tlsp_core PRIVATE <mlir/Dialect/Transform/IR/TransformOps.h>
                          <mlir/IR/BuiltinOps.h>)

# The one file that reaches into the interpreter's private state.
set_source_files_properties(run/Interception.cpp PROPERTIES COMPILE_OPTIONS -fno-access-control
                                                            SKIP_PRECOMPILE_HEADERS ON)
