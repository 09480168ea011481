; RUN: not gcnc %s --mcpu=gfx942 --isel=llvm --regalloc=native -o %t 2>&1 | FileCheck %s --check-prefix=NATIVE
; NATIVE: error: {{.*}} cannot be allocated natively: it is a called function that does not say which registers it must preserve

; RUN: gcnc %s --mcpu=gfx942 --isel=llvm --report=%t.json -o %t && FileCheck %s < %t.json
; CHECK:      "name": "caller"
; CHECK:      "regalloc": "llvm"
; CHECK:      it leaves the stack of a call to LLVM
; CHECK:      "name": "leaf"
; CHECK:      "regalloc": "native"

define internal void @callee(ptr addrspace(1) %out) noinline {
  store i32 1, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @caller(ptr addrspace(1) %out) {
  call void @callee(ptr addrspace(1) %out)
  ret void
}

define amdgpu_kernel void @leaf(ptr addrspace(1) %out) {
  store i32 2, ptr addrspace(1) %out
  ret void
}
