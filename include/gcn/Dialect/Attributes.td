//===- Attributes.td - Attributes of machine code ----------*- tablegen -*-===//

#ifndef GCN_DIALECT_ATTRIBUTES_TD
#define GCN_DIALECT_ATTRIBUTES_TD

include "gcn/Dialect/Dialect.td"
include "mlir/IR/AttrTypeBase.td"

class GCN_Attr<string name, string keyword> : AttrDef<GCN_Dialect, name> {
  let mnemonic = keyword;
  let hasCustomAssemblyFormat = 1;
}

def GCN_StageAttr : EnumAttr<GCN_Dialect, GCN_Stage, "stage"> {
  let assemblyFormat = "`<` $value `>`";
}

def GCN_ChipAttr : GCN_Attr<"Chip", "chip"> {
  let summary = "a target and its features: `#gcn.chip<\"gfx1100\", \"+cumode\">`";
  let parameters = (ins StringRefParameter<>:$name,
                        StringRefParameter<>:$features);
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    const Chip &getChip() const;
  }];
}

def GCN_TargetAttr : GCN_Attr<"Target", "target"> {
  let summary = "has `gpu-module-to-binary` compile with this backend";
  let description = [{
    `#gcn.target<chip = "gfx942", features = "-xnack", options = ["O=2"]>`.
    Each option is one of gcnc's, as `name=value`.
  }];
  let parameters = (ins StringRefParameter<>:$chip,
                        StringRefParameter<"", "\"\"">:$features,
                        OptionalParameter<"mlir::ArrayAttr">:$options);
  let hasCustomAssemblyFormat = 0;
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def GCN_RegisterSetAttr : GCN_Attr<"RegisterSet", "registers"> {
  let summary = "a set of 32-bit registers: `#gcn.registers<s[0:29], vcc_lo>`";
  let parameters = (ins ArrayRefParameter<"PhysReg">:$words);
  let extraClassDeclaration = [{
    HalfSet getHalves() const;
  }];
}

def GCN_RefAttr : GCN_Attr<"Ref", "ref"> {
  let summary = "something outside the code: `#gcn.ref<global(\"table\", 4)>`";
  let description = [{
    | kind | name | number |
    |---|---|---|
    | `global`, `extern` | the symbol, or the text of inline assembly | offset |
    | `frame` | | index of a frame object |
    | `node` | | index in the LLVM module's `!gcn.nodes` |
    | `intrinsic`, `predicate` | LLVM's name | |
    | `value` | | index among the LLVM function's arguments and pointer results |
    | `area` | `stack`, `got`, `constants` or `gws` | |
    | `scope` | the threads that a fence orders, or nothing for the system | |

    A symbol may have a `relocation`, under LLVM's name for it.
  }];
  let parameters = (ins "RefKind":$kind, StringRefParameter<>:$name,
                        "int64_t":$number, StringRefParameter<>:$relocation);
  let builders = [
    AttrBuilder<(ins "RefKind":$kind, "int64_t":$number), [{
      return $_get($_ctxt, kind, "", number, "");
    }]>,
    AttrBuilder<(ins "RefKind":$kind, "llvm::StringRef":$name), [{
      return $_get($_ctxt, kind, name, 0, "");
    }]>
  ];
}

def GCN_MemoryAttr : GCN_Attr<"Memory", "memory"> {
  let summary = "one access: `#gcn.memory<load s32 addrspace(1) align(4)>`";
  let parameters = (ins "MemoryAccess":$access);
}

def GCN_LineAttr : GCN_Attr<"Line", "line"> {
  let summary = "a debug location, as the metadata of a fused location";
  let description = [{
    `scope` and `inlinedAt` are indices in the LLVM module's `!gcn.nodes`; the
    second is -1 for code that was not inlined.
  }];
  let parameters = (ins "unsigned":$line, "unsigned":$column, "int":$scope,
                        "int":$inlinedAt);
  let extraClassDeclaration = [{
    /// Null for code that has no debug location.
    static LineAttr of(mlir::Location location);
    /// A location that reports at `place` and keeps this line.
    mlir::Location at(mlir::Location place) const;
  }];
}

#endif // GCN_DIALECT_ATTRIBUTES_TD
