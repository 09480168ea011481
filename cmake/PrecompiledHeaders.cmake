# Most of a file's compile time goes into LLVM's and MLIR's headers, so targets that need the same
# ones share them precompiled. Our own headers stay out: a change to one then rebuilds only its users.

set(support_headers
  llvm/ADT/APFloat.h llvm/ADT/DenseSet.h llvm/ADT/Sequence.h llvm/ADT/StringExtras.h
  llvm/ADT/StringMap.h llvm/ADT/StringSwitch.h llvm/MC/MCInst.h llvm/MC/MCInstrInfo.h
  llvm/MC/MCSubtargetInfo.h llvm/Support/Error.h llvm/Support/FormatVariadic.h deque map mutex set)
if(GCN_ENABLE_ASSERTIONS)
  list(PREPEND support_headers ${PROJECT_SOURCE_DIR}/cmake/Assertions.h)
endif()
set(mlir_headers ${support_headers}
  llvm/ADT/PostOrderIterator.h llvm/IR/InstrTypes.h mlir/Analysis/CFGLoopInfo.h
  mlir/Bytecode/BytecodeOpInterface.h mlir/IR/BuiltinOps.h mlir/IR/Dominance.h
  mlir/IR/OpImplementation.h mlir/IR/PatternMatch.h mlir/Interfaces/ControlFlowInterfaces.h
  mlir/Interfaces/FunctionInterfaces.h mlir/Interfaces/SideEffectInterfaces.h mlir/Pass/Pass.h
  mlir/Pass/PassManager.h)
set(ir_headers ${support_headers}
  llvm/IR/IRBuilder.h llvm/IR/InstIterator.h llvm/IR/IntrinsicInst.h llvm/IR/IntrinsicsAMDGPU.h
  llvm/IR/Module.h)
set(llvm_headers ${mlir_headers} ${ir_headers}
  llvm/Analysis/LoopInfo.h llvm/Analysis/UniformityAnalysis.h llvm/Analysis/ValueTracking.h
  llvm/CodeGen/MachineInstrBuilder.h llvm/CodeGen/MachineModuleInfo.h llvm/CodeGen/TargetInstrInfo.h
  llvm/IR/DebugInfoMetadata.h llvm/Target/TargetMachine.h)
set(upstream_headers ${mlir_headers}
  mlir/Conversion/LLVMCommon/TypeConverter.h mlir/Dialect/AMDGPU/IR/AMDGPUDialect.h
  mlir/Dialect/GPU/IR/GPUDialect.h mlir/Dialect/LLVMIR/ROCDLDialect.h mlir/Dialect/Math/IR/Math.h
  mlir/Dialect/MemRef/IR/MemRef.h mlir/Dialect/SCF/IR/SCF.h mlir/Dialect/Vector/IR/VectorOps.h)

# gcn_precompile(HEADER_LIST TARGET...): the targets must have the same code generation flags.
function(gcn_precompile headers first)
  list(TRANSFORM ${headers} REPLACE ".+" "<\\0>" OUTPUT_VARIABLE bracketed)
  target_precompile_headers(${first} PRIVATE ${bracketed})
  foreach(target IN LISTS ARGN)
    if(TARGET ${target})
      target_precompile_headers(${target} REUSE_FROM ${first})
      # An executable would be built with -fPIE.
      target_compile_options(${target} PRIVATE -fPIC)
    endif()
  endforeach()
endfunction()

gcn_precompile(support_headers GCNMachine GCNTools)
gcn_precompile(support_headers GCNSim)
gcn_precompile(mlir_headers GCNDialect GCNPasses GCNCAPI GCNPlugin gcnc gcn-opt
  gcn-translate gcn-unit-tests gcn-soak-test)
gcn_precompile(llvm_headers GCNBridge GCNFrontendLLVMIR GCNFrontend GCNReport GCNDriver)
gcn_precompile(ir_headers gcn-fuzz)
gcn_precompile(upstream_headers GCNFrontendMLIR)
