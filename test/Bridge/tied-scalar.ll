; The addend is uniform, and the instruction overwrites it in a VGPR.
; RUN: gcnc %s --mcpu=gfx1201 %llvm-route --verify -o - | %run-kernel | FileCheck %s
; RUN: gcnc %s --mcpu=gfx1250 --isel=llvm --regalloc=native --verify -o - | %run-kernel | FileCheck %s
; The inputs are denormals: 2 * 100 + 3 times the smallest.
; CHECK: out: 203 901

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = load half, ptr addrspace(1) %in
  %y = call half @llvm.fma.f16(half %x, half 2.0, half 0xH0003)
  store half %y, ptr addrspace(1) %out, align 4
  %high = getelementptr half, ptr addrspace(1) %out, i32 1
  store volatile half 0.0, ptr addrspace(1) %high
  ret void
}
