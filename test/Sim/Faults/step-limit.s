; RUN: %run-cases %s

; CASE gfx942 gfx1250 --max-steps=1000
; CHECK:      fault: step-limit: the kernel has not ended after 1000 instructions
; CHECK-NEXT:   at 0x{{.*}}: s_branch
; CHECK:        --max-steps raises the limit
; CHECK-NEXT: exit status 1
s_branch -1

; CASE gfx942 --max-steps=3
; CHECK: step-limit

; CASE gfx942 --max-steps=4
; CHECK: exit status 0
