; RUN: %run-cases %s
; The assembler refuses illegal pairs, so those are given as words.

; CASE gfx1100 gfx1201 gfx1250
; CHECK:      fault: hazard: both halves of a v_dual read from one VGPR bank {{.*}} [dual-banks]
; CHECK-NEXT:   at 0x{{.*}}: v_dual_mul_f32 v8, v2, v5 :: v_dual_mul_f32 v9, v6, v4
; CHECK:      [dual-banks]
; CHECK-NEXT:   v_dual_mul_f32 v8, v2, v5 :: v_dual_mul_f32 v9, v3, v13
; CHECK:      exit status 1
.long 0xc8c60b02, 0x08080906
.long 0xc8c60b02, 0x08081b03

; CASE gfx1100
; CHECK:      [dual-banks]
; CHECK-NEXT:   v_dual_mul_f32 v8, v2, v5 :: v_dual_mul_f32 v9, v2, v4
; CHECK:      [dual-banks]
; CHECK-NEXT:   v_dual_mov_b32 v8, v2 :: v_dual_mov_b32 v9, v6
.long 0xc8c60b02, 0x08080902
.long 0xca100102, 0x08080106

; CASE gfx1201 gfx1250
; gfx12 reads one register once, and gives the second of two moves another port.
; CHECK: exit status 0
.long 0xc8c60b02, 0x08080902
.long 0xca100102, 0x08080106

; CASE gfx1250
; CHECK:      [dual-results]
; CHECK-NEXT:   v_dual_mul_f32 v8, v2, v5 :: v_dual_mul_f32 v8, v3, v4
.long 0xcf0c3102, 0x00050103, 0x08000408

; CASE gfx1100 gfx1201 gfx1250
; CHECK:      [dual-scalars]
; CHECK-NEXT:   v_dual_cndmask_b32 v8, s2, v5 :: v_dual_mul_f32 v9, s3, v4
; CHECK-NOT:  fault
.long 0xca460a02, 0x08080803
v_dual_mul_f32 v8, s2, v5 :: v_dual_mul_f32 v9, s3, v4

; CASE gfx1201
; CHECK:      [dual-overwrite]
; CHECK-NEXT:   v_dual_mul_f32 v8, v2, v5 :: v_dual_mul_f32 v9, v3, v8
; CHECK-NOT:  fault
.long 0xc8c60b02, 0x08081103
v_dual_mul_f32 v8, v2, v9 :: v_dual_mul_f32 v9, v3, v4

; CASE gfx1250
; CHECK:      [dual-overwrite]
; CHECK-NEXT:   v_dual_add_f64
; CHECK:      [dual-overwrite]
; CHECK-NEXT:   v_dual_mul_f32 v8, v2, v5 :: v_dual_mul_f32 v9, v2, v8
; CHECK-NOT:  fault
v_dual_add_f64 v[8:9], v[2:3], v[6:7] :: v_dual_mul_f32 v10, v9, v4
v_dual_mul_f32 v8, v2, v5 :: v_dual_mul_f32 v9, v2, v8
v_dual_mul_f32 v8, v2, v5 :: v_dual_mul_f32 v9, v3, v8

; CASE gfx1250
; CHECK:      [wmma-negated-factor]
; CHECK-NEXT:   neg_lo:[0,1,0]
; CHECK-NOT:  fault
v_wmma_f32_16x16x32_f16 v[32:39], v[8:15], v[16:23], v[32:39] neg_lo:[0,1,0]
v_wmma_f32_16x16x32_f16 v[32:39], v[8:15], v[16:23], v[32:39] neg_lo:[0,0,1]
v_wmma_i32_16x16x64_iu8 v[40:47], v[8:15], v[16:23], v[40:47] neg_lo:[1,1,0]

; CASE gfx1250 vgprs=20
; CHECK:      [dual-f64-last-vgpr]
; CHECK-NEXT:   v_dual_mul_f32 v10, v31, v4
; CHECK-NOT:  fault
v_dual_add_f64 v[8:9], v[0:1], v[6:7] :: v_dual_mul_f32 v10, v31, v4
v_dual_add_f64 v[8:9], v[0:1], v[6:7] :: v_dual_mul_f32 v31, v15, v4
v_dual_add_f32 v8, v2, v6 :: v_dual_mul_f32 v9, v31, v4

; CASE gfx942 gfx950
; CHECK:      [dpp-reversed]
; CHECK-NEXT:   v_subrev_u32_dpp
; CHECK:      [dpp-reversed]
; CHECK-NEXT:   v_lshlrev_b32_dpp
; CHECK-NOT:  fault
v_subrev_u32_dpp v2, v3, v4 row_shl:1
v_lshlrev_b32_dpp v2, v3, v4 row_shl:1
v_subrev_f32_dpp v2, v3, v4 row_shl:1
v_sub_u32_dpp v2, v3, v4 row_shl:1

; CASE gfx1100 gfx1201 gfx1250
; CHECK:      [dpp-reversed]
; CHECK-NEXT:   v_subrev_nc_u32_dpp
; CHECK-NOT:  fault
v_subrev_nc_u32_dpp v2, v3, v4 row_shl:1
v_lshlrev_b32_dpp v2, v3, v4 row_shl:1

; CASE gfx950
; CHECK:      [packed-fma-op-sel]
; CHECK-NEXT:   op_sel:[0,1,0]
; CHECK-NOT:  fault
v_pk_fma_f32 v[2:3], v[4:5], v[6:7], v[8:9] op_sel:[0,1,0]
v_pk_fma_f32 v[2:3], v[4:5], v[6:7], v[8:9] op_sel:[1,0,0]
v_cvt_f32_fp8_e32 v2, v3

; CASE gfx942
; CHECK:      [fp8-vop1]
; CHECK-NEXT:   v_cvt_f32_fp8_e32
; CHECK:      [fp8-vop1]
; CHECK-NEXT:   v_cvt_f32_bf8_e32
; CHECK-NOT:  fault
v_cvt_f32_fp8_e32 v2, v3
v_cvt_f32_bf8_e32 v2, v3
v_cvt_f32_fp8_sdwa v2, v3 src0_sel:BYTE_0
v_pk_fma_f32 v[2:3], v[4:5], v[6:7], v[8:9] op_sel:[0,1,0]

; CASE gfx942 gfx950 vgprs=16
; CHECK:      [shift-last-vgpr]
; CHECK-NEXT:   v_lshlrev_b64 v[2:3], v15, v[4:5]
; CHECK-NOT:  fault
v_lshlrev_b64 v[2:3], v15, v[4:5]
v_lshlrev_b64 v[2:3], v7, v[14:15]
