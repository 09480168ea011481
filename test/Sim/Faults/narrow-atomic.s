; RUN: %run-cases %s
; Compilers widen a narrow atomic to its aligned dword, which may reach past the end of memory.

; CASE gfx942 gfx1100 lds=6
; CHECK: exit status 0
v_mov_b32 v2, 4
v_mov_b32 v3, 0xffff
ds_or_b32 v2, v3

; CASE gfx942 gfx1100 lds=6
; CHECK: fault: bad-access: a write of 4 bytes is out of bounds, at offset 4 of LDS
v_mov_b32 v2, 4
v_mov_b32 v3, 0x10000
ds_or_b32 v2, v3

; CASE gfx942 gfx1100 lds=6
; No compiler widens an addition.
; CHECK: fault: bad-access: a write of 4 bytes
v_mov_b32 v2, 4
ds_add_u32 v2, v2

; CASE gfx942 lds=6
; The load that starts a compare-and-swap loop is as wide as the loop's atomic.
; CHECK: exit status 0
v_mov_b32 v2, 4
ds_write_b16 v2, v2
ds_read_b32 v3, v2
wait_all
ds_cmpst_rtn_b32 v3, v2, v3, v2

; CASE gfx942 gfx1100 lds=6
; CHECK: fault: bad-access: a read of 4 bytes
v_mov_b32 v2, 4
ds_read_b32 v3, v2
