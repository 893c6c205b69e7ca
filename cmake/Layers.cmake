# Each layer is a target that sees its own headers and those of the layers that it names, so a wrong
# include does not compile. An include path cannot offer part of a folder, so each target gets a
# tree of links.

function(tlsp_link_into tree path name)
  cmake_path(GET name PARENT_PATH folder)
  file(MAKE_DIRECTORY "${tree}/${folder}")
  file(CREATE_LINK "${path}" "${tree}/${name}" SYMBOLIC)
endfunction()

# LLVM's headers lie beside MLIR's. Its support library is open to every layer.
set(layer_trees "${PROJECT_BINARY_DIR}/layers")
foreach(folder IN LISTS LLVM_INCLUDE_DIRS)
  list(LENGTH llvm_trees count)
  list(APPEND llvm_trees "${layer_trees}/llvm-${count}")
  foreach(name IN ITEMS llvm llvm-c)
    tlsp_link_into("${layer_trees}/llvm-${count}" "${folder}/${name}" ${name})
  endforeach()
endforeach()

# tlsp_layer(NAME FOLDERS folder... [MLIR] [USES layer...] [PRIVATE layer...])
#
# USES are the layers that its headers include, PRIVATE those that only its sources do. MLIR's
# headers are not passed on. Each folder is compiled as one unit: most of the time goes into
# templates of MLIR and of the JSON library, which the files share.
function(tlsp_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "MLIR" "" "FOLDERS;USES;PRIVATE")
  set(target tlsp_${name})
  set(all_sources)
  foreach(folder IN LISTS layer_FOLDERS)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    file(GLOB headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${folder}/*.h")
    foreach(header IN LISTS headers)
      tlsp_link_into("${layer_trees}/${name}" "${PROJECT_SOURCE_DIR}/${header}" ${header})
    endforeach()
    file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
    list(APPEND all_sources ${sources})
  endforeach()

  list(TRANSFORM layer_USES PREPEND tlsp_)
  list(TRANSFORM layer_PRIVATE PREPEND tlsp_)
  if(NOT all_sources)
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE ${layer_USES})
    target_include_directories(${target} INTERFACE "${layer_trees}/${name}")
    return()
  endif()
  add_library(${target} OBJECT ${all_sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TLSP_UNITY} UNITY_BUILD_MODE GROUP)
  target_link_libraries(${target} PUBLIC tlsp_options ${layer_USES} PRIVATE ${layer_PRIVATE})
  target_include_directories(${target} PUBLIC "${layer_trees}/${name}")
  target_include_directories(${target} SYSTEM PRIVATE ${llvm_trees})
  if(layer_MLIR)
    target_include_directories(${target} SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS})
  endif()
  set(layer_objects ${layer_objects} $<TARGET_OBJECTS:${target}> PARENT_SCOPE)
endfunction()
