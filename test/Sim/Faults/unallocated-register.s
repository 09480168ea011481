; RUN: %run-cases %s

; CASE all vgprs=16
; CHECK:      fault: unallocated-register: v16 is beyond the 16 VGPRs that the kernel descriptor allocates
; CHECK-NEXT:   at 0x{{.*}}: v_mov_b32_e32 v16, 0
; CHECK:      exit status 1
v_mov_b32 v15, 0
v_mov_b32 v16, 0

; CASE gfx942 vgprs=72
; CHECK: a8 is beyond the 8 AGPRs
v_accvgpr_write_b32 a7, 0
v_accvgpr_write_b32 a8, 0

; CASE gfx942 sgprs=10
; CHECK: s16 is beyond the 16 SGPRs
s_mov_b32 s16, 0

; CASE gfx1250 vgprs=256
; CHECK: v258 is beyond the 256 VGPRs
s_set_vgpr_msb 0x40
v_mov_b32 v2, 0

; CASE gfx1100 vgprs=16
; CHECK: v22 is beyond the 16 VGPRs
s_mov_b32 m0, 20
v_movreld_b32 v2, v0

; CASE gfx942 gfx950 vgprs=72
; The registers from accum_offset on have two names.
; CHECK: out: 7 7
v_mov_b32 v71, 7
global_store_dword v1, a7, s[6:7]

; CASE gfx942 vgprs=72
; CHECK: v72 is beyond the 72 VGPRs
v_mov_b32 v72, 0
