//===- Placement.h - Where a register class may lie -------------*- C++ -*-===//

#ifndef GCN_MACHINE_PLACEMENT_H
#define GCN_MACHINE_PLACEMENT_H

#include "gcn/Machine/Registers.h"

namespace gcn {

/// The number of VCC's low half among the SGPRs.
inline constexpr int vccNumber = 106;

/// The numbered members of a class in one bank. Both fields count halves.
struct Placement {
  /// 0 if the class has no such member.
  unsigned alignment = 0;
  /// Where the highest member starts.
  unsigned last = 0;
};

Placement getPlacement(RegClass regClass, Bank bank);

} // namespace gcn

#endif // GCN_MACHINE_PLACEMENT_H
