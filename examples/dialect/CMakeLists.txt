# Builds with transform-lsp's tests, or on its own against an installed transform-lsp.
cmake_minimum_required(VERSION 3.25)
project(acme LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)
if(PROJECT_IS_TOP_LEVEL)
  find_package(transform-lsp REQUIRED)
endif()

find_program(MLIR_TBLGEN mlir-tblgen HINTS "${LLVM_TOOLS_BINARY_DIR}" REQUIRED)
list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE tablegen_includes)
function(acme_generate source output)
  add_custom_command(
    OUTPUT ${output}
    COMMAND "${MLIR_TBLGEN}" ${ARGN} ${tablegen_includes} "${PROJECT_SOURCE_DIR}/${source}" -o
            ${output}
    DEPENDS ${source})
  target_sources(acme PRIVATE ${output})
endfunction()

add_library(acme STATIC Acme.cpp)
set_target_properties(acme PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(acme SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS}
                                              "${PROJECT_BINARY_DIR}")
if(NOT LLVM_ENABLE_ASSERTIONS)
  # Otherwise MLIR's headers call checks that its libraries were built without.
  target_compile_definitions(acme PUBLIC NDEBUG)
endif()
# The shared libraries: a plugin must not bring a second copy of MLIR.
target_link_libraries(acme PUBLIC MLIR LLVM)
acme_generate(Acme.td AcmeDialect.h.inc -gen-dialect-decls)
acme_generate(Acme.td AcmeDialect.cpp.inc -gen-dialect-defs)
acme_generate(Acme.td AcmeTypes.h.inc -gen-typedef-decls)
acme_generate(Acme.td AcmeTypes.cpp.inc -gen-typedef-defs)
acme_generate(Acme.td AcmeOps.h.inc -gen-op-decls)
acme_generate(Acme.td AcmeOps.cpp.inc -gen-op-defs)
acme_generate(AcmeTransformOps.td AcmeTransformOps.h.inc -gen-op-decls)
acme_generate(AcmeTransformOps.td AcmeTransformOps.cpp.inc -gen-op-defs)

add_library(acme-plugin MODULE Plugin.cpp)
set_target_properties(acme-plugin PROPERTIES PREFIX "")
target_link_libraries(acme-plugin PRIVATE acme)

add_executable(acme-lsp main.cpp)
target_link_libraries(acme-lsp PRIVATE acme transform-lsp::main)
