; RUN: %run-cases %s

; CASE gfx1201 gfx1250 block=64
; The second wave waits without having signalled.
; CHECK:      fault: deadlock: every running wave waits at a barrier
; CHECK-NEXT:   at 0x{{.*}}: s_barrier_wait
; CHECK:      exit status 1
v_readfirstlane_b32 s8, v0
s_cmp_eq_u32 s8, 0
s_cbranch_scc0 1
s_barrier_signal -1
s_barrier_wait -1

; CASE gfx942 gfx1100 block=128
; A wave that has ended holds up no barrier.
; CHECK: exit status 0
v_readfirstlane_b32 s8, v0
s_cmp_eq_u32 s8, 0
s_cbranch_scc0 1
s_barrier
