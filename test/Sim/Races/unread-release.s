; RUN: %run-cases %s
; A release needs the wait for its write-back even if no wave reads the flag.

; CASE gfx942 gfx950
; CHECK:      fault: race: a write at offset 0 of argument 0, {{.*}} races with the write-back of its release: {{.*}} wait on vmcnt
; CHECK-NEXT:   at 0x{{.*}}: global_store_dword {{.*}} sc1
; CHECK:        after 0x{{.*}}: buffer_wbl2 sc1
global_store_dword v1, v0, s[6:7]
wait_all
buffer_wbl2 sc1
global_store_dword v1, v0, s[4:5] sc1

; CASE gfx1250
; CHECK: fault: race: an atomic {{.*}} the write-back of its release: {{.*}} wait on storecnt
global_store_dword v1, v0, s[6:7]
wait_all
global_wb scope:SCOPE_DEV
global_atomic_add_u32 v1, v0, s[4:5] scope:SCOPE_DEV

; CASE gfx942
; CHECK: exit status 0
global_store_dword v1, v0, s[6:7]
buffer_wbl2 sc1
wait_all
global_store_dword v1, v0, s[4:5] sc1

; CASE gfx942
; There is nothing to write back.
; CHECK: exit status 0
buffer_wbl2 sc1
global_store_dword v1, v0, s[4:5] sc1
