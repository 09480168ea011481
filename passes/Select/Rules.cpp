//===- Rules.cpp - Reading, matching and applying rules -------------------===//

#include "Rules.h"

#include "llvm/ADT/StringExtras.h"

using namespace gcn;
using namespace gcn::select;
using namespace mlir;

/// An `or` of operands that have no bit in common, and so also their sum.
static constexpr llvm::StringLiteral disjoint = "disjoint";

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

namespace {
class Reader {
public:
  explicit Reader(const Rule &rule);

  /// The alternatives of the left side.
  std::vector<Term> lefts;
  Term right;
  /// Empty if all is well.
  std::string problem;

private:
  bool take(StringRef token) {
    return (rest = rest.ltrim()).consume_front(token);
  }
  void expect(bool holds, const Twine &what) {
    if (!holds && problem.empty())
      problem = ("expected " + what + " at '" + rest + "'").str();
  }
  Term readTerm(bool isLeft, unsigned depth = 0);
  void readType(Term &term);

  StringRef rest;
  std::string variables;
};
} // namespace

/// On any chip, and for any float format.
static bool isInstruction(StringRef name) {
  if (auto [stem, rest] = name.split("fN"); stem != name)
    return llvm::any_of(std::array{"f32", "f64", "f16"},
                        [&, stem = stem, rest = rest](const char *format) {
                          return isInstruction((stem + format + rest).str());
                        });
  return findOpcode(name.str() + "_e64") || findOpcode(name);
}

/// `v32` is a word in a VGPR, `s64` a pair of SGPRs, and `2x16` two halves in
/// either bank.
void Reader::readType(Term &term) {
  if (take("v"))
    term.bank = Bank::VGPR;
  else if (take("s"))
    term.bank = Bank::SGPR;
  if (!rest.consumeInteger(10, term.shape.elementBits) && take("x")) {
    term.shape.lanes = term.shape.elementBits;
    expect(!rest.consumeInteger(10, term.shape.elementBits), "a width");
  }
}

Term Reader::readTerm(bool isLeft, unsigned depth) {
  constexpr unsigned deepest = 16;
  Term term;
  for (StringRef mark : {"#", "&", "~"})
    if (!term.mark && take(mark))
      term.mark = mark.front();
  if (!rest.consumeInteger(0, term.number)) {
    term.kind = Term::Number;
    expect(depth, "an op");
    return term;
  }
  term.name = rest.take_while(
      [](char c) { return llvm::isAlnum(c) || StringRef("_.*").contains(c); });
  if (term.name.size() == 1 && llvm::isLower(term.name[0])) {
    term.kind = Term::Variable;
    expect(depth, "an op");
    expect(isLeft || StringRef(variables).contains(term.name),
           "a variable of the left side");
    variables += term.name;
  } else if (!isLeft) {
    expect(isInstruction(term.name), "an instruction");
  } else if (!StringRef(term.name).contains('.')) {
    term.opcode = findOpcode(term.name == disjoint ? "g_or" : "g_" + term.name);
    expect(term.opcode.has_value(), "a generic op or an intrinsic");
  }
  rest = rest.drop_front(term.name.size());
  if (term.kind == Term::Variable)
    return term;
  if (isLeft && take(":"))
    readType(term);
  term.isUnordered = take("{");
  term.hasArguments = term.isUnordered || take("(");
  expect(term.hasArguments ? depth < deepest : isLeft,
         "a short list of operands");
  while (term.hasArguments && problem.empty() &&
         (term.arguments.empty() || take(",")))
    term.arguments.push_back(readTerm(isLeft, depth + 1));
  expect(!term.hasArguments || take(term.isUnordered ? "}" : ")"),
         "a comma or a closing bracket");
  expect(!term.isUnordered || term.arguments.size() == 2,
         "two operands in the braces");
  return term;
}

Reader::Reader(const Rule &rule) : rest(rule.left) {
  do
    lefts.push_back(readTerm(/*isLeft=*/true));
  while (problem.empty() && take("|"));
  expect(rest.trim().empty(), "the end");
  if (rule.build)
    return;
  expect(lefts.size() == 1, "one pattern");
  rest = rule.right;
  right = readTerm(/*isLeft=*/false);
  right.clamps = take("clamp");
  expect(rest.trim().empty(), "the end");
}

std::vector<Term> gcn::readLeftSide(const Rule &rule) {
  return Reader(rule).lefts;
}

llvm::Error Rule::check() const {
  std::string problem = Reader(*this).problem;
  if (problem.empty())
    return llvm::Error::success();
  return llvm::createStringError("in the rule '" + name + "': " + problem);
}

//===----------------------------------------------------------------------===//
// Matching
//===----------------------------------------------------------------------===//

/// Rules leave out the `llvm.` before `amdgcn`.
static StringRef getShortName(InstOp op) {
  StringRef name = getIntrinsic(op);
  return name.drop_front(name.starts_with("llvm.amdgcn.") ? strlen("llvm.")
                                                          : 0);
}

namespace {
/// Tries the orders of unordered operands until `accepts` agrees to one.
class Matcher {
public:
  Matcher(Selector &selector, Match &match, function_ref<bool()> accepts)
      : selector(selector), match(match), accepts(accepts) {}
  bool matchOp(const Term &term, InstOp op);

private:
  bool matchRest();
  bool matchValue(const Term &term, Value value);

  Selector &selector;
  Match &match;
  function_ref<bool()> accepts;
  SmallVector<std::pair<const Term *, Value>, 8> pending;
};
} // namespace

bool Matcher::matchRest() {
  if (pending.empty())
    return accepts();
  auto [term, value] = pending.pop_back_val();
  if (matchValue(*term, value))
    return true;
  pending.emplace_back(term, value);
  return false;
}

bool Matcher::matchOp(const Term &term, InstOp op) {
  Value result = op->getNumResults() ? op->getResult(0) : nullptr;
  if (term.bank && (!result || isScalar(result) != (term.bank == Bank::SGPR)))
    return false;
  // Casts are looked through, so an inner op must be held to some shape.
  Shape shape = term.shape;
  if (!shape.isKnown() && op != match.root && match.root->getNumResults())
    shape = getShape(match.root->getResult(0));
  if (shape.isKnown() && !(result && getShape(result) == shape))
    return false;
  if ((term.hasArguments && term.arguments.size() != op->getNumOperands()) ||
      (term.name == disjoint && !(op.getProperties().flags & Disjoint)))
    return false;
  size_t count = term.arguments.size();
  for (unsigned turn = 0; turn <= term.isUnordered; ++turn) {
    for (size_t index = count; index--;)
      pending.emplace_back(&term.arguments[index],
                           op->getOperand(index ^ turn));
    if (matchRest())
      return true;
    pending.pop_back_n(count);
  }
  return false;
}

bool Matcher::matchValue(const Term &term, Value value) {
  if (term.kind == Term::Number)
    return getConstant(value) ==
               (term.number & llvm::maskTrailingOnes<uint64_t>(
                                  std::min(getWidth(value), 64u))) &&
           matchRest();
  if (term.kind == Term::Call) {
    InstOp op =
        term.mark == '&' ? selector.look(value) : selector.absorb(value);
    return op &&
           (term.opcode ? op.getOpcode() == term.opcode
                        : getShortName(op) == term.name) &&
           matchOp(term, op);
  }
  Value &bound = match.values[term.name[0] - 'a'];
  if ((bound && bound != value) || (term.mark == '#' && !getConstant(value)))
    return false;
  Value before = std::exchange(bound, value);
  if (matchRest())
    return true;
  bound = before;
  return false;
}

//===----------------------------------------------------------------------===//
// Building
//===----------------------------------------------------------------------===//

static bool isVectorTerm(const Term &term) { return term.name[0] == 'v'; }

/// `fN` stands for the float format of the root's first operand.
static Opcode findInstruction(Selector &s, const Term &term, InstOp root) {
  std::string name = term.name;
  if (size_t at = name.find("fN");
      at != std::string::npos && root->getNumOperands())
    name.replace(at, 2, getFloatSuffix(root->getOperand(0)));
  name = StringRef(name).upper();
  return isVectorTerm(term) ? s.findVector(name) : s.find(name);
}

static Source getSource(const Selector &s, const Term &term,
                        const Match &match) {
  if (term.kind == Term::Number)
    return term.number;
  Value value = match[term.name[0]];
  return term.mark == '~' ? s.getFloatSource(value) : value;
}

static unsigned countSources(unsigned opcode) {
  const llvm::MCInstrDesc &desc = getDesc(opcode);
  return llvm::count_if(
      llvm::seq(desc.getNumDefs(), desc.getNumOperands()),
      [&](unsigned position) { return !getModifierDefault(opcode, position); });
}

/// Folding an op gains nothing if a source then needs a move.
static bool canBuild(Selector &s, const Term &term, const Match &match,
                     bool folds) {
  Opcode opcode = findInstruction(s, term, match.root);
  if (!opcode || !getDesc(*opcode).getNumDefs() ||
      countSources(*opcode) != term.arguments.size())
    return false;
  SmallVector<Source, 4> sources;
  for (const Term &argument : term.arguments)
    if (argument.kind != Term::Call)
      sources.push_back(getSource(s, argument, match));
    else if (!canBuild(s, argument, match, folds))
      return false;
  return !folds || !isVectorTerm(term) || s.fitsConstantBus(sources);
}

static Value build(Selector &s, const Term &term, const Match &match) {
  unsigned opcode = *findInstruction(s, term, match.root);
  SmallVector<Source, 4> sources;
  for (const Term &argument : term.arguments)
    if (argument.kind == Term::Call)
      sources.push_back(build(s, argument, match));
    else if (argument.kind == Term::Variable &&
             StringRef(term.name).starts_with("v_pk_"))
      sources.push_back(
          s.getPackedSource(match[argument.name[0]], argument.mark == '~'));
    else
      sources.push_back(getSource(s, argument, match));
  if (!isVectorTerm(term)) {
    unsigned words = s.chip.getOperandClass(opcode, 0).getBits() / 32;
    return s.scalar(opcode, s.getType(Bank::SGPR, words), sources)
        ->getResult(0);
  }
  if (term.clamps)
    return s.vector(opcode, sources, {{OperandName::clamp, 1}});
  return term.isUnordered ? s.commutative(opcode, sources[0], sources[1])
                          : s.vector(opcode, sources);
}

//===----------------------------------------------------------------------===//
// The index
//===----------------------------------------------------------------------===//

void RuleIndex::add(ArrayRef<Rule> rules) {
  for (const Rule &rule : rules) {
    Reader reader(rule);
    assert(reader.problem.empty() && "the rule cannot be read");
    for (const Term &left : reader.lefts)
      (left.opcode ? byOpcode[*left.opcode]
                   : byIntrinsic[StringRef(left.name).rtrim('*')])
          .push_back({&rule, left, reader.right});
  }
}

ArrayRef<RuleIndex::Entry> RuleIndex::find(InstOp op) const {
  auto found = byOpcode.find(op.getOpcode());
  return found != byOpcode.end() ? ArrayRef(found->second)
                                 : find(getShortName(op));
}

bool RuleIndex::hasRules(StringRef intrinsic) const {
  intrinsic.consume_front("llvm.");
  return !find(intrinsic).empty();
}

ArrayRef<RuleIndex::Entry> RuleIndex::find(StringRef name) const {
  for (; !name.empty(); name = name.take_front(name.drop_back().rfind('.') + 1))
    if (auto found = byIntrinsic.find(name); found != byIntrinsic.end())
      return found->second;
  return {};
}

const Rule *RuleIndex::apply(Selector &selector, InstOp op,
                             ArrayRef<std::string> disabled) const {
  Match match{op, selector.chip};
  selector.match = &match;
  for (const Entry &entry : find(op)) {
    const Rule &rule = *entry.rule;
    auto accepts = [&] {
      if (rule.condition && !rule.condition(match))
        return false;
      if (rule.build)
        return succeeded(rule.build(selector, op));
      bool folds = llvm::any_of(entry.left.arguments, [](const Term &term) {
        return term.kind == Term::Call;
      });
      return op->getNumResults() == 1 &&
             canBuild(selector, entry.right, match, folds) &&
             succeeded(
                 selector.replace(op, build(selector, entry.right, match)));
    };
    if (!llvm::is_contained(disabled, rule.name) &&
        Matcher(selector, match, accepts).matchOp(entry.left, op))
      return &rule;
  }
  return nullptr;
}
