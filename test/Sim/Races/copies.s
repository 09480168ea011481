; RUN: %run-cases %s
; Copies between global memory and LDS.

; CASE gfx942 gfx950 lds=512
; CHECK:      fault: race: a read at offset 0 of LDS races with a write by the same wave: {{.*}} wait on vmcnt
; CHECK-NEXT:   at 0x{{.*}}: ds_read_b32
; CHECK:        after 0x{{.*}}: global_load_lds_dword
s_mov_b32 m0, 0
s_nop 4
global_load_lds_dword v1, s[4:5]
ds_read_b32 v2, v1

; CASE gfx942 gfx950 lds=512
; The wait covers the first copy, and not the second.
; CHECK-NOT:  offset 0 of LDS
; CHECK:      fault: race: a read at offset 256 of LDS
; CHECK-NOT:  fault
s_mov_b32 m0, 0
s_nop 4
global_load_lds_dword v1, s[4:5]
s_mov_b32 m0, 256
s_nop 4
global_load_lds_dword v1, s[4:5]
s_waitcnt vmcnt(1)
ds_read_b32 v2, v1
ds_read_b32 v3, v1 offset:256

; CASE gfx942 gfx950 block=128 lds=512
; A barrier does not wait for a copy.
; CHECK: fault: race: {{.*}} by another wave: {{.*}} wait on vmcnt
v_and_b32 v1, 255, v1
s_mov_b32 m0, 0
v_readfirstlane_b32 s8, v0
s_cmp_eq_u32 s8, 0
s_cbranch_scc0 .Lread
global_load_lds_dword v1, s[4:5]
s_waitcnt lgkmcnt(0)
s_barrier
s_endpgm
.Lread:
s_barrier
ds_read_b32 v2, v1

; CASE gfx942 gfx950 block=128 lds=512
; CHECK: exit status 0
v_and_b32 v1, 255, v1
s_mov_b32 m0, 0
v_readfirstlane_b32 s8, v0
s_cmp_eq_u32 s8, 0
s_cbranch_scc0 .Lread
global_load_lds_dword v1, s[4:5]
s_waitcnt vmcnt(0)
.Lread:
s_barrier
ds_read_b32 v2, v1

; CASE gfx1250 lds=512
; CHECK: fault: race: a read {{.*}} wait on asynccnt
global_load_async_to_lds_b32 v1, v1, s[4:5]
s_wait_loadcnt_dscnt 0
ds_load_b32 v2, v1

; CASE gfx1250 lds=512
; A later store may end first, so it does not count.
; CHECK: fault: race: a read at offset 0 of LDS {{.*}} wait on asynccnt
ds_store_b32 v1, v0 offset:128
s_wait_dscnt 0
global_load_async_to_lds_b32 v1, v1, s[4:5]
global_store_async_from_lds_b32 v1, v1, s[6:7] offset:128
s_wait_asynccnt 1
ds_load_b32 v2, v1

; CASE gfx1250 lds=512
; CHECK: fault: race: a write {{.*}} races with a read by the same wave
ds_store_b32 v1, v0
s_wait_dscnt 0
global_store_async_from_lds_b32 v1, v1, s[6:7]
ds_store_b32 v1, v1

; CASE gfx1250 lds=512
; CHECK: exit status 0
global_load_async_to_lds_b32 v1, v1, s[4:5]
global_load_async_to_lds_b32 v1, v1, s[4:5] offset:128
s_wait_asynccnt 1
ds_load_b32 v2, v1
global_store_async_from_lds_b32 v1, v1, s[6:7]
s_wait_asynccnt 0
ds_store_b32 v1, v1
