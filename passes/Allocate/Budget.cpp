//===- Budget.cpp - The registers that a kernel may use -------------------===//

#include "Budget.h"

#include "gcn/Machine/Occupancy.h"

using namespace gcn;
using namespace gcn::alloc;
using namespace mlir;

Budget::Budget(FuncOp func, const AllocationOptions &options)
    : chip(func.getTarget()), waves(getMaxWaves(chip)) {
  if (func.getReserved())
    reserved = func.getReservedAttr().getHalves();
  // LLVM's frame lowering saves only vector registers for the caller.
  if (func.getPreserved())
    for (PhysReg reg : func.getPreserved()->getWords())
      if (!reg.isVector())
        reserved.insert(reg.getSpan());
  for (Bank bank : {Bank::SGPR, Bank::VGPR, Bank::AGPR}) {
    unsigned &limit = limits[File(bank)] = chip.getNumRegisters(bank);
    while (limit && reserved.overlaps(Span::ofWords(bank, limit - 1, 1)))
      --limit;
  }
  vectorLimit = countVectorRegisters(chip, limits[VGPR], limits[AGPR]);
  if (options.maxVGPRs)
    vectorLimit = std::min(vectorLimit, options.maxVGPRs);
  if (options.maxSGPRs)
    limits[SGPR] =
        std::min(limits[SGPR],
                 options.maxSGPRs - std::min(options.maxSGPRs,
                                             chip.getExtraSGPRs(true, true)));
  if (auto most = func->getAttrOfType<IntegerAttr>(maxWavesAttrName))
    waves = std::max<unsigned>(most.getValue().getLimitedValue(waves), 1);
  if (options.waves) {
    waves = options.waves;
    vectorLimit = std::min(vectorLimit, getVectorBudget(chip, waves));
    limits[SGPR] = std::min(limits[SGPR], getScalarBudget(chip, waves));
  }
  for (File file : {VGPR, AGPR})
    limits[file] = std::min(limits[file], vectorLimit);
}

unsigned Budget::getVectorGoal(unsigned needed) const {
  unsigned reached = std::min(waves, getOccupancy(chip, {0, needed}).waves);
  return std::min(vectorLimit, getVectorBudget(chip, reached));
}

Pool Budget::getPool(const Program &program, File file, unsigned limit,
                     unsigned goal) const {
  unsigned step = program.getUnitsPerWord(file);
  Pool pool{file, limit * step, std::min(goal, limit) * step};
  pool.reserved.resize(pool.limit);
  for (unsigned word = 0; word < limit && file <= AGPR; ++word)
    if (reserved.overlaps(Span::ofWords(Bank(file), word, 1)))
      pool.reserved.set(word * step, (word + 1) * step);
  pool.clobberedByCalls.resize(pool.limit);
  for (unsigned word = 0; word < limit && file <= AGPR; ++word)
    if (program.clobberedByCalls.overlaps(Span::ofWords(Bank(file), word, 1)))
      pool.clobberedByCalls.set(word * step, (word + 1) * step);
  return pool;
}

LogicalResult alloc::readDemands(FuncOp func, AllocationOptions &options) {
  for (auto [name, field] : {std::pair("gcn.max_sgprs", &options.maxSGPRs),
                             {"gcn.max_vgprs", &options.maxVGPRs},
                             {"gcn.waves", &options.waves}}) {
    Attribute attr = func->getDiscardableAttr(name);
    auto number = dyn_cast_if_present<IntegerAttr>(attr);
    if (attr && (!number || !number.getValue().isStrictlyPositive()))
      return emitError(func.getLoc()) << name << " must be a positive integer";
    if (number)
      *field = number.getValue().getLimitedValue(UINT16_MAX);
  }
  options.forbidsSpills |= func->hasAttr("gcn.no_spill");
  options.keepsOrder |= func->hasAttr(keepOrderAttrName);
  return success();
}

bool gcn::hasAllocationDemands(FuncOp func) {
  AllocationOptions options;
  return failed(readDemands(func, options)) || options.hasDemands() ||
         llvm::any_of(func.getOps(), [](Operation &op) {
           return op.getDiscardableAttr(pinAttrName) ||
                  op.getDiscardableAttr(keepOrderAttrName);
         });
}
