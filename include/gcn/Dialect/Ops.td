//===- Ops.td - The structural ops -------------------------*- tablegen -*-===//
//
// Machine instructions are not here: see Inst.h.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_DIALECT_OPS_TD
#define GCN_DIALECT_OPS_TD

include "gcn/Dialect/Attributes.td"
include "gcn/Dialect/Types.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class GCN_Op<string mnemonic, list<Trait> traits = []>
    : Op<GCN_Dialect, mnemonic, traits> {
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def GCN_ModuleOp : GCN_Op<"module", [IsolatedFromAbove, NoRegionArguments,
                                     NoTerminator, SingleBlock, SymbolTable]> {
  let summary = "the machine functions of one code object";
  let description = [{
    `llvm_ir` is the LLVM module that the functions were selected from. It
    holds the globals, the signatures, the debug information and what alias
    analysis knows.
  }];
  let arguments = (ins I32Attr:$version, GCN_ChipAttr:$chip,
                       OptionalAttr<StrAttr>:$llvm_ir);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let builders = [OpBuilder<(ins "ChipAttr":$chip)>];
}

def GCN_FuncOp : GCN_Op<"func", [IsolatedFromAbove,
    FunctionOpInterface,
                                 HasParent<"ModuleOp">]> {
  let summary = "a kernel or a called function";
  let description = [{
    The arguments are the registers that hold a value on entry. The order of
    the blocks is their order in memory.

    - `chip` overrides the module's.
    - `reserved` registers are not for passes to use or reason about.
    - `preserved` registers are read by the caller after a return.
    - `frame` describes the stack, and `abi` is LLVM's function info.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, GCN_StageAttr:$stage,
                       UnitAttr:$kernel, OptionalAttr<GCN_ChipAttr>:$chip,
                       OptionalAttr<GCN_RegisterSetAttr>:$reserved,
                       OptionalAttr<GCN_RegisterSetAttr>:$preserved,
                       OptionalAttr<DictionaryAttr>:$frame,
                       OptionalAttr<DictionaryAttr>:$abi);
  let regions = (region MinSizedRegion<1>:$body);
  let builders = [OpBuilder<(ins "llvm::StringRef":$name, "Stage":$stage)>];
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    /// The function's chip, or else the module's.
    const Chip &getTarget();
    bool isAllocated() { return getStage() >= Stage::AllocatedEarly; }

    // The type follows from the entry block. Results are left in registers.
    mlir::FunctionType getFunctionType() {
      return mlir::FunctionType::get(getContext(), getBody().getArgumentTypes(), {});
    }
    void setFunctionTypeAttr(mlir::TypeAttr) {}
    llvm::ArrayRef<mlir::Type> getArgumentTypes() {
      return getFunctionType().getInputs();
    }
    llvm::ArrayRef<mlir::Type> getResultTypes() { return {}; }
    mlir::Region *getCallableRegion() { return &getBody(); }
    GCN_NO_ARGUMENT_ATTRIBUTES
  }];
}

def GCN_KernelOp : GCN_Op<"kernel", [IsolatedFromAbove, Symbol]> {
  let summary = "a kernel written by hand";
  let description = [{
    The body is code at stage `selected`, and the arguments are what the host
    passes. The driver turns it into a `gcn.func`, and works out the rest.

    - An argument of 64 bits is a pointer to global memory, unless it is marked
      `by_value`.
    - `threads` is the largest workgroup that may run it; 1024 if left out.
    - `lds` bytes of LDS, from address 0, are the kernel's.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, DenseBoolArrayAttr:$by_value,
                       OptionalAttr<I32Attr>:$threads,
                       OptionalAttr<I32Attr>:$lds);
  let regions = (region MinSizedRegion<1>:$body);
}

class GCN_InputOp<string mnemonic>
    : GCN_Op<mnemonic, [Pure, HasParent<"KernelOp">]> {
  let results = (outs GCN_RegType:$result);
  let hasCustomAssemblyFormat = 0;
}

def GCN_WorkItemIdOp : GCN_InputOp<"workitem_id"> {
  let summary = "the position of each lane's thread in its workgroup";
  let arguments = (ins GCN_Axis:$axis);
  let assemblyFormat = "$axis attr-dict `:` qualified(type($result))";
}

def GCN_WorkgroupIdOp : GCN_InputOp<"workgroup_id"> {
  let summary = "the position of the workgroup in the grid";
  let arguments = (ins GCN_Axis:$axis);
  let assemblyFormat = "$axis attr-dict `:` qualified(type($result))";
}

def GCN_DispatchPtrOp : GCN_InputOp<"dispatch_ptr"> {
  let summary = "the address of the HSA dispatch packet";
  let assemblyFormat = "attr-dict `:` qualified(type($result))";
}

def GCN_CastOp : GCN_Op<"cast", [Pure]> {
  let summary = "an ordinary value as a register, or a register as such a value";
  let description = [{
    It joins machine instructions to the `gpu.func` or `llvm.func` around them.
    Both sides have the same bits, except that 8 or 16 bits may lie at the
    bottom of a word, and that an `i1` is one bit of a lane mask.
  }];
  let arguments = (ins AnyType:$source);
  let results = (outs AnyType:$result);
  let hasCustomAssemblyFormat = 0;
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($result)";
}

def GCN_InCode : ParentOneOf<["FuncOp", "KernelOp"]>;

def GCN_LabelOp : GCN_Op<"label", [GCN_InCode]> {
  let summary = "facts about the block that it starts";
  let description = [{
    `source` is the index of the block in the LLVM function, and `alignment` is
    in bytes.
  }];
  let arguments = (ins OptionalAttr<I32Attr>:$source,
                       OptionalAttr<I32Attr>:$alignment);
  let hasCustomAssemblyFormat = 0;
  let assemblyFormat = [{
    oilist(`source` `(` $source `)` | `align` `(` $alignment `)`) attr-dict
  }];
}

def GCN_GotoOp : GCN_Op<"goto", [Terminator, GCN_InCode,
    DeclareOpInterfaceMethods<BranchOpInterface, ["areTypesCompatible"]>]> {
  let summary = "the edges out of a block";
  let description = [{
    It emits nothing. The branch instructions before it choose the edge, and
    control falls through to the one successor that none of them names.
    `weights` are probabilities, as fractions of 2^31.
  }];
  let arguments = (ins VariadicOfVariadic<GCN_AnyValue, "segments">:$passed,
                       DenseI32ArrayAttr:$segments,
                       OptionalAttr<DenseI64ArrayAttr>:$weights);
  let successors = (successor VariadicSuccessor<AnySuccessor>:$targets);
}

def GCN_UndefOp : GCN_Op<"undef", [Pure]> {
  let summary = "whatever a register happens to hold";
  let results = (outs AnyTypeOf<[GCN_ValType, GCN_RegType]>:$result);
  let hasCustomAssemblyFormat = 0;
  let hasVerifier = 0;
  let assemblyFormat = "attr-dict `:` type($result)";
}

def GCN_SubOp : GCN_Op<"sub", [Pure]> {
  let summary = "a view of part of a register";
  let description = [{
    It emits nothing: an instruction that uses the view reads the source. The
    result type says which part.
  }];
  let arguments = (ins AnyTypeOf<[GCN_ValType, GCN_RegType]>:$source);
  let results = (outs AnyTypeOf<[GCN_SubType, GCN_RegType]>:$result);
}

def GCN_TupleOp : GCN_Op<"tuple", [Pure]> {
  let summary = "a view of adjacent physical registers as one";
  let description = [{
    It emits nothing: an instruction that uses the view reads the parts.
  }];
  let arguments = (ins Variadic<GCN_RegType>:$parts);
  let results = (outs GCN_RegType:$result);
}

#endif // GCN_DIALECT_OPS_TD
