; RUN: %run-cases %s
; A race is found whichever of its accesses runs first.

; CASE gfx942 gfx1100:64 block=128 lds=512
; The first wave stops at a value that the second has yet to write.
; CHECK: fault: race: a write at offset 256 of LDS races with a read by another wave
; CHECK: fault: never-written:
; CHECK: in wave 0
v_xor_b32 v2, 256, v1
ds_write_b32 v1, v0
ds_read_b32 v3, v2
wait_all
global_store_dword v1, v3, s[6:7]

; CASE gfx942 gfx1100:64 block=128 lds=512
; Bytes, in a page that has had only dwords. The waves share dwords, but no byte.
; CHECK: exit status 0
ds_write_b32 v1, v0
wait_all
s_barrier
v_lshrrev_b32 v2, 6, v0
v_and_b32 v3, 255, v1
v_or_b32 v2, v2, v3
ds_write_b8 v2, v1

; CASE gfx942 gfx1100:64 block=128 lds=512
; A byte of a dword that another wave has written.
; CHECK: fault: race: a read at offset 3 of LDS races with a write by another wave
v_xor_b32 v2, 256, v1
ds_write_b32 v1, v0
ds_read_u8 v3, v2 offset:3
