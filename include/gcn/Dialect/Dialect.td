//===- Dialect.td - The gcn dialect ------------------------*- tablegen -*-===//

#ifndef GCN_DIALECT_DIALECT_TD
#define GCN_DIALECT_DIALECT_TD

include "mlir/IR/DialectBase.td"
include "mlir/IR/EnumAttr.td"

def GCN_Dialect : Dialect {
  let name = "gcn";
  let cppNamespace = "::gcn";
  let summary = "AMDGPU machine code";
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasNonDefaultDestructor = 1;
  let extraClassDeclaration = [{
    /// The version of the text and bytecode formats that this release writes.
    static constexpr unsigned formatVersion = 1;

    /// Loads the dialect without its ten thousand ordinary instructions; each
    /// is registered when it is first built. Only for a context that one
    /// thread uses at a time.
    static GCNDialect *loadOnDemand(mlir::MLIRContext &context);

    /// The op for an opcode. Image instructions, dual-issue pairs and encoded
    /// opcodes are registered by their first use, which must therefore not be
    /// in a parallel pass, unless registerAllInstructions() came first.
    mlir::OperationName getInstructionName(unsigned opcode);
    void registerAllInstructions();

    std::optional<ParseOpHook>
    getParseOperationHook(llvm::StringRef name) const override;

  private:
    void registerTypes();
    void registerAttributes();
    void registerInstructions(bool pseudosOnly);

    std::vector<const void *> instructionNames;

  public:
  }];
}

def GCN_Stage : I32EnumAttr<"Stage", "a point in the backend", [
    I32EnumAttrCase<"Banked", 0, "banked">,
    I32EnumAttrCase<"Selected", 1, "selected">,
    I32EnumAttrCase<"SelectedLate", 2, "selected_late">,
    I32EnumAttrCase<"AllocatedEarly", 3, "allocated_early">,
    I32EnumAttrCase<"Allocated", 4, "allocated">,
    I32EnumAttrCase<"Final", 5, "final">]> {
  let cppNamespace = "::gcn";
  let genSpecializedAttr = 0;
}

def GCN_Axis : I32EnumAttr<"Axis", "a dimension of the grid", [
    I32EnumAttrCase<"X", 0, "x">,
    I32EnumAttrCase<"Y", 1, "y">,
    I32EnumAttrCase<"Z", 2, "z">]> {
  let cppNamespace = "::gcn";
}

def GCN_RefKind : I32EnumAttr<"RefKind", "what an operand refers to", [
    I32EnumAttrCase<"Global", 0, "global">,
    I32EnumAttrCase<"Extern", 1, "extern">,
    I32EnumAttrCase<"Frame", 2, "frame">,
    I32EnumAttrCase<"Node", 3, "node">,
    I32EnumAttrCase<"Intrinsic", 4, "intrinsic">,
    I32EnumAttrCase<"Predicate", 5, "predicate">,
    I32EnumAttrCase<"Value", 6, "value">,
    I32EnumAttrCase<"Area", 7, "area">,
    I32EnumAttrCase<"Scope", 8, "scope">]> {
  let cppNamespace = "::gcn";
  let genSpecializedAttr = 0;
}

#endif // GCN_DIALECT_DIALECT_TD
