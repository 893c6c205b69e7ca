// The payload dialect of an imaginary accelerator.

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Acme_Dialect : Dialect {
  let name = "acme";
  let cppNamespace = "::acme";
  let useDefaultTypePrinterParser = 1;
}

def Acme_Transaction : TypeDef<Acme_Dialect, "Transaction"> {
  let mnemonic = "transaction";
  let summary = "a copy that is under way";
}

def Acme_CopyStartOp : Op<Acme_Dialect, "copy_start"> {
  let summary = "Starts an asynchronous copy";
  let arguments = (ins Arg<AnyMemRef, "", [MemRead]>:$source,
                       Arg<AnyMemRef, "", [MemWrite]>:$target);
  let results = (outs Res<Acme_Transaction, "", [MemAlloc]>:$transaction);
  let assemblyFormat = "$source `to` $target attr-dict `:` type($source) `to` type($target)";
}

def Acme_WaitOp : Op<Acme_Dialect, "wait"> {
  let summary = "Waits until a copy is done";
  let arguments = (ins Arg<Acme_Transaction, "", [MemRead, MemWrite, MemFree]>:$transaction);
  let assemblyFormat = "$transaction attr-dict";
}
