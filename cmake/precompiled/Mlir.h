#pragma once

#include "Plain.h"
#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"
