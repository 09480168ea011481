//===- Merge.cpp - Joining neighbouring loads and stores ------------------===//
//
// A joined load takes the place of its first part, and a store that of its
// last. A group of candidates ends at whatever they must not move across.
//
//===----------------------------------------------------------------------===//

#include "Access.h"
#include "gcn/Dialect/MemoryModel.h"
#include "gcn/Dialect/Variables.h"
#include "llvm/ADT/MapVector.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

namespace {
struct Access {
  int64_t end() const { return offset + size; }

  InstOp op;
  int64_t offset;
  unsigned size, position;
  MemoryAccess described;
};

/// The resource, the scalar offset and the options of a buffer access.
using BufferOperands = std::tuple<Value, Value, int64_t>;

/// Accesses from one base, of one kind.
struct Group {
  Value base;
  AddressKind kind;
  BufferOperands buffer;
  bool stores;
  SmallVector<Access, 2> members;
};

class Merger {
public:
  explicit Merger(Selector &selector) : s(selector) {}
  void run(Block &block);

private:
  void visit(InstOp op, unsigned position);
  InstOp trim(InstOp load);
  void close(unsigned memory, bool loads, bool stores);
  void finish(Group &group);
  unsigned findRun(const Group &group, ArrayRef<Access> sorted) const;
  Value buildAddress(const Group &group, int64_t offset);
  void join(const Group &group, ArrayRef<Access> run);
  void pairUp(const Group &group, ArrayRef<Access> singles);

  /// Groups are kept by MemorySpace. Loads that no write reaches have this one.
  static constexpr unsigned unwritten = NumMemorySpaces;

  Selector &s;
  llvm::MapVector<std::tuple<Value, unsigned, unsigned, BufferOperands>, Group>
      loadGroups[NumMemorySpaces + 1];
  /// Stores from two bases may overlap, so only one group of them is open.
  Group storeGroups[NumMemorySpaces + 1];
};
} // namespace

/// The hardware checks each word of a raw access against the buffer's end, so a
/// joined one gives what its parts give. Swizzled words are no neighbours.
static std::optional<BufferOperands> matchRawBuffer(const Selector &s,
                                                    InstOp op) {
  StringRef name = getIntrinsic(op);
  if (!name.consume_front("llvm.amdgcn.raw."))
    return std::nullopt;
  name.consume_front("ptr.");
  if (name != "buffer.load" && name != "buffer.store")
    return std::nullopt;
  int64_t options = getArguments(op).back().getImmediate();
  if (options & s.facts.swizzleBit)
    return std::nullopt;
  ValueRange last = op->getOperands().take_back(3);
  return BufferOperands(last[0], last[2], options);
}

static const Access &findPlace(const Group &group, ArrayRef<Access> run) {
  auto isEarlier = [](const Access &a, const Access &b) {
    return a.position < b.position;
  };
  return group.stores ? *llvm::max_element(run, isEarlier)
                      : *llvm::min_element(run, isEarlier);
}

Value Merger::buildAddress(const Group &group, int64_t offset) {
  if (!offset && group.base)
    return group.base;
  unsigned bits = group.base ? getWidth(group.base) : 32;
  auto value = s.builder.getIntegerAttr(s.builder.getIntegerType(bits), offset);
  Value constant =
      s.build(G_CONSTANT,
              ValType::get(value.getContext(), Bank::SGPR, Shape::scalar(bits)),
              {Operand::attribute(value)})
          ->getResult(0);
  if (!group.base)
    return constant;
  InstOp sum = s.build(G_ADD, group.base.getType(), {group.base, constant});
  sum.getProperties().flags = isRangeChecked(group.kind) ? NoUnsignedWrap : 0;
  return sum->getResult(0);
}

/// Has each load's users read its part of `whole`.
static void distribute(Selector &s, Value whole, ArrayRef<Access> loads) {
  int64_t position = 0;
  for (Access load : loads) {
    replaceValue(
        load.op->getResult(0),
        s.build(G_EXTRACT, load.op->getResult(0).getType(), {whole, position})
            ->getResult(0));
    position += 8 * load.size;
  }
}

static MemoryAttr describe(MLIRContext *context, ArrayRef<Access> parts,
                           unsigned size) {
  MemoryAccess access = parts.front().described;
  access.shape = size ? Shape::scalar(8 * size) : Shape();
  for (const Access &part : parts) {
    if (part.described.base != access.base)
      access.base = nullptr;
    if (part.described.nodes != access.nodes)
      access.nodes.fill(-1);
  }
  return MemoryAttr::get(context, access);
}

void Merger::join(const Group &group, ArrayRef<Access> run) {
  InstOp place = findPlace(group, run).op;
  s.startAt(place);
  unsigned size = run.back().end() - run.front().offset;
  Value address = buildAddress(group, run.front().offset);
  auto type =
      ValType::get(place.getContext(),
                   group.kind == AddressKind::Scalar ? Bank::SGPR : Bank::VGPR,
                   Shape::scalar(8 * size));
  SmallVector<Input, 6> inputs = {address};
  if (auto [resource, waves, options] = group.buffer; resource)
    inputs = {resource, address, waves, options};
  if (group.stores) {
    auto parts = llvm::map_to_vector(
        run, [](Access store) { return Input(store.op->getOperand(0)); });
    inputs.insert(inputs.begin(),
                  s.build(G_MERGE_VALUES, type, parts)->getResult(0));
  }
  if (group.kind == AddressKind::Buffer)
    inputs.insert(inputs.begin(), place.getMachineOperands()[!group.stores]);
  InstOp joined = s.build(
      place.getOpcode(), ArrayRef<Type>(type).drop_front(group.stores), inputs);
  if (!group.stores)
    distribute(s, joined->getResult(0), run);
  joined.getProperties().memory = {describe(place.getContext(), run, size)};
  for (Access part : run)
    part.op.erase();
}

/// How many of the first accesses one instruction can do.
unsigned Merger::findRun(const Group &group, ArrayRef<Access> sorted) const {
  unsigned best = 1, most = group.kind == AddressKind::Scalar ? 64 : 16;
  if (group.kind == AddressKind::Scratch && s.facts.reachesScratchByBuffer)
    most = 4;
  for (unsigned count = 2; count <= sorted.size() &&
                           sorted[count - 1].offset == sorted[count - 2].end();
       ++count) {
    unsigned size = sorted[count - 1].end() - sorted.front().offset;
    if (size > most)
      break;
    if (group.kind == AddressKind::LDS
            ? llvm::PowerOf2Ceil(size) <= sorted.front().described.alignment
            : group.kind != AddressKind::Scalar || llvm::isPowerOf2_32(size))
      best = count;
  }
  return best;
}

/// An LDS instruction takes two places, by 8-bit multiples of the size or of 64
/// times the size.
void Merger::pairUp(const Group &group, ArrayRef<Access> singles) {
  for (unsigned at = 0; at + 1 < singles.size(); ++at) {
    ArrayRef<Access> pair = singles.slice(at, 2);
    int64_t unit = pair[0].size;
    auto fits = [&](const Access &access) {
      return access.offset % unit == 0 && access.offset / unit < 256;
    };
    if (pair[1].offset < pair[0].end())
      continue;
    if (!llvm::all_of(pair, fits))
      unit *= 64;
    if (!llvm::all_of(pair, fits))
      continue;
    InstOp place = findPlace(group, pair).op, joined;
    s.startAt(place);
    SmallVector<Input, 6> inputs = {
        Operand::attribute(RefAttr::get(place.getContext(), RefKind::Intrinsic,
                                        "gcn.ds.pair")),
        buildAddress(group, 0)};
    SmallVector<Type, 1> types;
    if (group.stores)
      inputs.append({InstOp(pair[0].op)->getOperand(0),
                     InstOp(pair[1].op)->getOperand(0)});
    else
      types.push_back(ValType::get(place.getContext(), Bank::VGPR,
                                   Shape::scalar(16 * pair[0].size)));
    inputs.append({unit, pair[0].offset / unit, pair[1].offset / unit});
    joined = s.build(G_INTRINSIC_W_SIDE_EFFECTS, types, inputs);
    for (const Access &part : pair)
      joined.getProperties().memory.push_back(
          describe(place.getContext(), part, part.size));
    if (!group.stores)
      distribute(s, joined->getResult(0), pair);
    for (Access part : pair)
      part.op.erase();
    ++at;
  }
}

void Merger::finish(Group &group) {
  SmallVector<Access> sorted(std::exchange(group.members, {})), words, pairs;
  if (sorted.size() < 2)
    return;
  llvm::sort(sorted, [](const Access &a, const Access &b) {
    return std::tie(a.offset, a.position) < std::tie(b.offset, b.position);
  });
  for (ArrayRef<Access> rest = sorted; !rest.empty();) {
    unsigned count = findRun(group, rest);
    if (count > 1)
      join(group, rest.take_front(count));
    else if (group.kind == AddressKind::LDS && rest.front().size <= 8)
      (rest.front().size == 4 ? words : pairs).push_back(rest.front());
    rest = rest.drop_front(count);
  }
  pairUp(group, words);
  pairUp(group, pairs);
}

void Merger::close(unsigned memory, bool loads, bool stores) {
  if (loads)
    for (auto &entry : loadGroups[memory].takeVector())
      finish(entry.second);
  if (stores)
    finish(storeGroups[memory]);
}

/// Drops the words at either end that nothing reads. LLVM's optimiser widens
/// loads, also over words that another wave is writing.
InstOp Merger::trim(InstOp load) {
  Value whole = load->getResult(0);
  int64_t begin = getWidth(whole) / 8, end = 0;
  for (Operation *user : whole.getUsers()) {
    InstOp part = InstOp::match(user, G_EXTRACT);
    if (!part)
      return load;
    int64_t bit = part.getMachineOperands()[2].getImmediate();
    begin = std::min(begin, bit / 32 * 4);
    end = std::max<int64_t>(
        end, llvm::divideCeil(bit + getWidth(part->getResult(0)), 32) * 4);
  }
  MemoryAccess access = getAccess(load);
  AddressKind kind = getAddressKind(access.addressSpace);
  access.alignment = llvm::MinAlign(access.alignment, begin);
  if (end <= begin || end - begin == getWidth(whole) / 8 ||
      (kind == AddressKind::LDS &&
       llvm::PowerOf2Ceil(end - begin) > access.alignment))
    return load;
  s.startAt(load);
  auto [base, offset] = splitOffset(s, load->getOperand(0), kind);
  access.shape = Shape::scalar(8 * (end - begin));
  InstOp narrow =
      s.build(G_LOAD, ValType::get(load.getContext(), Bank::VGPR, access.shape),
              {buildAddress({base, kind}, offset + begin)});
  narrow.getProperties().memory = {MemoryAttr::get(load.getContext(), access)};
  for (Operation *user : whole.getUsers()) {
    Operand &bit = cast<InstOp>(user).getProperties().operands[2];
    bit = Operand::immediate(bit.getImmediate() - 8 * begin);
  }
  whole.replaceAllUsesWith(narrow->getResult(0));
  load.erase();
  return narrow;
}

void Merger::visit(InstOp op, unsigned position) {
  constexpr unsigned largestGroup = 64;
  ArrayRef<MemoryAttr> described = op.getProperties().memory;
  MemoryEffect effect = getMemoryEffect(op.getOpcode(), described);
  MemoryAccess access = getAccess(op);
  AddressKind kind = getAddressKind(access.addressSpace);
  bool stores = effect.writes;
  std::optional<BufferOperands> buffer = matchRawBuffer(s, op);
  bool isPlain = (op.getOpcode() == G_LOAD || op.getOpcode() == G_STORE) &&
                 kind != AddressKind::Flat && access.alignment >= 4;
  bool isCandidate = (isPlain || buffer) && described.size() == 1 &&
                     !effect.isFence && llvm::popcount(effect.spaces) <= 1 &&
                     access.shape.getBits() % 32 == 0 &&
                     access.ordering == llvm::AtomicOrdering::NotAtomic;
  // A load rises to the first of its group, and a store sinks to the last.
  for (unsigned space = 0; space < NumMemorySpaces; ++space)
    if (effect.touches(space) && (!isCandidate || effect.isUnwritten))
      close(space, stores || effect.isFence, true);
  if (!isCandidate)
    return;
  unsigned memory =
      effect.isUnwritten ? unwritten : llvm::countr_zero(effect.spaces);

  if (!stores && isScalar(op->getResult(0))) {
    kind = AddressKind::Scalar;
  } else if (!stores && isPlain) {
    op = trim(op);
    access = getAccess(op);
  }
  s.startAt(op);
  auto [base, offset] =
      splitOffset(s, op->getOperand(stores + buffer.has_value()), kind);
  if (std::optional<uint64_t> fixed = getConstant(base);
      fixed && (kind == AddressKind::LDS || buffer) &&
      holdsOffset(s.chip, kind, *fixed + offset))
    std::tie(base, offset) = std::pair(Value(), offset + *fixed);
  Access own{op, offset, access.shape.getBits() / 8, position, access};
  BufferOperands shared = buffer.value_or(BufferOperands());
  Group &open = storeGroups[memory];
  bool isApart =
      open.base == base && open.kind == kind && open.buffer == shared &&
      open.members.size() < largestGroup &&
      llvm::all_of(
          open.members,
          [&](const Access &other) {
            return (other.end() <= own.offset || own.end() <= other.offset) &&
                   (!stores || other.described.flags == access.flags);
          });
  close(memory, stores, !isApart);
  Group &group = stores ? open
                        : loadGroups[memory][{base, llvm::to_underlying(kind),
                                              access.flags, shared}];
  if (group.members.size() == largestGroup)
    finish(group);
  group.base = base;
  group.kind = kind;
  group.buffer = shared;
  group.stores = stores;
  group.members.push_back(own);
}

void Merger::run(Block &block) {
  unsigned position = 0;
  for (InstOp op : llvm::make_early_inc_range(block.getOps<InstOp>()))
    visit(op, position++);
  for (unsigned memory = 0; memory <= unwritten; ++memory)
    close(memory, true, true);
}

void select::mergeAccesses(Selector &selector, Block &block) {
  Merger(selector).run(block);
}
