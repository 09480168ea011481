; RUN: %run-cases %s

; CASE gfx1100 block=64 --trace=1
; CHECK:      0x{{.*}}: v_lshlrev_b32_e32 v1, 2, v0
; CHECK-NEXT:     v1 = 00000080 00000084 00000088
; CHECK:      s_add_u32 s8, -1, 3
; CHECK-NEXT:     s8 = 00000002
; CHECK-NEXT:     scc = 1
; CHECK-NEXT: v_and_b32_e32 v2, 0xff00, v9
; CHECK-NEXT:     v2 = 0000??00{{$}}
; CHECK-NEXT: s_endpgm
; CHECK-NEXT: exit status 0
s_add_u32 s8, -1, 3
v_and_b32 v2, 0xff00, v9

; CASE gfx1100 block=64 --trace=2
; CHECK: cannot trace wave 2: the launch has waves 0 to 1
; CHECK: exit status 2
