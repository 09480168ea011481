; RUN: %run-cases %s

; CASE all
; Only the lanes that skipped the write are wrong.
; CHECK:      fault: never-written: a never-written value in v3 reaches an output
; CHECK-NEXT:   at 0x{{.*}}: global_store_{{dword|b32}} v1, v3, s[6:7]
; CHECK-NEXT:   in wave 0 (workgroup 0, 0, 0), lane 5
; CHECK-NEXT: exit status 1
s_mov_b32 exec_lo, 0xffffffdf
v_mov_b32 v2, 7
s_mov_b32 exec_lo, -1
v_add_f32 v3, v2, v2
global_store_dword v1, v3, s[6:7]

; CASE gfx942 gfx1201
; CHECK: never-written value in v9 reaches an address
global_load_dword v2, v9, s[4:5]

; CASE gfx942 gfx1201
; CHECK: never-written value in scc reaches a branch
s_cmp_eq_u32 s20, 0
s_cbranch_scc1 0

; CASE gfx1100
; CHECK: never-written value reaches a branch, through exec
v_cmpx_eq_u32 0, v9

; CASE gfx942 gfx1100 lds=256 scratch=4
; The state survives LDS and scratch.
; CHECK: never-written value in v3 reaches an output
ds_read_b32 v2, v1
s_mov_b32 s8, 0
wait_all
scratch_store_dword off, v2, s8
scratch_load_dword v3, off, s8
wait_all
global_store_dword v1, v3, s[6:7]

; CASE gfx1100
; Each bit counts by itself.
; CHECK:      never-written value in v2 reaches an output
; CHECK-NEXT: global_store_b32
v_mov_b16 v2.l, 1
global_store_b16 v1, v2, s[6:7]
global_store_b32 v1, v2, s[6:7]

; CASE gfx1100
; A value that is masked, cancelled or not selected does no harm.
; CHECK: out: 0 1 2 3
v_and_b32 v2, 0, v9
v_xor_b32 v3, v9, v9
s_mov_b32 vcc_lo, 0
v_cndmask_b32 v4, v0, v9, vcc_lo
v_or3_b32 v2, v2, v3, v4
global_store_b32 v1, v2, s[6:7]
