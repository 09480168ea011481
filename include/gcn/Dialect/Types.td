//===- Types.td - Registers as types -----------------------*- tablegen -*-===//

#ifndef GCN_DIALECT_TYPES_TD
#define GCN_DIALECT_TYPES_TD

include "gcn/Dialect/Dialect.td"
include "mlir/IR/AttrTypeBase.td"

class GCN_Type<string name, string keyword> : TypeDef<GCN_Dialect, name> {
  let mnemonic = keyword;
  let hasCustomAssemblyFormat = 1;
}

def GCN_ValType : GCN_Type<"Val", "val"> {
  let summary = "bits in a bank: `!gcn.val<vgpr, s32>`";
  let description = [{
    A value that a selected instruction already touches has a class in place of
    the bank: `!gcn.val<sreg_64, s1>`.
  }];
  let parameters = (ins "Bank":$bank, "Shape":$shape, "RegClass":$regClass);
  let builders = [
    TypeBuilder<(ins "Bank":$bank, "Shape":$shape), [{
      return $_get($_ctxt, bank, shape, RegClass());
    }]>,
    TypeBuilder<(ins "RegClass":$regClass, "Shape":$shape)>
  ];
}

def GCN_RegType : GCN_Type<"Reg", "reg"> {
  let summary = "a register: `!gcn.reg<vreg_64>` or `!gcn.reg<vreg_64, v[4:5]>`";
  let parameters = (ins "RegClass":$regClass, "PhysReg":$reg);
  let builders = [
    TypeBuilder<(ins "RegClass":$regClass), [{
      return $_get($_ctxt, regClass, PhysReg());
    }]>,
    TypeBuilder<(ins "PhysReg":$reg), [{
      return $_get($_ctxt, reg.getBaseClass(), reg);
    }]>
  ];
}

def GCN_SubType : GCN_Type<"Sub", "sub"> {
  let summary = "part of a virtual register: `!gcn.sub<sreg_64, sub1_hi16>`";
  let parameters = (ins "RegClass":$regClass, "SubReg":$part);
}

def GCN_AnyValue : AnyTypeOf<[GCN_ValType, GCN_RegType, GCN_SubType],
                             "a register">;

#endif // GCN_DIALECT_TYPES_TD
