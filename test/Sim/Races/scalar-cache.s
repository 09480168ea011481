; RUN: %run-cases %s

; CASE all
; The scalar cache does not see even the wave's own store.
; CHECK:      fault: race: a read at offset 0 of argument 1, arg1.npy (256 bytes) races with a write by the same wave: the scalar cache may serve the read
; CHECK-NEXT:   at 0x{{.*}}: s_load_
; CHECK-NEXT:   in wave 0
; CHECK-NEXT:   after 0x{{.*}}: global_store_
; CHECK-NEXT:   in wave 0
; CHECK-NEXT: exit status 1
global_store_dword v1, v0, s[6:7]
wait_all
s_load_dword s8, s[6:7], 0

; CASE all --ignore-races
; CHECK: exit status 0
global_store_dword v1, v0, s[6:7]
s_load_dword s8, s[6:7], 0

; CASE gfx942 gfx950 gfx1201 gfx1250
; CHECK: exit status 0
global_store_dword v1, v0, s[6:7]
wait_all
s_dcache_inv
s_load_dword s8, s[6:7], 0

; CASE gfx1100
; s_waitcnt does not cover stores here, so the cache may fill again too early.
; CHECK: fault: race: {{.*}} the scalar cache may serve the read
global_store_dword v1, v0, s[6:7]
s_waitcnt 0
s_dcache_inv
s_load_dword s8, s[6:7], 0

; CASE gfx1100
; CHECK: exit status 0
global_store_dword v1, v0, s[6:7]
s_waitcnt_vscnt null, 0
s_dcache_inv
s_load_dword s8, s[6:7], 0

; CASE gfx942 gfx1100
; A load that bypasses the cache can still overtake the store.
; CHECK: fault: race: {{.*}} in flight, for want of a wait on {{vmcnt|vscnt}}
global_store_dword v1, v0, s[6:7]
s_load_dword s8, s[6:7], 0 glc

; CASE gfx942
; CHECK: exit status 0
global_store_dword v1, v0, s[6:7]
wait_all
s_load_dword s8, s[6:7], 0 glc

; CASE gfx1201 gfx1250
; CHECK: exit status 0
global_store_dword v1, v0, s[6:7]
wait_all
s_load_b32 s8, s[6:7], 0 scope:SCOPE_DEV

; CASE gfx942 block=128
; Another wave's store, behind a barrier.
; CHECK: fault: race: {{.*}} by another wave: the scalar cache may serve the read
v_readfirstlane_b32 s8, v0
s_cmp_eq_u32 s8, 0
s_cbranch_scc0 .Lread
global_store_dword v1, v0, s[6:7]
wait_all
s_barrier
s_endpgm
.Lread:
s_barrier
s_load_dword s8, s[6:7], 0

; CASE all
; A load before the store is safe.
; CHECK: exit status 0
s_load_dword s8, s[6:7], 0
wait_all
global_store_dword v1, v0, s[6:7]

; CASE all
; Unless the store overtakes it.
; CHECK: fault: race: a write {{.*}} with a read by the same wave: {{.*}} wait on {{lgkmcnt|kmcnt}}
s_load_dword s8, s[6:7], 0
global_store_dword v1, v0, s[6:7]

; CASE gfx1100 gfx1201
; A typed store is a vector store like any other.
; CHECK:      fault: race: {{.*}} the scalar cache may serve the read
; CHECK:        after 0x{{.*}}: tbuffer_store_format_x
s_mov_b64 s[8:9], s[6:7]
s_mov_b32 s10, 256
s_mov_b32 s11, 0x31016000
tbuffer_store_format_x v0, v1, s[8:11], null format:[BUF_FMT_32_FLOAT] offen
s_load_dword s12, s[6:7], 0
