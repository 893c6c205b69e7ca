cmake_minimum_required(VERSION 3.25)
project(transform-lsp VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

option(TLSP_BUILD_TESTS "Build the tests and the examples that they use" ON)
option(TLSP_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer; needs clang" OFF)

include(cmake/Dependencies.cmake)

if(TLSP_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options(${sanitizers})
  # This keeps libstdc++'s `operator new`, which calls a job's handler when memory runs out, and
  # whose `operator delete` fits server/ZeroedArenas.cpp.
  add_link_options(${sanitizers} -fno-sanitize-link-c++-runtime)
endif()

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
include(cmake/Standalone.cmake)
include(cmake/Packaging.cmake)
if(TLSP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples/dialect)
  add_subdirectory(test)
  add_subdirectory(test/fuzz)
  add_subdirectory(test/sanitize)
endif()
