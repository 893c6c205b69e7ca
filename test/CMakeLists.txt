find_package(GTest REQUIRED)

# The tests spend their time in jobs, so optimising them would only slow the build.
add_compile_options(-O0)

# One program for each folder of tests, so that a change relinks little.
function(tlsp_add_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE tlsp_test_support GTest::gmock_main)
  target_precompile_headers(${folder}_tests REUSE_FROM tlsp_test_support)
  add_test(NAME ${folder} COMMAND ${folder}_tests)
endfunction()

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(tlsp_test_support STATIC ${support})
target_link_libraries(tlsp_test_support PUBLIC tlsp_core GTest::gmock)
target_include_directories(tlsp_test_support SYSTEM PRIVATE "${SECCOMP_INCLUDE_DIR}")
target_precompile_headers(tlsp_test_support PRIVATE <gmock/gmock.h> <nlohmann/json.hpp>)
set_source_files_properties(
  support/Paths.cpp
  PROPERTIES COMPILE_DEFINITIONS
             "TLSP_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";TLSP_BINARY_DIR=\"${PROJECT_BINARY_DIR}\""
             SKIP_PRECOMPILE_HEADERS ON)

add_library(misbehave MODULE plugin/Misbehave.cpp)
set_target_properties(misbehave PROPERTIES PREFIX "")
target_link_libraries(misbehave PRIVATE tlsp_all_headers MLIR LLVM)

foreach(folder IN ITEMS core project lifetime rules ide cli lsp)
  tlsp_add_tests(${folder})
endforeach()

find_program(TLSP_MLIR_OPT mlir-opt HINTS "${LLVM_TOOLS_BINARY_DIR}" REQUIRED)
set_source_files_properties(cli/Tool.cpp cli/DriverTest.cpp cli/InsightTest.cpp lsp/DriverTest.cpp
                            PROPERTIES COMPILE_DEFINITIONS "TLSP_MLIR_OPT=\"${TLSP_MLIR_OPT}\"")
find_program(TLSP_MLIR_RUNNER mlir-runner HINTS "${LLVM_TOOLS_BINARY_DIR}" REQUIRED)
set_source_files_properties(
  cli/VerifyTest.cpp
  PROPERTIES COMPILE_DEFINITIONS
             "TLSP_MLIR_OPT=\"${TLSP_MLIR_OPT}\";TLSP_MLIR_RUNNER=\"${TLSP_MLIR_RUNNER}\"")
find_program(TLSP_LIT NAMES lit llvm-lit HINTS "${LLVM_TOOLS_BINARY_DIR}" REQUIRED)
set_source_files_properties(
  cli/LitTest.cpp PROPERTIES COMPILE_DEFINITIONS
                             "TLSP_LIT=\"${TLSP_LIT}\";TLSP_LLVM_TOOLS=\"${LLVM_TOOLS_BINARY_DIR}\"")
target_link_libraries(cli_tests PRIVATE tlsp_server)
add_dependencies(core_tests misbehave)
add_dependencies(cli_tests transform-lsp acme-plugin acme-lsp misbehave)
add_dependencies(lsp_tests transform-lsp acme-plugin acme-lsp misbehave)

find_package(Python3 REQUIRED)
add_test(NAME differential
         COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/differential/compare.py" --tool
                 $<TARGET_FILE:transform-lsp> --mlir-opt "${TLSP_MLIR_OPT}")
add_test(NAME placements
         COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/differential/placements.py"
                 --tool $<TARGET_FILE:transform-lsp> --mlir-opt "${TLSP_MLIR_OPT}")

add_test(NAME engines
         COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/differential/engines.py" --tool
                 $<TARGET_FILE:transform-lsp> --mlir-opt "${TLSP_MLIR_OPT}")

# Each of these includes a header that its layer may not see, and so must not compile.
foreach(breach IN ITEMS "syntax;core/project/Project.h" "rules;core/engines/builtin/Run.h"
                        "ide;mlir/IR/Operation.h")
  list(POP_FRONT breach layer header)
  file(CONFIGURE OUTPUT breach_${layer}.cpp CONTENT "#include \"${header}\"\n")
  add_test(NAME layer_${layer}
           COMMAND "${CMAKE_CXX_COMPILER}" -E breach_${layer}.cpp
                   "-I$<JOIN:$<TARGET_PROPERTY:tlsp_${layer},INCLUDE_DIRECTORIES>,;-I>"
           COMMAND_EXPAND_LISTS)
  set_tests_properties(layer_${layer} PROPERTIES PASS_REGULAR_EXPRESSION
                       "${header}.*(not found|No such file)")
endforeach()
