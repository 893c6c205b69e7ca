#include "core/rules/support/DeadOps.h"

#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/SetVector.h"

namespace tlsp {

bool isDead(mlir::Operation *op) {
  llvm::SetVector<mlir::Operation *> users;
  users.insert(op);
  for (std::size_t next = 0; next < users.size(); ++next) {
    if (!mlir::wouldOpBeTriviallyDead(users[next]))
      return false;
    users.insert_range(users[next]->getUsers());
  }
  return true;
}

} // namespace tlsp
