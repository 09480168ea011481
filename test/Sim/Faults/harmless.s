; RUN: %run-cases %s

; Register allocators move never-written bits about. None of that is a fault.

; CASE all
; CHECK: out: 0 1 2 3
v_mov_b32 v2, v0
v_swap_b32 v2, v3
global_store_dword v1, v3, s[6:7]

; CASE all
; Three xors swap a value with a never-written one, whatever lies between them.
; CHECK: out: 7 6 5 4
v_mov_b32 v2, v0
s_mov_b32 s11, 7
v_xor_b32 v2, v2, v3
s_xor_b64 s[8:9], s[8:9], s[10:11]
v_xor_b32 v3, v2, v3
s_xor_b64 s[10:11], s[8:9], s[10:11]
v_xor_b32 v2, v3, v2
s_xor_b64 s[8:9], s[8:9], s[10:11]
v_xor_b32 v3, s9, v3
global_store_dword v1, v3, s[6:7]

; CASE gfx942
; The never-written value is then in the other register.
; CHECK: never-written value in v2 reaches an output
v_mov_b32 v2, v0
v_xor_b32 v2, v2, v3
v_xor_b32 v3, v2, v3
v_xor_b32 v2, v3, v2
global_store_dword v1, v2, s[6:7]

; CASE gfx942
; A change between the xors makes them no swap.
; CHECK: never-written value in v3 reaches an output
v_mov_b32 v2, v0
v_xor_b32 v2, v2, v3
v_not_b32 v3, v3
v_xor_b32 v3, v2, v3
global_store_dword v1, v3, s[6:7]

; CASE gfx942 gfx950
; Copies of a half-written pair, in every way that the target has.
; CHECK: out: 0 1 2 3
v_mov_b32 v3, v0
v_mov_b64 v[4:5], v[2:3]
v_pk_mov_b32 v[6:7], v[4:5], v[4:5] op_sel:[0,1]
v_lshlrev_b64 v[8:9], 0, v[6:7]
v_accvgpr_write_b32 a0, v8
v_accvgpr_write_b32 a1, v9
v_accvgpr_mov_b32 a2, a1
global_store_dword v1, a2, s[6:7]

; CASE gfx942 gfx1100:64 scratch=4
; SGPRs go to two lanes of a VGPR, and all of that VGPR goes to scratch.
; CHECK: out: 9 9
s_mov_b32 s8, 0
v_writelane_b32 v2, 9, 40
v_writelane_b32 v2, s20, 41
s_or_saveexec_b64 s[10:11], -1
scratch_store_dword off, v2, s8
scratch_load_dword v3, off, s8
s_mov_b64 exec, s[10:11]
wait_all
v_readlane_b32 s12, v3, 40
v_readlane_b32 s13, v3, 41
s_nop 0
v_mov_b32 v4, s12
global_store_dword v1, v4, s[6:7]

; CASE gfx1100 gfx1250
; A lane mask that starts never written is merged under EXEC, and then decides a branch.
; CHECK: out: 0 1 0 0
s_mov_b32 exec_lo, 3
v_cmp_eq_u32 s9, 1, v0
s_and_not1_b32 s8, s8, exec_lo
s_and_b32 s9, s9, exec_lo
s_or_b32 s8, s8, s9
s_and_saveexec_b32 s10, s8
s_cbranch_execz 0
global_store_dword v1, v0, s[6:7]

; CASE gfx1100 gfx1201
; A never-written SCC is saved and restored, and halves of registers trade places.
; CHECK: out: 0 1 2 3
s_cselect_b32 s8, 1, 0
v_mov_b16 v2.h, v0.l
v_swap_b16 v3.l, v2.h
v_dual_mov_b32 v4, v3 :: v_dual_mov_b32 v5, v8
s_cmp_lg_u32 s8, 0
global_store_b16 v1, v4, s[6:7]
