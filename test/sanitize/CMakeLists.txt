# Makes a sanitizer's report in any process fail the test that caused it. Without TLSP_SANITIZE
# these targets are not built, but clang-tidy reads their flags.
set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
find_package(GTest REQUIRED)

add_library(sanitizer_log OBJECT ReportLog.cpp)
add_library(sanitizer_listener OBJECT FailOnReport.cpp)
foreach(library IN ITEMS sanitizer_log sanitizer_listener)
  target_include_directories(${library} PRIVATE "${PROJECT_SOURCE_DIR}")
endforeach()
target_link_libraries(sanitizer_listener PRIVATE GTest::gtest)
# The runtime calls it in the middle of a report.
target_compile_options(sanitizer_log PRIVATE -fno-sanitize=all)

add_executable(sanitize_tests ReportsTest.cpp)
target_link_libraries(sanitize_tests PRIVATE tlsp_test_support GTest::gmock_main)
add_dependencies(sanitize_tests transform-lsp)

if(TLSP_SANITIZE)
  set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
  target_sources(tlsp_core INTERFACE $<${is_program}:$<TARGET_OBJECTS:sanitizer_log>>)
  target_sources(tlsp_test_support INTERFACE $<${is_program}:$<TARGET_OBJECTS:sanitizer_listener>>)

  set_target_properties(sanitize_tests PROPERTIES EXCLUDE_FROM_ALL OFF)
  add_test(NAME sanitize COMMAND sanitize_tests --gtest_filter=Reports.*)
  add_test(NAME sanitize_unnoticed COMMAND sanitize_tests --gtest_filter=Unnoticed.*)
  set_tests_properties(sanitize_unnoticed PROPERTIES PASS_REGULAR_EXPRESSION
                       "heap-buffer-overflow.*FAILED.*Unnoticed.ReportInAJob")
endif()
