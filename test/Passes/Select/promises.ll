; A promise holds for the value that makes it, and not past a `freeze`.
; RUN: gcnc %s --mcpu=gfx942 --isel=native --verify -o %t
; RUN: %run-kernel range < %t | FileCheck %s --check-prefix=RANGE
; RUN: %run-kernel frozen < %t | FileCheck %s --check-prefix=FROZEN

; The second load does not run, and the first gives 100.
; RANGE: out: 6 901
define amdgpu_kernel void @range(ptr addrspace(4) %in, ptr addrspace(1) %out) {
entry:
  %n = load i32, ptr addrspace(4) %in
  %small = icmp ult i32 %n, 16
  br i1 %small, label %short, label %join

short:
  %again = load i32, ptr addrspace(4) %in, !range !0
  store volatile i32 %again, ptr addrspace(1) %out
  br label %join

join:
  %blocks = lshr i32 %n, 4
  store i32 %blocks, ptr addrspace(1) %out
  ret void
}

; The load breaks its promise. The frozen value may be any, but its readers agree.
; FROZEN: out: [[#VALUE:]]
; FROZEN-SAME: {{^}} [[#div(VALUE, 16)]] 902
define amdgpu_kernel void @frozen(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %poison = load i32, ptr addrspace(1) %in, !range !0
  %n = freeze i32 %poison
  store i32 %n, ptr addrspace(1) %out
  %blocks = lshr i32 %n, 4
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %blocks, ptr addrspace(1) %second
  ret void
}

!0 = !{i32 0, i32 16}
