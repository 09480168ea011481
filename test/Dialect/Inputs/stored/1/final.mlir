#registers = #gcn.registers<v[64:255], a[64:255], s32, s[100:101], m0>
module {
  gcn.module version(1) chip("gfx942") {
    gcn.func @test(%arg0: !gcn.reg<sgpr_64, s[0:1]>, %arg1: !gcn.reg<sgpr_32, s2>, %arg2: !gcn.reg<vgpr_32, v0>) kernel stage(final)
        reserved #registers
        frame {call_size = 0 : i64, inputs = ["v0", "s[0:1]", "s2"], saves_known = true}
        abi {argumentInfo = {kernargSegmentPtr = {reg = "$sgpr0_sgpr1"}, workGroupIDX = {reg = "$sgpr2"}, workItemIDX = {reg = "$vgpr0"}}, explicitKernArgSize = 16 : i64, hidden = {system_sgprs = 1 : i64, user_sgprs = 2 : i64}, isEntryFunction = true, maxKernArgAlign = 8 : i64, occupancy = 8 : i64, sgprForEXECCopy = "$sgpr100_sgpr101", stackPtrOffsetReg = "$sgpr32"} attributes {gcn.scheduled} {
      %0 = gcn.s_load_dwordx4_imm_ec %arg0 memory(load invariant s128 addrspace(4) align(4)) : !gcn.reg<sgpr_128, s[4:7]>
      %1 = gcn.s_mov_b32 -1 : !gcn.reg<sgpr_32, s2>
      %2 = gcn.s_mov_b32 0 : !gcn.reg<sgpr_32, s3>
      %3 = gcn.s_mov_b64 0 : !gcn.reg<sgpr_64, s[0:1]>
      %4 = gcn.sub %0 : !gcn.reg<sgpr_64, s[4:5]>
      gcn.goto ^bb1(%3, %1, %2, %4)
    ^bb1(%5: !gcn.reg<sgpr_64, s[0:1]>, %6: !gcn.reg<sgpr_32, s2>, %7: !gcn.reg<sgpr_32, s3>, %8: !gcn.reg<sgpr_64, s[4:5]>):  // 2 preds: ^bb0, ^bb1
      gcn.s_waitcnt 49279
      %9 = gcn.s_load_dword_imm %8 memory(load noclobber s32 addrspace(1) align(4)) : !gcn.reg<sgpr_32, s8>
      %10 = gcn.s_add_i32 %6, 1 : !gcn.reg<sgpr_32, s2>
      %11 = gcn.v_cmp_ge_u32_e32 %10, %arg2 : !gcn.reg<sreg_64, vcc>
      gcn.s_waitcnt 49279
      %12 = gcn.s_add_i32 %7, %9 : !gcn.reg<sgpr_32, s3>
      %13 = gcn.sub %8 : !gcn.reg<sgpr_32, s4>
      %14:2 = gcn.s_add_u32 %13, 4 : !gcn.reg<sgpr_32, s4>, !gcn.reg<scc_class, scc>
      %15 = gcn.sub %8 : !gcn.reg<sgpr_32, s5>
      %16 = gcn.s_addc_u32 %15, 0 implicit(%14#1) : !gcn.reg<sgpr_32, s5>
      %17 = gcn.v_mov_b32_e32 %12 : !gcn.reg<vgpr_32, v1>
      %18 = gcn.s_or_b64 %11, %5 : !gcn.reg<sgpr_64, s[0:1]>
      gcn.s_andn2_b64 exec, %18 : exec
      gcn.s_cbranch_execnz ^bb1
      %19 = gcn.tuple %14#0, %16 : !gcn.reg<sgpr_64, s[4:5]>
      gcn.goto ^bb2, ^bb1(%18, %10, %12, %19) weights(0x4000000, 0x7C000000)
    ^bb2:  // pred: ^bb1
      gcn.s_or_b64 exec, %18 : exec
      %20 = gcn.v_lshlrev_b32_e32 2, %arg2 : !gcn.reg<vgpr_32, v0>
      %21 = gcn.sub %0 : !gcn.reg<sgpr_64, s[6:7]>
      gcn.global_store_dword_saddr %20, %17, %21 memory(store s32 addrspace(1) align(4) value(1))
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
