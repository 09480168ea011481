#registers = #gcn.registers<v[64:255], a[64:255], s32, s[100:101], m0>
module {
  gcn.module version(1) chip("gfx942") {
    gcn.func @test(%arg0: !gcn.reg<sgpr_64, s[0:1]>, %arg1: !gcn.reg<sgpr_32, s2>, %arg2: !gcn.reg<vgpr_32, v0>) kernel stage(banked)
        reserved #registers
        frame {inputs = ["v0", "s[0:1]", "s2"]}
        abi {argumentInfo = {kernargSegmentPtr = {reg = "$sgpr0_sgpr1"}, workGroupIDX = {reg = "$sgpr2"}, workItemIDX = {reg = "$vgpr0"}}, explicitKernArgSize = 16 : i64, hidden = {system_sgprs = 1 : i64, user_sgprs = 2 : i64}, isEntryFunction = true, maxKernArgAlign = 8 : i64, occupancy = 8 : i64, sgprForEXECCopy = "$sgpr100_sgpr101", stackPtrOffsetReg = "$sgpr32"} attributes {gcn.native} {
      %0 = gcn.g_constant const(2 : i32) : !gcn.val<sgpr, s32>
      %1 = gcn.g_constant const(false) : !gcn.val<sgpr, s1>
      %2 = gcn.g_constant const(4 : i64) : !gcn.val<sgpr, s64>
      %3 = gcn.g_constant const(1 : i32) : !gcn.val<sgpr, s32>
      %4 = gcn.g_constant const(-1 : i32) : !gcn.val<sgpr, s32>
      %5 = gcn.g_constant const(0 : i32) : !gcn.val<sgpr, s32>
      %6 = gcn.copy %arg2 : !gcn.reg<vgpr_32>
      %7 = gcn.copy %6 : !gcn.val<vgpr, s32>
      %8 = gcn.copy %arg0 : !gcn.reg<sreg_64>
      %9 = gcn.copy %8 : !gcn.val<sgpr, s64>
      %10 = gcn.g_load %9 memory(load invariant s128 addrspace(4) align(4)) : !gcn.val<sgpr, s128>
      %11 = gcn.g_extract %10, 0 : !gcn.val<sgpr, s64>
      gcn.goto ^bb1(%11, %4, %5, %1)
    ^bb1(%12: !gcn.val<sgpr, s64>, %13: !gcn.val<sgpr, s32>, %14: !gcn.val<sgpr, s32>, %15: !gcn.val<lanemask, s1>):  // 2 preds: ^bb0, ^bb1
      %16 = gcn.g_load %12 memory(load noclobber s32 addrspace(1) align(4)) : !gcn.val<sgpr, s32>
      %17 = gcn.g_add %14, %16 : !gcn.val<sgpr, s32>
      %18 = gcn.g_add %13, %3 flags(nsw) : !gcn.val<sgpr, s32>
      %19 = gcn.g_add %12, %2 : !gcn.val<sgpr, s64>
      %20 = gcn.g_icmp predicate("uge"), %18, %7 : !gcn.val<lanemask, s1>
      %21 = gcn.copy %17 : !gcn.val<vgpr, s32>
      %22 = gcn.si_if_break %20, %15 : !gcn.val<lanemask, s1>
      gcn.si_loop %22, ^bb1
      gcn.s_branch ^bb2
      gcn.goto ^bb2(%21), ^bb1(%19, %18, %17, %22) weights(0x4000000, 0x7C000000)
    ^bb2(%23: !gcn.val<vgpr, s32>):  // pred: ^bb1
      gcn.si_end_cf %22
      %24 = gcn.g_extract %10, 64 : !gcn.val<sgpr, s64>
      %25 = gcn.g_shl %7, %0 flags(nuw) : !gcn.val<vgpr, s32>
      %26 = gcn.g_merge_values %25, %5 flags(nneg) : !gcn.val<vgpr, s64>
      %27 = gcn.g_add %24, %26 : !gcn.val<vgpr, s64>
      gcn.g_store %23, %27 memory(store s32 addrspace(1) align(4) value(1))
      gcn.s_endpgm
    }
  } llvm_ir {
    "source_filename = \"sums.ll\""
    "target datalayout = \"e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9\""
    "target triple = \"amdgcn-amd-amdhsa\""
    ""
    "define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) #0 {"
    "  ret void"
    "}"
    ""
    "attributes #0 = { \"amdgpu-no-cluster-id-x\" \"amdgpu-no-cluster-id-y\" \"amdgpu-no-cluster-id-z\" \"amdgpu-no-completion-action\" \"amdgpu-no-default-queue\" \"amdgpu-no-dispatch-id\" \"amdgpu-no-dispatch-ptr\" \"amdgpu-no-heap-ptr\" \"amdgpu-no-hostcall-ptr\" \"amdgpu-no-implicitarg-ptr\" \"amdgpu-no-lds-kernel-id\" \"amdgpu-no-multigrid-sync-arg\" \"amdgpu-no-queue-ptr\" \"amdgpu-no-workgroup-id-x\" \"amdgpu-no-workgroup-id-y\" \"amdgpu-no-workgroup-id-z\" \"amdgpu-no-workitem-id-y\" \"amdgpu-no-workitem-id-z\" }"
  }
}
