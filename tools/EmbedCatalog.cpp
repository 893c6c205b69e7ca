// Run by the build: reads MLIR's installed .td files and writes the source of `builtinCatalog`.

#include "core/catalog/TableGenFile.h"
#include "core/jobs/Wire.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

namespace {

/// Files that no other includes come first: reading those covers most of the rest.
std::vector<std::string> listFiles(const std::string &includeDir) {
  std::vector<std::string> paths;
  llvm::StringSet<> included;
  std::error_code error;
  for (llvm::sys::fs::recursive_directory_iterator entry(includeDir + "/mlir", error), end;
       !error && entry != end; entry.increment(error)) {
    if (!entry->path().ends_with(".td"))
      continue;
    auto buffer = llvm::MemoryBuffer::getFile(entry->path());
    if (!buffer)
      continue;
    paths.push_back(entry->path());
    for (llvm::StringRef rest = (*buffer)->getBuffer(); !rest.empty();) {
      rest = rest.split("\ninclude \"").second;
      included.insert(includeDir + "/" + rest.split('"').first.str());
    }
  }
  std::ranges::sort(paths, {}, [&](const std::string &path) {
    return std::pair(included.contains(path), llvm::StringRef(path));
  });
  return paths;
}

tlsp::Catalog readAll(const std::string &includeDir) {
  tlsp::Catalog catalog;
  llvm::StringSet<> covered;
  for (const std::string &path : listFiles(includeDir)) {
    if (covered.contains(path))
      continue;
    // Some files are fragments that parse only where they are included.
    tlsp::TableGenFile file = tlsp::readTableGenFile(path, {includeDir});
    if (!file.error.empty())
      continue;
    covered.insert_range(file.included);
    catalog.merge(std::move(file.catalog));
  }
  return catalog;
}

void writeSource(llvm::raw_ostream &out, llvm::StringRef bytes) {
  constexpr std::size_t kBytesPerLine = 1000;
  out << "#include \"core/catalog/Catalog.h\"\n#include \"core/jobs/Wire.h\"\n\n"
         "static constexpr char kBytes[] =";
  for (std::size_t at = 0; at < bytes.size(); at += kBytesPerLine) {
    out << "\n\"";
    out.write_escaped(bytes.substr(at, kBytesPerLine)) << '"';
  }
  out << ";\n\nconst tlsp::Catalog &tlsp::builtinCatalog() {\n"
         "  static const auto catalog = wire::decode<Catalog>({kBytes, sizeof kBytes - 1});\n"
         "  return catalog;\n}\n";
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 3) {
    llvm::errs() << "usage: embed-catalog MLIR_INCLUDE_DIR OUTPUT\n";
    return 2;
  }
  tlsp::Catalog catalog = readAll(argv[1]);
  if (!catalog.findOp("transform.named_sequence")) {
    llvm::errs() << "embed-catalog: MLIR's .td files are not under " << argv[1] << "/mlir\n";
    return 1;
  }
  llvm::Error error = llvm::writeToOutput(argv[2], [&](llvm::raw_ostream &out) {
    writeSource(out, tlsp::wire::encode(catalog));
    return llvm::Error::success();
  });
  if (!error)
    return 0;
  llvm::errs() << "embed-catalog: " << llvm::toString(std::move(error)) << "\n";
  return 1;
}
