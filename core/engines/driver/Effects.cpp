#include "core/engines/driver/Effects.h"

#include "core/ir/MlirWording.h"
#include "core/ir/OpaqueOp.h"
#include "core/syntax/TokenReader.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

namespace tlsp {
namespace {

/// A statement alone in a sequence, with an argument for each of its operands.
struct Question {
  std::string arguments;
  std::string statement;
  /// Its op name and its keywords. Unit attributes can change what an op consumes.
  std::string key;
};

Question questionOn(const SourceIndex &source, OpaqueOp op) {
  Span span = source.statementSpan(op);
  TokenReader tokens(source.file(span.file), {source.nameSpan(op).range.begin, span.range.end});
  Question question;
  unsigned operand = 0;
  Offset copied = tokens.range(0).begin;
  for (TokenId id = 0; id < tokens.size(); ++id) {
    if (id == 0 || tokens.kind(id) == TokenKind::Word)
      question.key.append(tokens.text(id)).append(" ");
    if (tokens.kind(id) != TokenKind::Value || operand == op->getNumOperands())
      continue;
    std::string name = "%operand" + std::to_string(operand);
    question.statement.append(source.text({span.file, {copied, tokens.range(id).begin}}))
        .append(name);
    copied = tokens.range(tokens.afterUse(id) - 1).end;
    question.arguments +=
        llvm::formatv("{0}: {1} {{transform.consumed}, ", name, op->getOperand(operand).getType());
    question.key += "% ";
    ++operand;
  }
  question.statement.append(source.text({span.file, {copied, span.range.end}}));
  question.arguments += "%unused: !transform.any_op {transform.consumed}";
  return question;
}

/// The definitions of the aliases that a statement of the file may use.
std::string aliasesIn(const Program &program, FileId file) {
  const SourceFile &source = program.inputs.files[file];
  Outline outline(source, file == kMainFile ? program.section : Range{0, source.size()});
  std::string text;
  for (StatementId id : outline.sections.front().statements)
    if (const Statement &statement = outline.statements[id];
        statement.kind == Statement::Kind::Alias)
      text.append(source.slice(statement.range)).append("\n");
  return text;
}

/// Each argument is marked as consumed, and the verifier warns of each that is not. Its silence
/// counts only if it warns of the last, unused one: a statement that needs a symbol or a parent is
/// rejected.
void ask(DriverHost &host, const Program &program,
         llvm::ArrayRef<std::pair<OpaqueOp, Question>> questions, DriverFacts &facts) {
  std::map<FileId, std::string> aliases;
  std::vector<std::string> sections;
  for (auto [index, entry] : llvm::enumerate(questions)) {
    FileId file = program.source.nameSpan(entry.first).file;
    if (!aliases.contains(file))
      aliases[file] = aliasesIn(program, file);
    sections.push_back(llvm::formatv("{0}module attributes {{transform.with_named_sequence} {{\n"
                                     "transform.named_sequence @question{1}({2}) "
                                     "{{\n{3}\ntransform.yield\n} loc(\"question\":{1}:0)\n}\n",
                                     aliases[file], index, entry.second.arguments,
                                     entry.second.statement));
  }
  DriverCall call{program.inputs.driver->readingArguments,
                  {{kMainFile, llvm::join(sections, "// -----\n")}}};
  llvm::append_values(call.arguments, fileSlot(kMainFile), "--split-input-file",
                      "--mlir-disable-threading", "--mlir-print-op-on-diagnostic=false");
  DriverOutput output = host.callDriver(call);
  if (output.end != DriverOutput::End::Exited)
    return;
  std::set<std::pair<std::size_t, std::uint32_t>> kept;
  for (llvm::StringRef line : llvm::split(output.error, '\n')) {
    llvm::StringRef argument = line.split('#').second;
    std::size_t index = 0;
    std::uint32_t operand = 0;
    if (line.consume_front("question:") && !line.consumeInteger(10, index) &&
        !argument.consumeInteger(10, operand) &&
        argument.ltrim().starts_with(wording::kNotConsumedInBody))
      kept.emplace(index, operand);
  }
  for (auto [index, entry] : llvm::enumerate(questions)) {
    std::vector<std::uint32_t> &consumed = facts.consumedOperands[entry.second.key];
    std::uint32_t count = entry.first->getNumOperands();
    for (std::uint32_t operand = 0; operand < count && kept.contains({index, count}); ++operand)
      if (!kept.contains({index, operand}))
        consumed.push_back(operand);
  }
}

} // namespace

void applyDriverEffects(Program &program, DriverFacts &facts, DriverHost *host) {
  std::vector<std::pair<OpaqueOp, std::string>> statements;
  std::vector<std::pair<OpaqueOp, Question>> unanswered;
  std::set<std::string> asked;
  for (mlir::Operation *script : program.scripts) {
    script->walk([&](OpaqueOp op) {
      if (op->getNumOperands() == 0 || op.getWrittenName().empty() ||
          !program.source.isWritten(op) ||
          program.inputs.settings.consumedOperands.contains(op.getWrittenName().str()))
        return;
      Question question = questionOn(program.source, op);
      statements.emplace_back(op, question.key);
      if (!facts.consumedOperands.contains(question.key) && asked.insert(question.key).second)
        unanswered.emplace_back(op, std::move(question));
    });
  }
  if (host && !unanswered.empty())
    ask(*host, program, unanswered, facts);
  for (auto &[op, key] : statements)
    if (auto known = facts.consumedOperands.find(key);
        known != facts.consumedOperands.end() && !known->second.empty())
      op.setConsumedOperands(known->second);
}

} // namespace tlsp
