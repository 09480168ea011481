; A product that is a tie, and an addend of which an f64 keeps one bit.
; RUN: gcnc %s --mcpu=gfx942 -o - | %run-kernel tie --threads=1 | FileCheck %s
; CHECK: out: 21634

define amdgpu_kernel void @tie(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %hundred = load i16, ptr addrspace(1) %in
  %bits = add i16 %hundred, u0xd330
  %x = bitcast i16 %bits to bfloat
  %sum = call bfloat @llvm.fma.bf16(bfloat -3.5, bfloat %x, bfloat 0xR3A61)
  store bfloat %sum, ptr addrspace(1) %out
  ret void
}
