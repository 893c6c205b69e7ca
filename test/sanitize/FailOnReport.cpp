// Linked into every test program of the sanitizer build.

#include "test/sanitize/ReportLog.h"

#include <gtest/gtest.h>

namespace tlsp::test {
namespace {

class FailOnReport : public testing::EmptyTestEventListener {
  void OnTestProgramStart(const testing::UnitTest &) override { createReportLog(); }
  void OnTestEnd(const testing::TestInfo &) override { check(); }
  void OnEnvironmentsTearDownEnd(const testing::UnitTest &) override { check(); }

  static void check() {
    if (std::string reports = takeReports(); !reports.empty())
      ADD_FAILURE() << "A sanitizer reported:\n" << reports;
  }
};

[[maybe_unused]] const bool kListens = [] {
  testing::UnitTest::GetInstance()->listeners().Append(new FailOnReport);
  return true;
}();

} // namespace
} // namespace tlsp::test
