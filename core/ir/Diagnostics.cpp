#include "core/ir/Diagnostics.h"

namespace tlsp {

static MlirDiagnostic::Kind kindOf(mlir::DiagnosticSeverity severity) {
  switch (severity) {
  case mlir::DiagnosticSeverity::Warning:
    return MlirDiagnostic::Kind::Warning;
  case mlir::DiagnosticSeverity::Remark:
    return MlirDiagnostic::Kind::Remark;
  case mlir::DiagnosticSeverity::Note:
    return MlirDiagnostic::Kind::Note;
  default:
    return MlirDiagnostic::Kind::Error;
  }
}

void appendDiagnostic(std::vector<MlirDiagnostic> &list, const mlir::Diagnostic &diagnostic,
                      const SourceIndex &source) {
  list.push_back({kindOf(diagnostic.getSeverity()), source.span(diagnostic.getLocation()),
                  diagnostic.str(),
                  !diagnostic.getLocation()->findInstanceOf<mlir::FileLineColLoc>()});
  for (const mlir::Diagnostic &note : diagnostic.getNotes())
    appendDiagnostic(list, note, source);
}

std::vector<std::vector<MlirDiagnostic>> groupsOf(llvm::ArrayRef<MlirDiagnostic> list,
                                                  MlirDiagnostic::Kind kind) {
  std::vector<std::vector<MlirDiagnostic>> groups;
  bool inGroup = false;
  for (const MlirDiagnostic &diagnostic : list) {
    if (diagnostic.kind != MlirDiagnostic::Kind::Note) {
      inGroup = diagnostic.kind == kind;
      if (inGroup)
        groups.emplace_back();
    }
    if (inGroup)
      groups.back().push_back(diagnostic);
  }
  return groups;
}

} // namespace tlsp
