; RUN: %run-cases %s

; CASE gfx1201
; CHECK:      fault: hazard: s10 was read by the VALU, then written, and is read again without a wait for sa_sdst [stale-sgpr]
; CHECK-NEXT:   at 0x{{.*}}: s_mov_b32 s12, s10
; CHECK-NEXT:   in wave 0
; CHECK-NEXT:   after 0x{{.*}}: s_mov_b32 s10, 1
; CHECK:      s10 {{.*}} va_sdst [stale-sgpr]
; CHECK:      vcc_lo {{.*}} va_vcc [stale-sgpr]
; CHECK:      exit status 1
v_mov_b32 v2, s11
s_mov_b32 s10, 1
s_wait_alu 0xf1fd
s_mov_b32 s12, s10
s_wait_alu 0xfffe
v_readfirstlane_b32 s10, v0
s_wait_alu 0xfffc
v_mov_b32 v2, s10
v_cndmask_b32 v2, v0, v1, vcc_lo
v_cmp_eq_u32 vcc_lo, v0, v1
s_wait_alu 0xf1fe
v_cndmask_b32 v2, v0, v1, vcc_lo

; CASE gfx1201
; CHECK: exit status 0
; The VALU has not read this pair.
s_mov_b32 s10, 1
v_mov_b32 v2, s10
; Each wait.
s_mov_b32 s10, 1
s_wait_alu 0xfffe
s_mov_b32 s12, s10
v_readfirstlane_b32 s10, v0
s_wait_alu 0xf1ff
v_mov_b32 v2, s10
v_cndmask_b32 v2, v0, v1, vcc_lo
v_cmp_eq_u32 vcc_lo, v0, v1
s_wait_alu 0xfffd
v_cndmask_b32 v2, v0, v1, vcc_lo
; The hardware's own waits.
v_readfirstlane_b32 s10, v0
s_mov_b32 s12, s10
s_mov_b32 s10, 1
s_load_b32 s14, s[4:5], 0
v_mov_b32 v2, s10
; A return address.
s_call_b64 s[10:11], next
next:
s_mov_b32 s12, s10

; CASE gfx1100 gfx1250
; CHECK: exit status 0
v_cndmask_b32 v2, v0, v1, s10
s_mov_b32 s10, 1
s_mov_b32 s12, s10

; CASE gfx1100:64
; CHECK:      s10 {{.*}} sa_sdst [stale-mask]
; CHECK-NEXT:   at 0x{{.*}}: s_mov_b32 s12, s10
; CHECK-NOT:  fault
v_cndmask_b32 v2, v0, v1, s[10:11]
s_mov_b64 s[10:11], 1
s_mov_b32 s12, s10
s_waitcnt_depctr 0xfffe
s_mov_b32 s12, s10
; A later scalar source takes the mask's place.
v_cndmask_b32 v2, v0, v1, s[10:11]
v_mov_b32 v2, s12
s_mov_b64 s[10:11], 1
s_mov_b32 s12, s10
; So does a write by the VALU.
v_cndmask_b32 v2, v0, v1, s[10:11]
v_cmp_eq_u32 s[10:11], v0, v1
s_mov_b64 s[10:11], 1
s_mov_b32 s12, s10

; CASE gfx1100:64
; CHECK:      [partial-forwarding]
; CHECK-NEXT:   at 0x{{.*}}: v_add_f32_e32 v4, v2, v3
; CHECK-NEXT:   in wave 0
; CHECK-NEXT:   after 0x{{.*}}: v_mov_b32_e32 v2, 0
; CHECK-NOT:  fault
.macro pair between, before_use, wait=0xffff
  v_mov_b32 v2, 0
  s_mov_b64 exec, -1
  .rept \between
    v_nop
  .endr
  v_mov_b32 v3, 0
  .rept \before_use
    v_nop
  .endr
  s_waitcnt_depctr \wait
  v_add_f32 v4, v2, v3
.endm
pair 2, 4
pair 3, 4
pair 2, 5
pair 0, 0, 0x0fff

; CASE gfx1250 entry=0
; CHECK:      the first vector ALU instruction of a wave is not v_nop [entry-valu]
; CHECK-NEXT:   v_lshlrev_b32
; CHECK:      [entry-clause]
; CHECK-NEXT:   at 0x{{.*}}: global_load_b32 v2
; CHECK-NEXT:   in wave 0
; CHECK-NEXT:   after 0x{{.*}}: s_clause 0x1
s_clause 1
global_load_b32 v2, v1, s[4:5]
global_load_b32 v3, v1, s[4:5]

; CASE gfx1250
; CHECK: exit status 0
s_clause 1
s_load_b32 s10, s[4:5], 0
s_load_b32 s11, s[4:5], 4
global_load_b32 v4, v1, s[4:5]
s_clause 1
global_load_b32 v2, v1, s[4:5]
global_load_b32 v3, v1, s[4:5]

; CASE gfx942 gfx950 xnack=1
; CHECK:      [replayed-load]
; CHECK-NEXT:   at 0x{{.*}}: global_load_dword v2, v1
; CHECK-NEXT:   in wave 0
; CHECK-NEXT:   after 0x{{.*}}: global_load_dword v3, v2
; CHECK:      [replayed-load]
; CHECK-NEXT:   at 0x{{.*}}: s_load_dword s4
; CHECK-NOT:  fault
v_mov_b32 v2, v1
v_mov_b32 v4, v1
global_load_dword v3, v2, s[4:5]
global_load_dword v2, v1, s[4:5]
s_nop 0
global_load_dword v5, v4, s[4:5]
s_nop 0
global_load_dword v4, v1, s[4:5]
s_load_dword s10, s[4:5], 0
s_load_dword s4, s[0:1], 0

; CASE gfx942 xnack=1 named=0
; CHECK: [replayed-load]
s_load_dword s10, s[4:5], 0
s_load_dword s4, s[0:1], 0

; CASE gfx942 named=0
; CHECK: exit status 0
s_load_dword s10, s[4:5], 0
s_load_dword s4, s[0:1], 0

; CASE gfx1250 entry=0 --ignore-hazards
; CHECK: exit status 0
