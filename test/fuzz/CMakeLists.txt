# libFuzzer targets, which scripts/fuzz builds and runs. They link instrumented copies of the few
# sources that they need.
set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link ${sanitizers})
# These two feed addresses back into the search, so that one seed would not give one run.
add_compile_options(-fno-sanitize-coverage=stack-depth,indirect-calls)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=fuzzer ${sanitizers})

function(tlsp_add_instrumented name)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC tlsp_all_headers nlohmann_json::nlohmann_json LLVM)
  # clang-tidy would check each of these files twice.
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

tlsp_add_instrumented(fuzzed_text core/source/*.cpp core/findings/*.cpp core/ops/*.cpp
                      core/syntax/*.cpp)
tlsp_add_instrumented(fuzzed_framing server/lsp/Framing.cpp)
tlsp_add_instrumented(fuzzed_project core/project/*.cpp)
tlsp_add_instrumented(fuzzed_ir core/ir/*.cpp core/trace/*.cpp core/catalog/Catalog.cpp)
target_link_libraries(fuzzed_framing PUBLIC fuzzed_text)
target_link_libraries(fuzzed_project PUBLIC fuzzed_text)
target_link_libraries(fuzzed_ir PUBLIC fuzzed_project tlsp_mlir)
target_precompile_headers(fuzzed_ir PRIVATE <mlir/Dialect/Transform/IR/TransformOps.h>
                          <mlir/IR/BuiltinOps.h>)

add_library(fuzz_entry OBJECT Entry.cpp)
target_link_libraries(fuzz_entry PUBLIC tlsp_all_headers)

function(tlsp_add_fuzzer name source library)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_entry ${library})
endfunction()

tlsp_add_fuzzer(outline OutlineFuzzer.cpp fuzzed_text)
tlsp_add_fuzzer(framing FramingFuzzer.cpp fuzzed_framing)
tlsp_add_fuzzer(settings SettingsFuzzer.cpp fuzzed_project)
tlsp_add_fuzzer(run_lines RunLinesFuzzer.cpp fuzzed_project)
tlsp_add_fuzzer(recovery RecoveryFuzzer.cpp fuzzed_ir)
target_sources(fuzz_recovery PRIVATE TokenEdits.cpp)
# For the generated catalog alone.
target_link_libraries(fuzz_recovery PRIVATE tlsp_core)
add_custom_target(fuzzers DEPENDS fuzz_outline fuzz_framing fuzz_settings fuzz_run_lines
                                  fuzz_recovery)
