# Reading .td files is a library of its own, since the build uses it to make the built-in catalog.
set(tablegen_sources catalog/Catalog.cpp catalog/TableGenFile.cpp catalog/TableGenRecords.cpp)
list(TRANSFORM tablegen_sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
add_library(tlsp_tablegen STATIC ${tablegen_sources})
target_link_libraries(tlsp_tablegen PUBLIC tlsp_options $<TARGET_FILE:LLVMTableGen> LLVM)

list(GET MLIR_INCLUDE_DIRS 0 mlir_include_dir)
add_executable(embed-catalog ../tools/EmbedCatalog.cpp)
target_link_libraries(embed-catalog PRIVATE tlsp_tablegen)
# TableGen's parser is left by a long jump when a file is only a fragment, which leaks.
add_custom_command(
  OUTPUT BuiltinCatalog.cpp
  COMMAND "${CMAKE_COMMAND}" -E env ASAN_OPTIONS=detect_leaks=0 $<TARGET_FILE:embed-catalog>
          "${mlir_include_dir}" BuiltinCatalog.cpp
  DEPENDS embed-catalog
  COMMENT "Reading MLIR's op documentation")
set_source_files_properties(catalog/ProjectCatalog.cpp PROPERTIES COMPILE_DEFINITIONS
                            "TLSP_MLIR_INCLUDE_DIR=\"${mlir_include_dir}\"")
set_source_files_properties(catalog/ProjectCatalog.cpp BuiltinCatalog.cpp
                            PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${tablegen_sources})
add_library(tlsp_core STATIC ${sources} BuiltinCatalog.cpp)
target_link_libraries(
  tlsp_core
  PUBLIC tlsp_options tlsp_tablegen tlsp_mlir nlohmann_json::nlohmann_json
  PRIVATE "${SECCOMP_LIBRARY}")
target_include_directories(tlsp_core SYSTEM PRIVATE "${SECCOMP_INCLUDE_DIR}")
target_precompile_headers(tlsp_core PRIVATE <mlir/Dialect/Transform/IR/TransformOps.h>
                          <mlir/IR/BuiltinOps.h>)

# The one file that reaches into the interpreter's private state.
set_source_files_properties(run/Interception.cpp PROPERTIES COMPILE_OPTIONS -fno-access-control
                                                            SKIP_PRECOMPILE_HEADERS ON)
