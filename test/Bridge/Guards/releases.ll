; One thread tells the device of the whole workgroup's stores, so each wave awaits its own.
; RUN: gcnc %s --mcpu=gfx90a --emit=asm | FileCheck %s
; RUN: gcnc %s --mcpu=gfx90a %llvm-route --emit=asm | FileCheck %s

; CHECK: global_store_dword
; CHECK: s_waitcnt vmcnt(0)
; CHECK: ds_write_b32
; CHECK: global_store_dword

@ready = addrspace(3) global i32 poison

define amdgpu_kernel void @test(ptr addrspace(1) %data, ptr addrspace(1) %flag) {
  store i32 1, ptr addrspace(1) %data
  store atomic i32 1, ptr addrspace(3) @ready syncscope("workgroup") release, align 4
  store atomic i32 1, ptr addrspace(1) %flag syncscope("agent") release, align 4
  ret void
}

; LLVM takes any scope for the workgroup's where the atomic is in LDS.
; CHECK-LABEL: wider:
; CHECK: global_store_dword
; CHECK: s_waitcnt vmcnt(0)
; CHECK: ds_write_b32
define amdgpu_kernel void @wider(ptr addrspace(1) %data) {
  store i32 1, ptr addrspace(1) %data
  store atomic i32 1, ptr addrspace(3) @ready syncscope("agent") release, align 4
  ret void
}
