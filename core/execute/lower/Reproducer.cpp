#include "core/execute/lower/Reproducer.h"

#include "core/execute/lower/Entry.h"
#include "core/execute/lower/Lowering.h"
#include "core/execute/run/Call.h"
#include "core/execute/run/Compare.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp::execute {
namespace {

using llvm::formatv;

/// Unlike `printf`, it writes at once, so a crash loses nothing.
constexpr llvm::StringLiteral kPrint = "llvm.func @dprintf(i32, !llvm.ptr, ...) -> i32\n";
constexpr llvm::StringLiteral kPrintType = "vararg(!llvm.func<i32 (i32, ptr, ...)>)";

std::string spellType(ScalarType type) {
  if (type.kind == ScalarType::Kind::BFloat)
    return "bf16";
  return (type.isFloat() ? "f" : "i") + std::to_string(type.bits);
}

/// Writes the text of one module, which holds each side's function under a prefix.
class ReproducerWriter {
public:
  ReproducerWriter(mlir::MLIRContext &context, const ReproducerQuery &query, std::uint32_t seed)
      : context(context), query(query), difference(query.difference),
        inputs(generateInputs(*query.before.signature, difference.trial, seed)),
        functions(mlir::ModuleOp::create(mlir::UnknownLoc::get(&context))) {}

  llvm::Expected<std::string> write() {
    const std::optional<DifferingScalar> &first = difference.first;
    if (llvm::Error error =
            addSide("before", query.before.text, Role::Reference,
                    plainConvention(*query.before.signature), first ? &first->before : nullptr))
      return error;
    if (llvm::Error error = addSide("after", query.after, Role::Candidate, difference.convention,
                                    first ? &first->after : nullptr))
      return error;

    std::string text;
    llvm::raw_string_ostream stream(text);
    stream << "// Calls a function before and after a step, and prints the first scalar that "
              "differs.\n// Run it with: mlir-runner FILE -e main -entry-point-result=void";
    if (functions->lookupSymbol("memrefCopy"))
      stream << " -shared-libs=libmlir_c_runner_utils.so";
    // The module is left open for `main`.
    std::string lowered;
    llvm::raw_string_ostream loweredStream(lowered);
    functions->print(loweredStream);
    std::size_t end = lowered.rfind("\n}") + 1;
    stream << "\n"
           << lowered.substr(0, end) << kPrint << globals << definePuts()
           << "llvm.func @main() {\n%stdout = llvm.mlir.constant(1 : i32) : i32\n"
           << body << "llvm.return\n}\n"
           << lowered.substr(end);
    return text;
  }

private:
  llvm::Error addSide(const std::string &side, llvm::StringRef text, Role role,
                      const Convention &convention, const ScalarAddress *scalar) {
    auto module = lowerToLlvm(context, text, role);
    if (!module)
      return module.takeError();
    if (auto entry = addEntry(**module, query.before.key.name); !entry)
      return entry.takeError();
    adopt(**module, side);

    Call call(convention, inputs, freshMemoryOf(difference.trial.distribution));
    std::string arguments = addWords(call.arguments);
    std::string results = addWords(call.results);
    for (const Call::Buffer &buffer : call.buffers) {
      std::string memory = addBytes({buffer.memory.data(), buffer.memory.size()});
      for (std::uint32_t word : buffer.pointers)
        body += formatv("llvm.store {0}, {1} : !llvm.ptr, !llvm.ptr\n", memory,
                        offsetOf(arguments, word * sizeof(std::uint64_t)));
    }
    body += formatv("llvm.call @{0}_{1}({2}, {3}) : (!llvm.ptr, !llvm.ptr) -> ()\n", side,
                    kEntrySymbol, arguments, results);
    if (scalar)
      printScalar(side, *scalar, scalar->isInResults ? results : arguments);
    else
      print(side + ": returned", "%stdout", "i32");
    return llvm::Error::success();
  }

  void adopt(mlir::ModuleOp module, const std::string &side) {
    for (auto symbol : llvm::to_vector(module.getOps<mlir::SymbolOpInterface>())) {
      auto function = llvm::dyn_cast<mlir::LLVM::LLVMFuncOp>(*symbol);
      if (function && function.isExternal())
        continue;
      auto name = mlir::StringAttr::get(&context, side + "_" + symbol.getName());
      std::ignore = mlir::SymbolTable::replaceAllSymbolUses(symbol, name, module);
      symbol.setName(name);
    }
    for (auto symbol : llvm::to_vector(module.getOps<mlir::SymbolOpInterface>()))
      if (symbol.getName() != "puts" && !functions->lookupSymbol(symbol.getName()))
        symbol->moveBefore(functions->getBody(), functions->getBody()->end());
  }

  std::string define(const llvm::Twine &op) {
    std::string value = "%" + std::to_string(names++);
    body += (value + " = " + op + "\n").str();
    return value;
  }

  std::string addBytes(llvm::StringRef bytes) {
    std::string name = "@bytes" + std::to_string(names);
    globals += formatv("llvm.mlir.global internal {0}(dense<\"0x{1}00\"> : tensor<{2}xi8>) "
                       "{{alignment = 64 : i64} : !llvm.array<{2} x i8>\n",
                       name, llvm::toHex(bytes), bytes.size() + 1);
    return define("llvm.mlir.addressof " + name + " : !llvm.ptr");
  }

  std::string addWords(llvm::ArrayRef<std::uint64_t> words) {
    return addBytes({reinterpret_cast<const char *>(words.data()), words.size() * sizeof words[0]});
  }

  std::string offsetOf(const std::string &pointer, std::int64_t bytes) {
    std::string offset = define(formatv("llvm.mlir.constant({0} : i64) : i64", bytes));
    return define(formatv("llvm.getelementptr {0}[{1}] : (!llvm.ptr, i64) -> !llvm.ptr, i8",
                          pointer, offset));
  }

  void printScalar(const std::string &side, ScalarAddress address, const std::string &words) {
    std::string pointer = offsetOf(words, address.word * sizeof(std::uint64_t));
    if (address.byteOffset)
      pointer = offsetOf(define("llvm.load " + pointer + " : !llvm.ptr -> !llvm.ptr"),
                         *address.byteOffset);
    ScalarType type = difference.first->type;
    std::string value = define("llvm.load " + pointer + " : !llvm.ptr -> " + spellType(type));
    const char *wide = type.isFloat() ? "f64" : "i64";
    const char *extend = type.isFloat() ? "fpext" : type.bits == 1 ? "zext" : "sext";
    if (type.bits < 64)
      value = define(formatv("llvm.{0} {1} : {2} to {3}", extend, value, spellType(type), wide));
    print(side + (!type.isFloat()   ? ": %lld"
                  : type.bits == 64 ? ": %.15g"
                                    : ": %.7g"),
          value, wide);
  }

  void print(const std::string &format, const std::string &value, llvm::StringRef type) {
    define(formatv("llvm.call @dprintf(%stdout, {0}, {1}) {2} : (i32, !llvm.ptr, {3}) -> i32",
                   addBytes(format + "\n"), value, kPrintType, type));
  }

  /// For the message of a failed check.
  static std::string definePuts() {
    return formatv(R"(llvm.mlir.global internal constant @failure("check %s\0A\00")
llvm.func internal @puts(%text: !llvm.ptr) {{
%stdout = llvm.mlir.constant(1 : i32) : i32
%format = llvm.mlir.addressof @failure : !llvm.ptr
%size = llvm.call @dprintf(%stdout, %format, %text) {0} : (i32, !llvm.ptr, !llvm.ptr) -> i32
llvm.return
}
)",
                   kPrintType);
  }

  mlir::MLIRContext &context;
  const ReproducerQuery &query;
  const Comparison &difference;
  const std::vector<Array> inputs;
  mlir::OwningOpRef<mlir::ModuleOp> functions;
  std::string globals;
  std::string body;
  unsigned names = 0;
};

} // namespace

Reproducer writeReproducer(mlir::MLIRContext &context, const ReproducerQuery &query,
                           std::uint32_t seed) {
  llvm::Expected<std::string> text = ReproducerWriter(context, query, seed).write();
  return text ? Reproducer{"", std::move(*text)} : Reproducer{llvm::toString(text.takeError())};
}

} // namespace tlsp::execute
