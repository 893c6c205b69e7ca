find_package(MLIR CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
if(NOT MLIR_FOUND)
  message(FATAL_ERROR "MLIR 22 was not found. Run scripts/run to install it, or set MLIR_DIR to "
                      "the folder that holds MLIRConfig.cmake.")
endif()
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "transform-lsp needs MLIR 22, but ${MLIR_DIR} holds MLIR "
                      "${LLVM_PACKAGE_VERSION}. Set MLIR_DIR to an installation of MLIR 22.")
endif()

find_package(nlohmann_json 3.11 REQUIRED)
find_path(SECCOMP_INCLUDE_DIR seccomp.h REQUIRED)
find_library(SECCOMP_LIBRARY seccomp REQUIRED)

# The shared MLIR and LLVM, since plugins link against those. The registration libraries are named
# by file: their CMake targets would pull in a second, static copy of every dialect.
add_library(tlsp_mlir INTERFACE)
target_link_libraries(
  tlsp_mlir
  INTERFACE $<TARGET_FILE:MLIRRegisterAllDialects> $<TARGET_FILE:MLIRRegisterAllExtensions>
            $<TARGET_FILE:MLIRRegisterAllPasses> MLIR LLVM)
