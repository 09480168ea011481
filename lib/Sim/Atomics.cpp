//===- Atomics.cpp - What atomic instructions compute ---------------------===//

#include "Atomics.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace gcn::sim;

using Combine = decltype(Atomic::combine);

static uint64_t add(Type type, uint64_t a, uint64_t b) {
  if (!type.isFloat())
    return a + b;
  return narrowFloat(widenFloat(a, type) + widenFloat(b, type), type);
}

static uint64_t pick(Type type, uint64_t a, uint64_t b, bool larger) {
  if (type.isFloat())
    return narrowFloat((larger ? maxNumber : minNumber)(widenFloat(a, type),
                                                        widenFloat(b, type)),
                       type);
  uint64_t bias = type.kind == Type::Signed ? type.getSignBit() : 0;
  return ((a ^ bias) > (b ^ bias)) == larger ? a : b;
}

static bool isEqual(Type type, uint64_t a, uint64_t b) {
  return type.isFloat() ? widenFloat(a, type) == widenFloat(b, type) : a == b;
}

#define GCN_COMBINE(...)                                                       \
  [](Type type, uint64_t old, uint64_t data, uint64_t second) -> uint64_t {    \
    return __VA_ARGS__;                                                        \
  }

static Combine findCombine(StringRef stem) {
  return StringSwitch<Combine>(stem)
      .Case("SWAP", GCN_COMBINE(data))
      .Cases({"CMPSWAP", "CMPST", "CMPSTORE"},
             GCN_COMBINE(isEqual(type, old, second) ? data : old))
      .Cases({"ADD", "PK_ADD"}, GCN_COMBINE(add(type, old, data)))
      .Case("SUB", GCN_COMBINE(old - data))
      .Case("RSUB", GCN_COMBINE(data - old))
      .Cases({"CSUB", "SUB_CLAMP"}, GCN_COMBINE(old < data ? 0 : old - data))
      .Case("COND_SUB", GCN_COMBINE(old < data ? old : old - data))
      .Case("WRAP", GCN_COMBINE(old < data ? old + second : old - data))
      .Case("INC", GCN_COMBINE(old >= data ? 0 : old + 1))
      .Case("DEC", GCN_COMBINE(old == 0 || old > data ? data : old - 1))
      .Case("MIN", GCN_COMBINE(pick(type, old, data, false)))
      .Case("MAX", GCN_COMBINE(pick(type, old, data, true)))
      .Case("AND", GCN_COMBINE(old & data))
      .Case("OR", GCN_COMBINE(old | data))
      .Case("XOR", GCN_COMBINE(old ^ data))
      .Case("MSKOR", GCN_COMBINE((old & ~data) | second))
      .Default(nullptr);
}

std::optional<Atomic> gcn::sim::findAtomic(StringRef name) {
  Type type = {Type::Unsigned, 32};
  SmallVector<StringRef> words;
  for (StringRef word : split(name, '_')) {
    if (std::optional<Type> named = Type::parse(word))
      type = *named;
    else if (word == "X2")
      type.bits = 64;
    else if (!is_contained({"RTN", "SADDR", "VBUFFER", "OFFSET", "OFFEN",
                            "IDXEN", "BOTHEN", "IMM", "SGPR"},
                           word))
      words.push_back(word);
  }
  std::string joined = join(words, "_");
  StringRef stem = joined;
  // SMIN, UMAX and FCMPSWAP give the kind of their type as a letter.
  if (is_contained({"MIN", "MAX", "CMPSWAP"}, stem.substr(1))) {
    type.kind = stem[0] == 'S'   ? Type::Signed
                : stem[0] == 'F' ? Type::Float
                                 : Type::Unsigned;
    stem = stem.drop_front();
  }
  Combine combine = findCombine(stem);
  if (!combine)
    return std::nullopt;
  bool compares = stem.starts_with("CMP");
  bool mayBeWidened =
      type.bits == 32 && (compares || is_contained({"AND", "OR", "XOR"}, stem));
  return Atomic{combine,
                type,
                type.bits == 64 ? 8u : 4u,
                stem == "SWAP",
                stem == "CMPST",
                compares,
                mayBeWidened};
}

uint64_t Atomic::apply(uint64_t old, uint64_t data, uint64_t second) const {
  if (comparesFirst)
    std::swap(data, second);
  if (type.bits > 16)
    return combine(type, old, data, second);
  return combine(type, old & 0xffff, data & 0xffff, 0) |
         combine(type, old >> 16, data >> 16, 0) << 16;
}
