; RUN: %run-cases %s

; CASE gfx1100
; Code that the simulator cannot run has not been shown to be wrong.
; CHECK: error: unsupported: the simulator lacks image_load
; CHECK: exit status 2
image_load v[4:7], v0, s[8:15] dmask:0xf dim:SQ_RSRC_IMG_1D

; CASE gfx942
; CHECK: fault: trap: the kernel traps
; CHECK: exit status 1
s_trap 2

; CASE all
; CHECK: fault: illegal-instruction: no instruction starts with 0xbfff0000
.long 0xbfff0000

; CASE gfx942
; LLVM's disassembler crashes on each of the following.
; CHECK: fault: illegal-instruction
.long 0x0adc00f9, 0x56230708

; CASE gfx1250
; CHECK: fault: illegal-instruction
.long 0xbe804eff, 1

; CASE gfx1100
; CHECK: out: 255 255
v_mov_b32 v2, 0
v_fmaak_f16 v2.l, v2.l, v2.l, 0xff
global_store_b32 v1, v2, s[6:7]
