; RUN: %run-cases %s

; CASE all
; CHECK:      fault: missing-wait: v2 is read before a wait on {{vmcnt|loadcnt}} covers its load
; CHECK-NEXT:   at 0x{{.*}}: v_mov_b32_e32 v3, v2
; CHECK-NEXT:   in wave 0 (workgroup 0, 0, 0), all lanes
; CHECK-NEXT: exit status 1
global_load_dword v2, v1, s[4:5]
v_mov_b32 v3, v2

; CASE gfx942 gfx1201
; CHECK: missing-wait: v2 is overwritten before a wait
global_load_dword v2, v1, s[4:5]
v_mov_b32 v2, 0

; CASE gfx942 gfx1100
; A count of 1 covers the first of two loads, and not the second.
; CHECK: missing-wait: v3 is read
global_load_dword v2, v1, s[4:5]
global_load_dword v3, v1, s[4:5]
s_waitcnt vmcnt(1)
v_mov_b32 v4, v2
v_mov_b32 v4, v3

; CASE gfx942 gfx1100
; Scalar loads return in any order, so only a count of 0 covers one.
; CHECK: missing-wait: s8 is read before a wait on lgkmcnt
s_load_dword s8, s[4:5], 0
s_load_dword s9, s[4:5], 4
s_waitcnt lgkmcnt(1)
s_mov_b32 s10, s8

; CASE gfx942
; On gfx9 a store takes a place in vmcnt ...
; CHECK: exit status 0
global_load_dword v2, v1, s[4:5]
global_store_dword v1, v0, s[6:7]
s_waitcnt vmcnt(1)
v_mov_b32 v3, v2

; CASE gfx1100
; ... and later it has a counter of its own.
; CHECK: missing-wait: v2 is read
global_load_dword v2, v1, s[4:5]
global_store_dword v1, v0, s[6:7]
s_waitcnt vmcnt(1)
v_mov_b32 v3, v2

; CASE gfx1201 gfx1250 lds=256
; CHECK: missing-wait: v2 is read before a wait on dscnt
ds_load_b32 v2, v1
s_wait_loadcnt 0
s_wait_kmcnt 0
v_mov_b32 v3, v2

; CASE gfx942 lds=256
; A flat load needs the counter of the memory that it reaches.
; CHECK: missing-wait: v4 is read before a wait on lgkmcnt
s_mov_b64 s[8:9], src_shared_base
v_mov_b32 v2, v1
v_mov_b32 v3, s9
flat_load_dword v4, v[2:3]
s_waitcnt vmcnt(0)
v_mov_b32 v5, v4

; CASE gfx1100
; Before gfx12, two loads write one register in the order of their issue.
; CHECK: exit status 0
global_load_dword v2, v1, s[4:5]
global_load_dword v2, v1, s[6:7]

; CASE gfx1201
; CHECK: missing-wait: v2 is overwritten
global_load_dword v2, v1, s[4:5]
global_load_dword v2, v1, s[6:7]
