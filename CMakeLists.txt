cmake_minimum_required(VERSION 3.25)
project(transform-lsp VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

option(TLSP_BUILD_TESTS "Build the tests and the examples that they use" ON)

include(cmake/Dependencies.cmake)

add_library(tlsp_options INTERFACE)
target_include_directories(tlsp_options INTERFACE "${PROJECT_SOURCE_DIR}"
                                                  "${PROJECT_SOURCE_DIR}/include")
target_include_directories(tlsp_options SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_compile_options(tlsp_options INTERFACE -Wall -Wextra -Wno-missing-field-initializers)
# libstdc++ 12 calls a function that it deprecates itself, from std::stable_sort.
target_compile_options(tlsp_options INTERFACE -Wno-deprecated-declarations)

add_subdirectory(core)
add_subdirectory(server)
include(cmake/Install.cmake)
if(TLSP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples/dialect)
  add_subdirectory(test)
endif()
