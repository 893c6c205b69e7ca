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

option(TLSP_UNITY "Compile each folder as one unit: a first build is faster, a small change slower" ON)

include(cmake/Dependencies.cmake)

if(TLSP_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options(${sanitizers})
  # This keeps libstdc++'s `operator new`, which calls a job's handler when memory runs out, and
  # whose `operator delete` fits server/ZeroedArenas.cpp.
  add_link_options(${sanitizers} -fno-sanitize-link-c++-runtime)
endif()

add_library(tlsp_options INTERFACE)
target_compile_options(tlsp_options INTERFACE -Wall -Wextra -Wno-missing-field-initializers)
set(quiet_warnings "--warning-suppression-mappings=${PROJECT_SOURCE_DIR}/cmake/quiet-warnings.txt")
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag("${quiet_warnings}" TLSP_HAS_WARNING_MAPPINGS)
if(TLSP_HAS_WARNING_MAPPINGS)
  target_compile_options(tlsp_options INTERFACE "${quiet_warnings}")
endif()
# The JSON library's `<=>` alone takes seconds to compile, in each unit that compares two values.
target_compile_definitions(tlsp_options INTERFACE JSON_HAS_THREE_WAY_COMPARISON=0)
if(NOT LLVM_ENABLE_RTTI)
  # A class of ours that derives from one of LLVM's would need that one's type information.
  add_compile_options(-fno-rtti)
endif()

# For what stands outside the layers: the entry point, the tools and the tests.
add_library(tlsp_all_headers INTERFACE)
target_link_libraries(tlsp_all_headers INTERFACE tlsp_options)
target_include_directories(tlsp_all_headers INTERFACE "${PROJECT_SOURCE_DIR}"
                                                      "${PROJECT_SOURCE_DIR}/include")
target_include_directories(tlsp_all_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS}
                                                             ${MLIR_INCLUDE_DIRS})

include(cmake/Layers.cmake)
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
