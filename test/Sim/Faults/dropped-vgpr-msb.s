; RUN: %run-cases %s

; CASE gfx1250
; CHECK:      fault: dropped-vgpr-msb: the hardware drops an s_set_vgpr_msb that directly follows
; CHECK-NEXT:   at 0x{{.*}}: s_set_vgpr_msb 64
; CHECK:      exit status 1
s_setreg_imm32_b32 hwreg(1, 0, 4), 0
s_set_vgpr_msb 0x40

; CASE gfx1250 vgprs=272
; With an instruction between them, v2 and v258 are two registers.
; CHECK: out: 7 7
s_setreg_imm32_b32 hwreg(1, 0, 4), 0
s_nop 0
s_set_vgpr_msb 0x40
v_mov_b32 v2, 3
s_set_vgpr_msb 0
v_mov_b32 v2, 4
s_set_vgpr_msb 1
v_or_b32 v3, v2, v2
s_set_vgpr_msb 0
global_store_b32 v1, v3, s[6:7]
