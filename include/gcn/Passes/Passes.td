//===- Passes.td - The passes on machine code --------------*- tablegen -*-===//
//
// In the order in which the default route runs them. Each works on every
// gcn.func in or at the op that it runs on, and leaves alone a function that is
// not at one of its stages. docs/pipeline.md shows them at work.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_PASSES_PASSES_TD
#define GCN_PASSES_PASSES_TD

include "mlir/Pass/PassBase.td"

class GCN_Pass<string name, string text> : Pass<"gcn-" # name> {
  let summary = text;
}

class GCN_Rewrite<string name, string text> : GCN_Pass<name, text> {
  let options = [
    Option<"explains", "explain", "bool", "false", "Remark on each decline">];
  let statistics = [Statistic<"fired", "fired", "Times it fired">,
                    Statistic<"declined", "declined", "Times it declined">];
}

class GCN_BudgetedPass<string name, string text> : GCN_Pass<name, text> {
  let options = [
    Option<"maxSGPRs", "max-sgprs", "unsigned", "0", "The SGPR budget">,
    Option<"maxVGPRs", "max-vgprs", "unsigned", "0", "The same for vectors">,
    Option<"waves", "waves", "unsigned", "0", "Waves on each SIMD">,
    Option<"forbidsSpills", "no-spill", "bool", "false", "A spill is an error">,
    Option<"keepsOrder", "keep-order", "bool", "false", "Do not schedule">,
    Option<"verifies", "verify", "bool", "false", "Run the checker">,
    Option<"printsSteps", "print-steps", "bool", "false",
           "Print the working form after each step">];
}

// Banked code.
def SameValZeroPass
    : GCN_Rewrite<"same-val-zero", "Fold integer x ^ x and x - x to zero">;
def SinkPass : GCN_Pass<"sink", "Move values to the one block that needs them">;
def ShareProductsPass
    : GCN_Pass<"share-products", "Have one multiply give a product's halves">;
def MergeAccessesPass
    : GCN_Pass<"merge-accesses", "Join neighbouring loads and stores">;
def SelectPass : GCN_Pass<"select", "Take banked code to stage selected"> {
  let options = [
    ListOption<"disabled", "disable", "std::string", "Rules to leave out">];
}

// Selected code.
def Hi16PackPass
    : GCN_Rewrite<"hi16-pack", "Replace reads of the high half of an SGPR">;
def FinishSelectionPass
    : GCN_Pass<"finish-selection",
               "Take natively selected code to selected_late, as it is">;
def SchedulePass
    : GCN_BudgetedPass<"schedule", "Only reorder each block of selected code">;
def AllocatePass
    : GCN_BudgetedPass<"allocate", "Schedule, and go to stage allocated_early">;
def PrintPressurePass
    : GCN_Pass<"print-pressure", "Remark on the pressure of selected code">;

// Allocated code.
def CopyForwardPass
    : GCN_Rewrite<"copy-forward", "Forward copies, and delete dead ones">;
def EarlyClobberPass
    : GCN_Rewrite<"early-clobber", "Move inputs out of the way of results">;
def SetregNopPass
    : GCN_Rewrite<"setreg-nop", "Part s_set_vgpr_msb from a write to MODE">;

// Code that was read from assembly or an object.
def DropWaitsPass
    : GCN_Pass<"drop-waits", "Have waits and no-ops worked out anew">;
def ReschedulePass
    : GCN_Pass<"reschedule", "Also schedule again, in the same registers">;

// Any stage.
def LLVMPass : GCN_Pass<"llvm", "Run LLVM's machine passes up to a stage"> {
  let description = [{
    The driver defines this one. It works on whole gcn.modules, since LLVM
    needs the callees of a function and the globals.
  }];
  let options = [Option<"to", "to", "std::string", "\"final\"", "The stage">];
}
def PatternsPass : GCN_Pass<"patterns", "Apply a PDL or PDLL file"> {
  let options = [Option<"file", "file", "std::string", "", "The patterns">];
  let statistics = [Statistic<"fired", "fired", "Times a pattern fired">];
  let dependentDialects = ["GCNDialect", "mlir::pdl::PDLDialect",
                           "mlir::pdl_interp::PDLInterpDialect"];
}
def CheckAllocationPass
    : GCN_Pass<"check-allocation", "Prove that no live value is overwritten">;
def CheckPass
    : GCN_Pass<"check", "The same, and refuse what the target cannot run"> {
  let options = [
    Option<"checksKernels", "kernel-opcodes", "bool", "true",
           "Look up each opcode and immediate of a kernel, which is slow">,
    Option<"checksCallees", "callee-opcodes", "bool", "true",
           "The same for other functions">];
}

#endif // GCN_PASSES_PASSES_TD
