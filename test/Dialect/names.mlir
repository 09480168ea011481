// Fields by name, floats, and the manuals' mnemonics are read, and give the bits that LLVM prints so.
// RUN: gcnc %s --mcpu=gfx942 --emit=asm -o - | FileCheck %s
// RUN: gcnc %s --mcpu=gfx942 --stop-at=final -o - | FileCheck %s --check-prefix=TEXT
// RUN: not gcnc %s --mcpu=gfx1201 -o %t 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: error: {{.*}}sc1

// CHECK: global_load_dword {{.*}} sc1
// CHECK: v_mul_f32_e32 v{{[0-9]+}}, 0.5,
// CHECK: v_mov_b32_dpp {{.*}} row_shr:3
// CHECK: s_getreg_b32 s{{[0-9]+}}, hwreg(HW_REG_MODE, 4, 2)
// TEXT: gcn.global_load_dword_saddr {{.*}} cpol(sc1)
// TEXT: gcn.s_waitcnt vmcnt(0)
// TEXT: gcn.v_mul_f32_e32 0.5,
// TEXT: row_shr(3)
// TEXT: hwreg(mode, 4, 2)
gcn.kernel @names(%data: !gcn.reg<sreg_64>) attributes {gcn.keep_order} {
  %id = gcn.workitem_id x : !gcn.reg<vgpr_32>
  %at = gcn.v_lshlrev_b32 2, %id : !gcn.reg<vgpr_32>
  %x = gcn.global_load_b32_saddr %data, %at cpol(sc1) : !gcn.reg<vgpr_32>
  gcn.s_waitcnt vmcnt(0)
  %y = gcn.v_mul_f32 0.5, %x : !gcn.reg<vgpr_32>
  %z = gcn.v_mov_b32_dpp %y, %y dpp_ctrl(row_shr(3)) : !gcn.reg<vgpr_32>
  %mode = gcn.s_getreg_b32 hwreg(mode, 4, 2) : !gcn.reg<sreg_32>
  %w = gcn.v_add_nc_u32 %mode, %z : !gcn.reg<vgpr_32>
  gcn.global_store_b32_saddr %at, %w, %data
  gcn.s_endpgm
}
