; Integers of more than 128 bits can be shifted by a constant. The top bit of %x is set.
; RUN: gcnc %s --mcpu=gfx942 --isel=native --verify -o %t
; RUN: %run-kernel bytes --threads=1 < %t | FileCheck %s --check-prefix=BYTES
; RUN: %run-kernel bits --threads=1 < %t | FileCheck %s --check-prefix=BITS

; BYTES: out: 106 2147483755 0 0 0 0 0 0
; BYTES-SAME: {{^}} 1728053248 1744830464 1761607680 1778384896 1795162112 4286578688 4294967295 4294967295
; BYTES-SAME: {{^}} 0 25600 25856 26112 26368 26624 26880 27136
define amdgpu_kernel void @bytes(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %words = load i256, ptr addrspace(1) %in, align 4
  %x = xor i256 %words, u0x8000000000000000000000000000000000000000000000000000000000000000
  %r0 = lshr i256 %x, 192
  %p0 = getelementptr [32 x i8], ptr addrspace(1) %out, i32 0
  store i256 %r0, ptr addrspace(1) %p0, align 4
  %r1 = ashr i256 %x, 72
  %p1 = getelementptr [32 x i8], ptr addrspace(1) %out, i32 1
  store i256 %r1, ptr addrspace(1) %p1, align 4
  %r2 = shl i256 %x, 40
  %p2 = getelementptr [32 x i8], ptr addrspace(1) %out, i32 2
  store i256 %r2, ptr addrspace(1) %p2, align 4
  ret void
}

; BITS: out: 805306371 939524099 1073741827 1207959555 1342177283 1476395011 67108867 0
; BITS-SAME: {{^}} 536870925 1073741837 1610612749 4026531853 4294967295 4294967295 4294967295 4294967295
; BITS-SAME: {{^}} 0 0 800 808 816 824 832 840
; BITS-SAME: {{^}} 1 925
define amdgpu_kernel void @bits(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %words = load i256, ptr addrspace(1) %in, align 4
  %x = xor i256 %words, u0x8000000000000000000000000000000000000000000000000000000000000000
  %r0 = lshr i256 %x, 37
  %p0 = getelementptr [32 x i8], ptr addrspace(1) %out, i32 0
  store i256 %r0, ptr addrspace(1) %p0, align 4
  %r1 = ashr i256 %x, 131
  %p1 = getelementptr [32 x i8], ptr addrspace(1) %out, i32 1
  store i256 %r1, ptr addrspace(1) %p1, align 4
  %r2 = shl i256 %x, 67
  %p2 = getelementptr [32 x i8], ptr addrspace(1) %out, i32 2
  store i256 %r2, ptr addrspace(1) %p2, align 4
  %lowest = trunc i256 %r0 to i1
  %word = zext i1 %lowest to i32
  %p3 = getelementptr [32 x i8], ptr addrspace(1) %out, i32 3
  store i32 %word, ptr addrspace(1) %p3
  ret void
}
