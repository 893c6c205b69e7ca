#include "test/support/Analyse.h"

#include <algorithm>

namespace tlsp::test {

const std::string kMatmulPayload = R"(
func.func @layer(%x: tensor<64x32xf32>, %w: tensor<32x64xf32>) -> tensor<64x64xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<64x64xf32>
  %acc = linalg.fill ins(%zero : f32) outs(%empty : tensor<64x64xf32>) -> tensor<64x64xf32>
  %y = linalg.matmul ins(%x, %w : tensor<64x32xf32>, tensor<32x64xf32>)
                     outs(%acc : tensor<64x64xf32>) -> tensor<64x64xf32>
  return %y : tensor<64x64xf32>
}
)";

std::string expandTypes(std::string text) {
  for (auto [brief, full] :
       {std::pair<std::string_view, std::string_view>{"!op", "!transform.any_op"},
        {"!value", "!transform.any_value"},
        {"!param", "!transform.param<i64>"}})
    for (std::size_t at = 0; (at = text.find(brief, at)) != std::string::npos;)
      text.replace(at, brief.size(), full);
  return text;
}

std::string script(const std::string &body, const std::string &payload,
                   const std::string &helpers) {
  return expandTypes("module attributes {transform.with_named_sequence} {\n" + helpers +
                     "  transform.named_sequence @__transform_main(%root: !op "
                     "{transform.readonly}) {" +
                     (body.starts_with('\n') ? "" : "\n") + body +
                     "\n    transform.yield\n  }\n}\n" + payload);
}

std::shared_ptr<Project> projectOf(std::string text, Settings settings) {
  SourceFile file("test.mlir", std::move(text));
  return std::make_shared<Project>(
      Project{std::make_shared<Outline>(file), {.files = {file}, .settings = std::move(settings)}});
}

EventLoop &loop() {
  static EventLoop shared;
  return shared;
}

JobRunner &jobs() {
  static JobRunner shared(loop(), {}, 2);
  return shared;
}

std::string_view Analysed::text(Span span) const {
  return project->inputs.files[span.file].slice(span.range);
}

unsigned Analysed::line(Span span) const {
  return project->inputs.files[span.file].lineOf(span.range.begin) + 1;
}

std::vector<std::string> Analysed::brief() const {
  std::vector<Finding> sorted = findings;
  std::ranges::stable_sort(sorted, {}, &Finding::span);
  std::vector<std::string> lines;
  for (const Finding &finding : sorted)
    if (finding.severity <= Severity::Warning)
      lines.push_back(std::to_string(line(finding.span)) + ": " +
                      std::string(severityName(finding.severity)) + " " + finding.rule + " " +
                      std::string(text(finding.span)));
  return lines;
}

const Finding &Analysed::only(std::string_view rule) const {
  if (std::ranges::count(findings, rule, &Finding::rule) != 1)
    throw std::runtime_error("expected one " + std::string(rule) + " finding among " +
                             testing::PrintToString(brief()));
  return *std::ranges::find(findings, rule, &Finding::rule);
}

std::string Analysed::fixed(const Fix &fix) const {
  return applyEdits(project->inputs.main().text(), fix.edits);
}

Analysed analyse(std::shared_ptr<const Project> project, AnalyseOptions options) {
  JobResult<Analysis> result;
  bool done = false;
  Task task = jobs().analyse(project, std::move(options), [&](JobResult<Analysis> answer) {
    result = std::move(answer);
    done = true;
  });
  loop().runUntil([&] { return done; });
  if (const auto *error = std::get_if<JobError>(&result))
    throw std::runtime_error(error->message);
  return {std::get<Analysis>(std::move(result)), std::move(project)};
}

Analysed analyse(std::string text, AnalyseOptions options) {
  return analyse(projectOf(std::move(text)), std::move(options));
}

} // namespace tlsp::test
