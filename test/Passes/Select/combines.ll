; RUN: gcnc %s --mcpu=gfx942 --isel=native --verify --emit=asm | FileCheck %s --check-prefixes=CHECK,CDNA
; RUN: gcnc %s --mcpu=gfx1201 --isel=native --verify --emit=asm | FileCheck %s --check-prefixes=CHECK,RDNA

; CHECK-LABEL: {{^}}contracts:
; CHECK: v_fma_f32 v{{[0-9]+}}, |v{{[0-9]+}}|, v{{[0-9]+}}, -v{{[0-9]+}}
; CHECK: v_mul_f32
; CHECK: v_add_f32
define amdgpu_kernel void @contracts(ptr addrspace(3) %p) {
  %a = load volatile float, ptr addrspace(3) %p
  %b = load volatile float, ptr addrspace(3) %p
  %size = call float @llvm.fabs.f32(float %a)
  %product = fmul contract float %size, %b
  %fused = fsub contract float %product, %b
  %square = fmul float %fused, %a
  %rounded = fadd contract float %square, %b
  store float %rounded, ptr addrspace(3) %p
  ret void
}

; CHECK-LABEL: {{^}}three_inputs:
; CHECK: v_lshl_add_u32
; CHECK: v_add3_u32
; CHECK: v_med3_i32 v{{[0-9]+}}, v{{[0-9]+}}, -3, 40
; CHECK: v_bfe_u32 v{{[0-9]+}}, v{{[0-9]+}}, 2, 3
define amdgpu_kernel void @three_inputs(ptr addrspace(3) %p) {
  %a = load volatile i32, ptr addrspace(3) %p
  %b = load volatile i32, ptr addrspace(3) %p
  %shifted = shl i32 %a, 3
  %first = add i32 %shifted, %b
  %second = add i32 %first, %a
  %third = add i32 %second, %first
  %above = call i32 @llvm.smax.i32(i32 %third, i32 -3)
  %within = call i32 @llvm.smin.i32(i32 %above, i32 40)
  %down = lshr i32 %within, 2
  %field = and i32 %down, 7
  store i32 %field, ptr addrspace(3) %p
  ret void
}

; Both halves of a product come from one multiply.
; CHECK-LABEL: {{^}}product:
; CHECK-NOT: v_mul_
; CHECK: v_mad_{{(co_)?}}u64_u32
; CHECK-NOT: v_mul_
; CHECK: s_endpgm
define amdgpu_kernel void @product(ptr addrspace(3) %p) {
  %a = load volatile i32, ptr addrspace(3) %p
  %low = mul i32 %a, 123456789
  %wide = zext i32 %a to i64
  %whole = mul i64 %wide, 123456789
  %down = lshr i64 %whole, 32
  %high = trunc i64 %down to i32
  %mixed = xor i32 %low, %high
  store i32 %mixed, ptr addrspace(3) %p
  ret void
}

; CHECK-LABEL: {{^}}merges:
; CDNA: global_load_dwordx2 v[{{.*}}], v{{[0-9]+}}, s[{{.*}}] offset:32
; RDNA: global_load_b64 v[{{.*}}], v{{[0-9]+}}, s[{{.*}}] offset:32
; CDNA: ds_write2_b32 {{.*}} offset1:9
; RDNA: ds_store_2addr_b32 {{.*}} offset1:9
define amdgpu_kernel void @merges(ptr addrspace(1) %in, ptr addrspace(3) %p) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %i = add i32 %lane, 8
  %j = add i32 %lane, 9
  %first = getelementptr i32, ptr addrspace(1) %in, i32 %i
  %second = getelementptr i32, ptr addrspace(1) %in, i32 %j
  %a = load i32, ptr addrspace(1) %first
  %b = load i32, ptr addrspace(1) %second
  %far = getelementptr i32, ptr addrspace(3) %p, i32 9
  store i32 %a, ptr addrspace(3) %p
  store i32 %b, ptr addrspace(3) %far
  ret void
}

; The scalar cache does not see the store, nor what an acquire makes visible.
; CHECK-LABEL: {{^}}scalar_loads:
; CHECK: s_load_{{.*}} 0x40
; CHECK: global_store
; CHECK: global_load_{{.*}} offset:128
define amdgpu_kernel void @scalar_loads(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %early = getelementptr i32, ptr addrspace(1) %in, i32 16
  %a = load i32, ptr addrspace(1) %early
  store i32 %a, ptr addrspace(1) %out
  %late = getelementptr i32, ptr addrspace(1) %in, i32 32
  %b = load i32, ptr addrspace(1) %late
  store i32 %b, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: {{^}}acquires:
; CHECK: global_load_{{.*}} offset:128
define amdgpu_kernel void @acquires(ptr addrspace(1) %in) {
  fence syncscope("agent") acquire
  %late = getelementptr i32, ptr addrspace(1) %in, i32 32
  %b = load i32, ptr addrspace(1) %late
  store i32 %b, ptr addrspace(1) %in
  ret void
}

; A negative register would fail the range check, whatever the offset adds.
; CHECK-LABEL: {{^}}buffer_offsets:
; CHECK: buffer_store_{{.*}} offen{{$}}
; CHECK: buffer_store_{{.*}} offen offset:32
define amdgpu_kernel void @buffer_offsets(ptr addrspace(8) %resource, ptr addrspace(3) %p) {
  %a = load i32, ptr addrspace(3) %p
  %wraps = add i32 %a, 16
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %a, ptr addrspace(8) %resource, i32 %wraps, i32 0, i32 0)
  %stays = add nuw i32 %a, 32
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %a, ptr addrspace(8) %resource, i32 %stays, i32 0, i32 0)
  ret void
}

; With ECC, a load into one half clears the other.
; CHECK-LABEL: {{^}}halves:
; CDNA: v_perm_b32
; RDNA: ds_load_u16_d16_hi
; CHECK: v_pk_add_f16 v{{[0-9]+}}, v{{[0-9]+}}, 1.0 op_sel_hi:[1,0]
define amdgpu_kernel void @halves(ptr addrspace(3) %p, ptr addrspace(3) %q) {
  %a = load half, ptr addrspace(3) %p
  %b = load half, ptr addrspace(3) %q
  %low = insertelement <2 x half> poison, half %a, i32 0
  %both = insertelement <2 x half> %low, half %b, i32 1
  %sum = fadd <2 x half> %both, splat (half 1.0)
  store <2 x half> %sum, ptr addrspace(3) %p
  ret void
}

; CHECK-LABEL: {{^}}lanes:
; CHECK: v_add_f32_dpp {{.*}} row_shr:1
define amdgpu_kernel void @lanes(ptr addrspace(3) %p) {
  %a = load float, ptr addrspace(3) %p
  %left = call float @llvm.amdgcn.update.dpp.f32(float poison, float %a, i32 273, i32 15, i32 15, i1 true)
  %sum = fadd float %left, %a
  store float %sum, ptr addrspace(3) %p
  ret void
}
