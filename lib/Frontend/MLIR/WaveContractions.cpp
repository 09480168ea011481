//===- WaveContractions.cpp - Matrix instructions for vector.contract -----===//
//
// A vector belongs to one thread, but a matrix instruction to a wave. Where all
// lanes would compute the same product, as after upstream's mapping of tiles to
// warps, each lane loads, computes and stores only its fragment. The results
// are those of the program as it was written.
//
//===----------------------------------------------------------------------===//

#include "Fragments.h"
#include "WaveUniformity.h"
#include "gcn/Machine/Chip.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::vector;
using namespace gcn::frontend;
using gcn::Chip;

namespace {
/// A contraction that is one matrix product.
struct Product {
  ContractionOp op;
  ProductShape shape;
  Axes a, b, c;
};

/// Makes fragments on demand, by following each vector back to its source.
class Distributor {
public:
  Distributor(gpu::GPUFuncOp kernel, const Chip &chip,
              const WaveUniformity &uniformity)
      : kernel(kernel), chip(chip), uniformity(uniformity) {}

  void run(Region &region, ArrayRef<Product> products);

private:
  Value getFragment(Value whole, Axes axes);
  Value createFragment(FragmentBuilder &b, Value whole, Axes axes);
  Value carryThroughLoop(scf::ForOp loop, unsigned position, Axes axes,
                         Value wanted);
  std::optional<Axes> findProductBehind(Value whole, DenseSet<Value> &seen);

  gpu::GPUFuncOp kernel;
  const Chip &chip;
  const WaveUniformity &uniformity;
  DenseMap<Operation *, Product> productOf;
  DenseMap<std::tuple<Value, unsigned, unsigned>, Value> fragments;
};
} // namespace

/// A factor as it was before it was widened for the contraction.
static Factor getNarrowFactor(Value factor) {
  Operation *source = factor.getDefiningOp();
  if (!isa_and_present<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(source))
    return {factor};
  return {source->getOperand(0), isa<arith::ExtUIOp>(source)};
}

/// The factors, as whole vectors, in a type that an instruction takes.
static std::optional<std::array<Factor, 2>> findFactors(ContractionOp op,
                                                        const Chip &chip) {
  using Pair = std::array<Factor, 2>;
  for (Pair pair :
       {Pair{getNarrowFactor(op.getLhs()), getNarrowFactor(op.getRhs())},
        Pair{Factor{op.getLhs()}, Factor{op.getRhs()}}})
    if (Type element = getElementTypeOrSelf(pair[0].fragment);
        element == getElementTypeOrSelf(pair[1].fragment) &&
        FragmentBuilder(op, chip).hasInstruction(
            element, pair[0].isUnsigned || pair[1].isUnsigned,
            getElementTypeOrSelf(op.getType())))
      return pair;
  return std::nullopt;
}

static std::optional<Product> matchProduct(ContractionOp op, const Chip &chip) {
  if (op.isMasked() || op.getKind() != CombiningKind::ADD ||
      !findFactors(op, chip))
    return std::nullopt;
  SmallVector<int64_t> bounds;
  op.getIterationBounds(bounds);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  Product product{op, {0, 0, 0}};
  for (auto [loop, bound] : llvm::enumerate(bounds)) {
    AffineExpr dimension = getAffineDimExpr(loop, op.getContext());
    std::optional<unsigned> a = maps[0].getResultPosition(dimension),
                            b = maps[1].getResultPosition(dimension),
                            c = maps[2].getResultPosition(dimension);
    if (bound == 1)
      continue;
    if (a && c && !b && !std::exchange(product.shape.m, bound))
      std::tie(product.a.line, product.c.depth) = std::tie(*a, *c);
    else if (b && c && !a && !std::exchange(product.shape.n, bound))
      std::tie(product.b.line, product.c.line) = std::tie(*b, *c);
    else if (a && b && !c && !std::exchange(product.shape.k, bound))
      std::tie(product.a.depth, product.b.depth) = std::tie(*a, *b);
    else
      return std::nullopt;
  }
  auto [m, n, k] = product.shape;
  if (!m || !n || !k || m % FragmentBuilder::tileSize ||
      n % FragmentBuilder::tileSize)
    return std::nullopt;
  return product;
}

static bool isElementwise(Operation *op) {
  return op && OpTrait::hasElementwiseMappableTraits(op) &&
         op->getNumResults() == 1;
}

/// The loop that `value` is a carried argument or a result of, and which.
static std::pair<scf::ForOp, unsigned> findCarrier(Value value) {
  if (auto result = dyn_cast<OpResult>(value))
    return {dyn_cast<scf::ForOp>(result.getOwner()), result.getResultNumber()};
  auto argument = cast<BlockArgument>(value);
  return {dyn_cast<scf::ForOp>(argument.getOwner()->getParentOp()),
          argument.getArgNumber() - 1};
}

/// A loop cannot get another result in place. So the fragment goes through a
/// private variable, which LLVM puts back into registers.
Value Distributor::carryThroughLoop(scf::ForOp loop, unsigned position,
                                    Axes axes, Value wanted) {
  FragmentBuilder b(&kernel.front().front(), chip);
  Value slot = memref::AllocaOp::create(
      b, MemRefType::get(
             {}, b.getFragmentType(cast<VectorType>(wanted.getType()), axes),
             MemRefLayoutAttrInterface(),
             b.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Private)));
  b.setLoc(loop.getLoc());
  for (Value whole : {Value(loop.getRegionIterArg(position)),
                      Value(loop.getResult(position))}) {
    b.setInsertionPointAfterValue(whole);
    fragments[{whole, axes.line, axes.depth}] =
        memref::LoadOp::create(b, slot, ValueRange());
  }
  for (auto [whole, end] :
       {std::pair(loop.getInitArgs()[position], loop.getOperation()),
        std::pair(loop.getYieldedValues()[position],
                  loop.getBody()->getTerminator())}) {
    Value fragment = getFragment(whole, axes);
    b.setInsertionPoint(end);
    memref::StoreOp::create(b, fragment, slot, ValueRange());
  }
  return getFragment(wanted, axes);
}

Value Distributor::createFragment(FragmentBuilder &b, Value whole, Axes axes) {
  auto wholeType = cast<VectorType>(whole.getType());
  VectorType type = b.getFragmentType(wholeType, axes);
  Operation *source = whole.getDefiningOp();
  bool isPadded = wholeType.getDimSize(axes.depth) % FragmentBuilder::tileSize;
  if (auto found = productOf.find(source);
      found != productOf.end() && found->second.c.line == axes.line) {
    Product product = found->second;
    auto [x, y] = *findFactors(product.op, chip);
    auto getShare = [&](Factor factor, Axes own) -> Factor {
      Value share = getFragment(factor.fragment, own);
      if (product.shape.k % FragmentBuilder::tileSize)
        share = b.select(
            b.getInsideMask(cast<VectorType>(factor.fragment.getType()), own),
            share, b.zero(share.getType()));
      return {share, factor.isUnsigned};
    };
    return b.multiply(getShare(x, product.a), getShare(y, product.b),
                      getFragment(product.op.getAcc(), axes), product.shape);
  }
  if (auto read = dyn_cast_if_present<TransferReadOp>(source);
      read && !read.getMask())
    return b.read(read, axes);
  if (SplatElementsAttr splat; matchPattern(whole, m_Constant(&splat)))
    return b.constant(type, splat.getSplatValue<TypedAttr>());
  if (auto splat = dyn_cast_if_present<BroadcastOp>(source);
      splat && !isa<VectorType>(splat.getSourceType()))
    return BroadcastOp::create(b, type, splat.getSource());
  if (auto transpose = dyn_cast_if_present<TransposeOp>(source))
    return getFragment(transpose.getVector(),
                       {unsigned(transpose.getPermutation()[axes.line]),
                        unsigned(transpose.getPermutation()[axes.depth])});
  // A division must not see padding.
  if (isElementwise(source) && (!isPadded || isSpeculatable(source))) {
    IRMapping shares;
    for (Value operand : source->getOperands())
      if (isa<VectorType>(operand.getType()))
        shares.map(operand, getFragment(operand, axes));
    Value share = b.clone(*source, shares)->getResult(0);
    share.setType(type);
    return share;
  }
  if (auto [loop, position] = findCarrier(whole); loop)
    return carryThroughLoop(loop, position, axes, whole);
  return b.pickShare(whole, axes);
}

Value Distributor::getFragment(Value whole, Axes axes) {
  std::tuple key(whole, axes.line, axes.depth);
  if (Value known = fragments.lookup(key))
    return known;
  // All that this adds for the sources lies before that op.
  Operation *source = whole.getDefiningOp();
  FragmentBuilder b(
      source ? source->getNextNode() : &whole.getParentBlock()->front(), chip);
  b.setLoc(whole.getLoc());
  Value fragment = createFragment(b, whole, axes);
  return fragments[key] = fragment;
}

/// The axes in which `whole` follows from a product without moves between
/// lanes.
std::optional<Axes> Distributor::findProductBehind(Value whole,
                                                   DenseSet<Value> &seen) {
  Operation *source = whole.getDefiningOp();
  if (!isa<VectorType>(whole.getType()) || !seen.insert(whole).second)
    return std::nullopt;
  if (auto found = productOf.find(source); found != productOf.end())
    return found->second.c;
  if (auto transpose = dyn_cast_if_present<TransposeOp>(source)) {
    SmallVector<int64_t> back =
        invertPermutationVector(transpose.getPermutation());
    if (std::optional<Axes> axes =
            findProductBehind(transpose.getVector(), seen))
      return Axes{unsigned(back[axes->line]), unsigned(back[axes->depth])};
  }
  SmallVector<Value> sources;
  if (isElementwise(source))
    sources = source->getOperands();
  else if (auto [loop, position] = findCarrier(whole); loop)
    sources = {loop.getYieldedValues()[position], loop.getInitArgs()[position]};
  for (Value one : sources)
    if (std::optional<Axes> axes = findProductBehind(one, seen))
      return axes;
  return std::nullopt;
}

void Distributor::run(Region &region, ArrayRef<Product> products) {
  for (const Product &product : products)
    productOf[product.op] = product;
  expandEach<TransferWriteOp>(kernel, [&](TransferWriteOp write) {
    if (write.getMask() || !region.isAncestor(write->getParentRegion()) ||
        !uniformity.runsUniformly(write))
      return;
    DenseSet<Value> seen;
    if (std::optional<Axes> axes = findProductBehind(write.getVector(), seen)) {
      Value fragment = getFragment(write.getVector(), *axes);
      FragmentBuilder(write, chip).write(write, fragment, *axes);
      write.erase();
    }
  });

  // A cast stands for the whole result, until it is clear who still needs that.
  constexpr StringLiteral joinMark = "gcn.join";
  auto shares = llvm::map_to_vector(products, [&](Product product) {
    return getFragment(product.op.getResult(), product.c);
  });
  for (auto [product, share] : llvm::zip_equal(products, shares)) {
    ContractionOp op = product.op;
    Expander b(op);
    b.setInsertionPointAfterValue(share);
    auto join = UnrealizedConversionCastOp::create(b, op.getType(), share);
    join->setAttr(joinMark, b.getDenseI32ArrayAttr(
                                {int(product.c.line), int(product.c.depth)}));
    b.replaceWith(join.getResults());
  }
  RewritePatternSet cleanup(kernel.getContext());
  scf::ForOp::getCanonicalizationPatterns(cleanup, kernel.getContext());
  applyPatterns(kernel, std::move(cleanup), [](Operation *) { return true; });
  expandEach<UnrealizedConversionCastOp>(kernel, [&](Operation *join) {
    auto axes = join->getAttrOfType<DenseI32ArrayAttr>(joinMark);
    if (!axes)
      return;
    FragmentBuilder b(join, chip);
    b.replaceWith(b.joinShares(join->getOperand(0),
                               cast<VectorType>(join->getResult(0).getType()),
                               {unsigned(axes[0]), unsigned(axes[1])}));
  });
}

/// body -> if the rows of the block fill waves, body, and else a copy of it
///
/// Returns the first arm.
static Region &splitByBlockSize(gpu::GPUFuncOp kernel, unsigned lanes) {
  Block &body = kernel.front();
  for (auto reduction : body.getOps<gpu::AllReduceOp>())
    reduction.setUniform(true);
  Expander b(body.getTerminator());
  auto ops = llvm::filter_to_vector(
      llvm::make_pointer_range(body.without_terminator()),
      std::not_fn(llvm::IsaPred<memref::AllocaOp>));
  Value rest = b.apply<arith::RemUIOp>(
      gpu::BlockDimOp::create(b, gpu::Dimension::x), lanes);
  auto choice =
      scf::IfOp::create(b, b.compare(arith::CmpIPredicate::eq, rest, 0),
                        /*withElseRegion=*/true);
  b.setInsertionPoint(choice.elseYield());
  IRMapping copies;
  for (Operation *op : ops) {
    b.clone(*op, copies);
    op->moveBefore(choice.thenYield());
  }
  return choice.getThenRegion();
}

static void distribute(gpu::GPUFuncOp kernel, const Chip &chip) {
  SmallVector<Product> products;
  kernel.walk([&](ContractionOp op) {
    if (std::optional<Product> product = matchProduct(op, chip))
      products.push_back(*product);
  });
  if (products.empty() || !kernel.isKernel())
    return;
  unsigned lanes = chip.getLanes();
  std::optional<ArrayRef<int32_t>> size = kernel.getKnownBlockSize();
  bool hasWholeWaves =
      size ? computeProduct(llvm::to_vector_of<int64_t>(*size)) % lanes == 0
           : kernel.getBody().hasOneBlock();
  WaveUniformity uniformity(kernel, lanes, !size || (*size)[0] % lanes == 0);
  llvm::erase_if(products, [&](Product product) {
    if (hasWholeWaves && uniformity.runsUniformly(product.op))
      return false;
    product.op.emitRemark("each thread computes this product alone; a matrix "
                          "instruction needs the same operands in all ")
        << lanes << " lanes of a whole wave";
    return true;
  });
  if (products.empty())
    return;
  Region &wholeWaves =
      size ? kernel.getBody() : splitByBlockSize(kernel, lanes);
  Distributor(kernel, chip, uniformity).run(wholeWaves, products);
}

void gcn::frontend::distributeContractions(Operation *module,
                                           const Chip &chip) {
  for (auto kernel : module->getRegion(0).getOps<gpu::GPUFuncOp>())
    distribute(kernel, chip);
}
