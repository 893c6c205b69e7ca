# The presets' choice of tools: clang 22, lld and ccache where they are installed. CC, CXX and
# CMake's own variables win over it.

find_program(TLSP_CLANG clang-22)
find_program(TLSP_CLANGXX clang++-22)
if(TLSP_CLANG AND TLSP_CLANGXX AND NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_C_COMPILER "${TLSP_CLANG}")
  set(CMAKE_CXX_COMPILER "${TLSP_CLANGXX}")
  # Without this, ccache could not reuse what depends on a precompiled header.
  set(CMAKE_CXX_FLAGS_INIT "-Xclang -fno-pch-timestamp")

  find_program(TLSP_LLD NAMES ld.lld-22 ld.lld)
  if(TLSP_LLD)
    foreach(kind IN ITEMS EXE MODULE SHARED)
      set(CMAKE_${kind}_LINKER_FLAGS_INIT "--ld-path=${TLSP_LLD}")
    endforeach()
  endif()
endif()

find_program(TLSP_CCACHE ccache)
if(TLSP_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_DEPEND=1
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
      "${TLSP_CCACHE}"
      CACHE STRING "What starts the compiler")
endif()
