; RUN: %run-cases %s

; CASE gfx1100
; CHECK:      fault: early-clobber: the result is written early, and overlaps src0
; CHECK-NEXT:   at 0x{{.*}}: v_mad_u64_u32 v[2:3], null, v3, v0, 0
; CHECK:      exit status 1
v_mad_u64_u32 v[2:3], null, v3, v0, 0

; CASE gfx1100
; CHECK: early-clobber: {{.*}} overlaps src1
v_mad_i64_i32 v[2:3], null, v0, v2, 0

; CASE gfx1100
; CHECK: early-clobber: {{.*}} overlaps src2
v_mad_u64_u32 v[2:3], null, v0, v0, v[3:4]

; CASE gfx1100
; A result that starts in the addend's high word spoils only its own high word.
; CHECK:      never-written value in v4 reaches an output
; CHECK-NEXT: global_store_b32 v1, v4
v_mov_b32 v2, 1
v_mov_b32 v3, 1
v_mad_u64_u32 v[3:4], null, v0, v0, v[2:3]
global_store_b32 v1, v3, s[6:7]
global_store_b32 v1, v4, s[6:7]

; CASE gfx1201
; The erratum is gfx11's alone.
; CHECK: exit status 0
v_mad_co_u64_u32 v[2:3], null, v3, v0, 0

; CASE gfx942 gfx950
; An MFMA may overwrite A and B. Each sum is of eight products of ones.
; CHECK: exit status 0
; CHECK-NEXT: out: 8 8 8
.irp reg, 16, 17, 30, 31
  v_mov_b32 v\reg, 0x3c003c00
.endr
s_nop 1
v_mfma_f32_32x32x8_f16 v[16:31], v[16:17], v[30:31], 0
s_nop 15
v_cvt_u32_f32 v2, v31
global_store_dword v1, v2, s[6:7]

; CASE gfx942
; An accumulator may be in exactly the result's registers.
; CHECK: exit status 0
v_mfma_f32_32x32x8_f16 v[16:31], v[2:3], v[4:5], v[16:31]

; CASE gfx942
; v_mfma_f32_32x32x8_f16 v[16:31], v[2:3], v[4:5], v[24:39], which the assembler refuses.
; CHECK: early-clobber: {{.*}} overlaps src2
.long 0xd3cc0010, 0x04620902

; CASE gfx1201
; CHECK: early-clobber: {{.*}} overlaps src0
v_wmma_f32_16x16x16_f16 v[16:23], v[20:23], v[4:7], v[16:23]
