; v_permlane64_b32 writes nothing in a wave of 32, where the intrinsic gives its operand.
; RUN: gcnc %s --mcpu=gfx1201 --emit=asm -o - | FileCheck %s --check-prefix=NARROW
; RUN: gcnc %s --mcpu=gfx1201 --mattr=+wavefrontsize64 --emit=asm -o - | FileCheck %s --check-prefix=WIDE
; NARROW-NOT: v_permlane64
; NARROW: global_store_b32
; WIDE: v_permlane64_b32

define amdgpu_kernel void @swap(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %other = call i32 @llvm.amdgcn.permlane64(i32 %id)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %other, ptr addrspace(1) %at
  ret void
}
