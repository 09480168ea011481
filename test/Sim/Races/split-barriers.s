; RUN: %run-cases %s

; CASE gfx1201 gfx1250 block=64 lds=256
; Only what a wave has finished by its signal counts.
; CHECK: fault: race: {{.*}} in flight, for want of a wait on dscnt
v_xor_b32 v2, 128, v1
ds_store_b32 v1, v0
s_barrier_signal -1
s_wait_dscnt 0
s_barrier_wait -1
ds_load_b32 v3, v2

; CASE gfx1201 gfx1250 block=64 lds=256
; And only what comes after the other wave's wait.
; CHECK: fault: race: {{.*}} no barrier or flag orders them
v_xor_b32 v2, 128, v1
ds_store_b32 v1, v0
s_wait_dscnt 0
s_barrier_signal -1
ds_load_b32 v3, v2
s_barrier_wait -1

; CASE gfx1201 gfx1250 block=64 lds=256
; CHECK: exit status 0
v_xor_b32 v2, 128, v1
ds_store_b32 v1, v0
s_wait_dscnt 0
s_barrier_signal -1
s_barrier_wait -1
ds_load_b32 v3, v2

; CASE gfx942 gfx1100:64 block=128 lds=512
; A wave that ends has finished its accesses, and completes the barrier.
; CHECK: exit status 0
v_xor_b32 v2, 256, v1
v_readfirstlane_b32 s8, v0
s_cmp_eq_u32 s8, 0
s_cbranch_scc1 .Lread
ds_write_b32 v1, v0
s_endpgm
.Lread:
s_barrier
ds_read_b32 v3, v2
