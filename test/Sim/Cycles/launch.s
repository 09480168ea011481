; RUN: %run-cases %s

; The four instructions around each case take 6 cycles on gfx942, 2 of them in a wait.

; CASE gfx942 --stats=- --trace
; CHECK:      s_nop 9 ; cycle 5
; CHECK-NEXT: global_load_dword {{.*}} ; cycle 15
; CHECK:      s_waitcnt {{.*}} ; cycle 16
; CHECK-NEXT: v_exp_f32{{.*}} ; cycle 95
; CHECK:      v_mov_b32{{.*}} ; cycle 99
; CHECK:      "instructions": 9,
; CHECK-NEXT: "cycles": 101,
; CHECK-NEXT: "waves": 1,
; CHECK-NEXT: "occupancy": 4,
; CHECK-NEXT: "issue_cycles": 18,
; CHECK-NEXT: "dependency_stall_cycles": 3,
; CHECK-NEXT: "wait_stall_cycles": 80,
; CHECK-NEXT: "barrier_stall_cycles": 0
s_nop 9
global_load_dword v2, v1, s[4:5]
wait_all
v_exp_f32 v2, v2
v_mov_b32 v2, v2

; CASE gfx942 grid=64 vgprs=256 --stats=-
; Eight waves at a time, which take 86 cycles each.
; CHECK: "cycles": 688,
; CHECK: "occupancy": 2,
global_load_dword v2, v1, s[4:5]
wait_all

; CASE gfx942 grid=64 vgprs=128 --stats=-
; Twice as many hide twice as much.
; CHECK: "cycles": 344,
; CHECK: "occupancy": 4,
global_load_dword v2, v1, s[4:5]
wait_all

; CASE gfx942 grid=64 lds=16384 --stats=-
; LDS leaves room for four.
; CHECK: "cycles": 1376,
; CHECK: "occupancy": 1,
global_load_dword v2, v1, s[4:5]
wait_all

; CASE gfx942 grid=64 --stats=-
; Occupancy does not help where the four SIMDs have no issue slot to spare.
; CHECK: "cycles": 320,
; CHECK: "issue_cycles": 1280,
s_nop 15

; CASE gfx942 block=128 --stats=-
; The second wave skips the pause, and spends that time at the barrier.
; CHECK: "barrier_stall_cycles": 16
v_readfirstlane_b32 s8, v0
s_cmp_eq_u32 s8, 0
s_cbranch_scc0 1
s_nop 15
s_barrier
