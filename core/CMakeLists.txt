tlsp_layer(source FOLDERS source)
tlsp_layer(findings FOLDERS findings USES source)
tlsp_layer(ops FOLDERS ops)
tlsp_layer(syntax FOLDERS syntax USES ops source)
tlsp_layer(project FOLDERS project JSON USES findings syntax)
tlsp_layer(trace FOLDERS trace USES findings)
tlsp_layer(catalog FOLDERS catalog USES project)
tlsp_layer(ir FOLDERS ir MLIR USES catalog trace)
tlsp_layer(lifetime FOLDERS lifetime MLIR USES ir)
tlsp_layer(engines FOLDERS engines USES ir)
tlsp_layer(builtin FOLDERS engines/builtin MLIR USES engines)
tlsp_layer(driver FOLDERS engines/driver MLIR USES engines)
tlsp_layer(rules MLIR USES findings PRIVATE engines lifetime
           FOLDERS rules rules/support rules/reading rules/lifetime rules/script rules/run rules/result
                   rules/causes rules/numbers rules/quality)
tlsp_layer(execute FOLDERS execute execute/run USES project)
tlsp_layer(lower FOLDERS execute/lower MLIR USES execute)
tlsp_layer(query FOLDERS query MLIR USES catalog execute trace
           PRIVATE builtin driver lifetime lower rules)
tlsp_layer(jobs FOLDERS jobs USES query PRIVATE builtin driver)
tlsp_layer(verify FOLDERS verify USES jobs)
tlsp_layer(tune FOLDERS tune USES verify)
tlsp_layer(ide FOLDERS ide ide/completion ide/hover ide/navigation ide/preview USES query)

target_include_directories(tlsp_jobs SYSTEM PRIVATE "${SECCOMP_INCLUDE_DIR}")
list(GET MLIR_INCLUDE_DIRS 0 mlir_include_dir)
target_compile_definitions(tlsp_catalog PRIVATE "TLSP_MLIR_INCLUDE_DIR=\"${mlir_include_dir}\"")

# The one file that reaches into the interpreter's private state.
set_source_files_properties(
  engines/builtin/Interception.cpp
  PROPERTIES COMPILE_OPTIONS -fno-access-control SKIP_PRECOMPILE_HEADERS ON
             SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(embed-catalog ../tools/EmbedCatalog.cpp)
target_link_libraries(embed-catalog PRIVATE tlsp_all_headers tlsp_catalog tlsp_ops tlsp_source
                                            $<TARGET_FILE:LLVMTableGen> LLVM)
tlsp_precompile(embed-catalog Plain)
# TableGen's parser is left by a long jump when a file is only a fragment, which leaks.
add_custom_command(
  OUTPUT BuiltinCatalog.cpp
  COMMAND "${CMAKE_COMMAND}" -E env ASAN_OPTIONS=detect_leaks=0 $<TARGET_FILE:embed-catalog>
          "${mlir_include_dir}" BuiltinCatalog.cpp
  DEPENDS embed-catalog
  COMMENT "Reading MLIR's op documentation")

add_library(tlsp_core STATIC ${layer_objects} BuiltinCatalog.cpp)
target_link_libraries(tlsp_core PUBLIC tlsp_all_headers $<TARGET_FILE:LLVMTableGen> tlsp_mlir
                                       nlohmann_json::nlohmann_json PRIVATE "${SECCOMP_LIBRARY}")
tlsp_precompile(tlsp_core Plain)
