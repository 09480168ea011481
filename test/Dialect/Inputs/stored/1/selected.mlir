#registers = #gcn.registers<v[64:255], a[64:255], s32, s[100:101], m0>
module {
  gcn.module version(1) chip("gfx942") {
    gcn.func @test(%arg0: !gcn.reg<sgpr_64, s[0:1]>, %arg1: !gcn.reg<sgpr_32, s2>, %arg2: !gcn.reg<vgpr_32, v0>) kernel stage(selected)
        reserved #registers
        frame {inputs = ["v0", "s[0:1]", "s2"]}
        abi {argumentInfo = {kernargSegmentPtr = {reg = "$sgpr0_sgpr1"}, workGroupIDX = {reg = "$sgpr2"}, workItemIDX = {reg = "$vgpr0"}}, explicitKernArgSize = 16 : i64, hidden = {system_sgprs = 1 : i64, user_sgprs = 2 : i64}, isEntryFunction = true, maxKernArgAlign = 8 : i64, occupancy = 8 : i64, sgprForEXECCopy = "$sgpr100_sgpr101", stackPtrOffsetReg = "$sgpr32"} attributes {gcn.native} {
      %0 = gcn.copy %arg2 : !gcn.reg<vgpr_32>
      %1 = gcn.copy %0 : !gcn.reg<vgpr_32>
      %2 = gcn.copy %arg0 : !gcn.reg<sreg_64>
      %3 = gcn.copy %2 : !gcn.reg<sgpr_64>
      %4 = gcn.s_load_dwordx4_imm_ec %3 memory(load invariant s128 addrspace(4) align(4)) : !gcn.reg<sgpr_128>
      %5 = gcn.sub %4 : !gcn.sub<sgpr_128, sub0_sub1>
      %6 = gcn.s_mov_b32 -1 : !gcn.reg<sgpr_32>
      %7 = gcn.s_mov_b32 0 : !gcn.reg<sgpr_32>
      %8 = gcn.s_mov_b64 0 : !gcn.reg<sreg_64_xexec>
      gcn.goto ^bb1(%5, %6, %7, %8)
    ^bb1(%9: !gcn.reg<sgpr_64>, %10: !gcn.reg<sgpr_32>, %11: !gcn.reg<sgpr_32>, %12: !gcn.reg<sreg_64_xexec>):  // 2 preds: ^bb0, ^bb1
      %13 = gcn.s_load_dword_imm %9 memory(load noclobber s32 addrspace(1) align(4)) : !gcn.reg<sgpr_32>
      %14 = gcn.s_add_i32 %11, %13 : !gcn.reg<sgpr_32>
      %15 = gcn.s_add_i32 %10, 1 : !gcn.reg<sgpr_32>
      %16 = gcn.sub %9 : !gcn.sub<sgpr_64, sub0>
      %17 = gcn.sub %9 : !gcn.sub<sgpr_64, sub1>
      %18:2 = gcn.s_add_u32 %16, 4 : !gcn.reg<sgpr_32>, !gcn.reg<scc_class, scc>
      %19 = gcn.s_addc_u32 %17, 0 implicit(%18#1) : !gcn.reg<sgpr_32>
      %20 = gcn.reg_sequence %18#0, sub0, %19, sub1 : !gcn.reg<sgpr_64>
      %21 = gcn.v_cmp_ge_u32_e64 %15, %1 : !gcn.reg<sreg_64_xexec>
      %22 = gcn.copy %14 : !gcn.reg<vgpr_32>
      %23 = gcn.si_if_break %21, %12 : !gcn.reg<sreg_64_xexec>
      gcn.si_loop %23, ^bb1
      gcn.s_branch ^bb2
      gcn.goto ^bb2(%22), ^bb1(%20, %15, %14, %23) weights(0x4000000, 0x7C000000)
    ^bb2(%24: !gcn.reg<vgpr_32>):  // pred: ^bb1
      gcn.si_end_cf %23
      %25 = gcn.sub %4 : !gcn.sub<sgpr_128, sub2_sub3>
      %26 = gcn.v_lshlrev_b32_e32 2, %1 : !gcn.reg<vgpr_32>
      gcn.global_store_dword_saddr %26, %24, %25 memory(store s32 addrspace(1) align(4) value(1))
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
