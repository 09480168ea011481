//===- Products.cpp - Both halves of a product from one multiply ----------===//

#include "Selector.h"

using namespace gcn;
using namespace gcn::select;
using namespace mlir;

/// mul a, b  and  mul.u64.u32 a, b  =>  the second, and its low word
void select::shareProducts(Selector &s, Block &block) {
  DenseMap<std::pair<Value, Value>, std::array<InstOp, 2>> products;

  for (InstOp op : llvm::make_early_inc_range(block.getOps<InstOp>())) {
    bool isWide = isWideProduct(op).has_value();
    if ((!isWide && !(op.getOpcode() == opcode::G_MUL &&
                      getShape(op->getResult(0)) == Shape::scalar(32))) ||
        isScalar(op->getResult(0)))
      continue;
    auto &[narrow, wide] = products[{op->getOperand(0), op->getOperand(1)}];
    (isWide ? wide : narrow) = op;
    if (!narrow || !wide)
      continue;
    if (isWide)
      wide->moveBefore(narrow);
    s.startAt(narrow);
    narrow->replaceAllUsesWith(s.build(opcode::G_EXTRACT,
                                       narrow->getResult(0).getType(),
                                       {wide->getResult(0), 0}));
    std::exchange(narrow, nullptr).erase();
  }
}
