; RUN: %run-cases %s

; CASE all
; CHECK:      fault: bad-access: a write of 4 bytes is out of bounds, at offset 256 of argument 1, arg1.npy (256 bytes)
; CHECK-NEXT:   at 0x{{.*}}: global_store_{{dword|b32}} v1, v0, s[6:7] offset:200
; CHECK-NEXT:   in wave 0 (workgroup 0, 0, 0), lane 14
; CHECK-NEXT: exit status 1
global_store_dword v1, v0, s[6:7] offset:200

; CASE gfx942 gfx1201
; CHECK: bad-access: a read of 4 bytes is out of bounds, at offset -4 of argument 0
global_load_dword v2, v1, s[4:5] offset:-4

; CASE gfx942 gfx1250 lds=64 block=17
; CHECK: bad-access: a write of 4 bytes is out of bounds, at offset 64 of LDS (64 bytes)
; CHECK: lane 16
ds_write_b32 v1, v0

; CASE gfx942 gfx1100 gfx1250 scratch=16
; CHECK: bad-access: a write of 4 bytes is out of bounds, at offset 16 of scratch (16 bytes)
; CHECK: lane 4
scratch_store_dword v1, v0, off

; CASE gfx942
; CHECK: bad-access: {{.*}} at address 0x0, which is in no buffer
v_mov_b64 v[2:3], 0
flat_load_dword v4, v[2:3]

; CASE gfx942
; Adding to the low half of an address without the carry leaves the buffer.
; CHECK: bad-access: a read of 1 bytes is out of bounds
s_add_u32 s4, s4, 260
s_sub_u32 s4, s4, 4
s_load_dword s8, s[4:5], -4

; CASE gfx1100 block=1
; CHECK: bad-access: a write of 4 bytes is to read-only memory, at offset 0 of the kernel arguments
global_store_dword v1, v0, s[0:1]

; CASE gfx1100
; CHECK: bad-access: an atomic is not aligned to its 4 bytes
global_atomic_add_u32 v1, v0, s[6:7] offset:2

; CASE gfx942
; CHECK: bad-access: execution continues at {{.*}}, where there is no code
s_setpc_b64 s[4:5]

; CASE gfx942 gfx1100 gfx1201
; A buffer instruction's own range check reads zero and drops writes.
; CHECK: out: 1 1 3 3 1 0 0
s_mov_b64 s[8:9], s[4:5]
s_mov_b32 s10, 16
s_mov_b32 s11, 0x31027000
s_mov_b32 s2, 0
buffer_load_dword v2, v1, s[8:11], s2 offen
s_mov_b64 s[8:9], s[6:7]
s_mov_b32 s10, 20
wait_all
v_or_b32 v2, 1, v2
buffer_store_dword v2, v1, s[8:11], s2 offen

; CASE gfx942
; A descriptor that claims more than the buffer has is no excuse.
; CHECK: bad-access: a read of 4 bytes is out of bounds, at offset 256 of argument 0
s_mov_b64 s[8:9], s[4:5]
s_mov_b32 s10, 1024
s_mov_b32 s11, 0x27000
buffer_load_dword v2, v1, s[8:11], 0 offen offset:4
