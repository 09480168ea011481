; RUN: gcnc %s --mcpu=gfx942 --isel=native --verify -o %t
; RUN: %run-kernel pair --threads=1 < %t | FileCheck %s --check-prefix=PAIR
; RUN: gcnc %s --mcpu=gfx942 --isel=native --emit=asm | FileCheck %s --check-prefix=MODE

; The bits of (0, 2.0) are those of 2.0 as a double, which a packed add cannot take inline.
; PAIR: out: 100 103 902
define amdgpu_kernel void @pair(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %words = load <2 x i32>, ptr addrspace(1) %in
  %x = uitofp <2 x i32> %words to <2 x float>
  %sum = fadd <2 x float> %x, <float 0.0, float 2.0>
  %result = fptoui <2 x float> %sum to <2 x i32>
  store <2 x i32> %result, ptr addrspace(1) %out
  ret void
}

; A field of more than 16 bits sets the top bit of the operand that names it.
; MODE: s_setreg_b32 hwreg(HW_REG_MODE), s
define amdgpu_kernel void @mode(i32 %bits) {
  call void @llvm.amdgcn.s.setreg(i32 63489, i32 %bits)
  ret void
}
