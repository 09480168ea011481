//===- Profile.h - An instruction as the hazard rules see it ----*- C++ -*-===//

#ifndef GCN_LIB_SIM_HAZARDS_PROFILE_H
#define GCN_LIB_SIM_HAZARDS_PROFILE_H

#include "../Instruction.h"

#include "llvm/ADT/StringRef.h"

namespace gcn::sim {
class Builder;
} // namespace gcn::sim

namespace gcn::sim::hazard {

/// The classes of instruction that the ISA documents name. One instruction is
/// in several.
using Kinds = uint64_t;
namespace kind {
enum : Kinds {
  salu = 1 << 0,
  smem = 1 << 1,
  /// Every vector ALU instruction, matrix products included.
  valu = 1 << 2,
  /// Buffer, flat, global and scratch instructions.
  vmem = 1 << 3,
  buffer = 1 << 4,
  lds = 1 << 5,
  trans = 1 << 6,
  dot = 1 << 7,
  dpp = 1 << 8,
  dual = 1 << 9,
  /// v_readlane, v_readfirstlane and v_writelane.
  laneAccess = 1 << 10,
  permlane = 1 << 11,
  divFmas = 1 << 12,
  /// SDWA or op_sel places the result within its register.
  placesResult = 1 << 13,
  /// MFMA of f32, of f64, and of all narrower types.
  sgemm = 1 << 14,
  dgemm = 1 << 15,
  xdl = 1 << 16,
  wmma = 1 << 17,
  /// s_movrel, s_sendmsg, and LDS accesses whose address is in M0, except
  /// buffer loads.
  readsM0Early = 1 << 18,
  hasLiteral = 1 << 19,
  setsMode = 1 << 20,
  setsVgprMsb = 1 << 21,
  /// s_waitcnt_depctr or s_wait_alu, with a zero in that field.
  waitsVaVdst = 1 << 22,
  waitsVaSdst = 1 << 23,
  waitsVaVcc = 1 << 24,
  waitsSaSdst = 1 << 25,
  call = 1 << 26,

  mfma = sgemm | dgemm | xdl,
  /// These issue only once all earlier VALU results are in their VGPRs.
  drainsValu = waitsVaVdst | vmem | lds
};
} // namespace kind

/// What an instruction does with a register. AGPRs count as VGPRs, and VCC as
/// an SGPR.
using Roles = uint32_t;
namespace role {
enum : Roles {
  readsVgpr = 1 << 0,
  writesVgpr = 1 << 1,
  /// Writes part of a VGPR, and so passes the rest on.
  mergesVgpr = 1 << 2,
  readsSgpr = 1 << 3,
  writesSgpr = 1 << 4,
  /// As an operand or as the mask of active lanes.
  readsExec = 1 << 5,
  writesExec = 1 << 6,
  readsM0 = 1 << 7,
  writesM0 = 1 << 8,
  readsHardwareRegister = 1 << 9,
  writesHardwareRegister = 1 << 10,
  /// The ways in which the VALU reads a scalar register. A lane mask is a carry
  /// or the condition of v_cndmask.
  constant = 1 << 11,
  laneMask = 1 << 12,
  laneSelect = 1 << 13,
  /// The data of a store or an atomic, if more than 64 bits.
  wideData = 1 << 14,
  /// A or B of a matrix or dot product, with their scales and sparse indices.
  factor = 1 << 15,
  addend = 1 << 16,
  /// A source of a dual-issue pair whose counterpart has the same parity.
  sameParity = 1 << 17,
  /// Written when a memory access returns.
  loaded = 1 << 18,
  /// The source that DPP takes from another lane.
  permuted = 1 << 19
};
} // namespace role

struct Use {
  RegisterRange range;
  Roles roles;
};

/// One of the two operations of a v_dual.
struct DualHalf {
  llvm::StringRef name;
  RegisterRange result;
  /// The VGPRs that each of the three read ports fetches.
  std::array<RegisterRange, 3> ports;
};

struct Profile {
  explicit Profile(Builder &builder);

  bool is(Kinds any) const { return kinds & any; }
  /// The registers of the first use in one of `roles`, or none.
  RegisterRange find(Roles roles) const;

  llvm::StringRef name;
  Kinds kinds = 0;
  llvm::SmallVector<Use, 6> uses;
  /// How many wait states the instruction itself is.
  unsigned waitStates = 1;
  /// Of an MFMA, in passes of four cycles. Of a WMMA, the vector instructions
  /// that can issue while it runs.
  unsigned duration = 0;
  /// Of an s_clause, the instructions that it groups.
  unsigned clauseLength = 0;
  bool hasScalarOffset = false;
  std::array<DualHalf, 2> halves;
};

} // namespace gcn::sim::hazard

#endif // GCN_LIB_SIM_HAZARDS_PROFILE_H
