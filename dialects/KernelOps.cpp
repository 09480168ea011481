//===- KernelOps.cpp - The ops of kernels that are written by hand --------===//

#include "Syntax.h"
#include "gcn/Dialect/Ops.h"

using namespace mlir;
using namespace gcn;

/// Whether the type is a virtual register of one bank.
static bool isVirtual(Type type, Bank bank, unsigned bits) {
  auto reg = dyn_cast<RegType>(type);
  return reg && !reg.getReg() && getBits(type) == bits &&
         reg.getRegClass().mayHold(bank) &&
         isVector(type) == (bank != Bank::SGPR);
}

ParseResult KernelOp::parse(OpAsmParser &parser, OperationState &state) {
  Properties &properties = state.getOrAddProperties<Properties>();
  SmallVector<OpAsmParser::Argument> arguments;
  SmallVector<bool> byValue;
  auto parseArgument = [&]() -> ParseResult {
    if (parser.parseArgument(arguments.emplace_back(), /*allowType=*/true))
      return failure();
    byValue.push_back(succeeded(parser.parseOptionalKeyword("by_value")));
    return success();
  };
  auto parseSize = [&](StringRef name, IntegerAttr &size) {
    return succeeded(parser.parseOptionalKeyword(name)) &&
           (parser.parseLParen() ||
            parser.parseAttribute(size, parser.getBuilder().getI32Type()) ||
            parser.parseRParen());
  };
  Region &body = *state.addRegion();
  if (parser.parseSymbolName(properties.sym_name) ||
      parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren,
                                     parseArgument) ||
      parseSize("threads", properties.threads) ||
      parseSize("lds", properties.lds) ||
      parser.parseOptionalAttrDictWithKeyword(state.attributes) ||
      parser.parseRegion(body, arguments))
    return failure();
  properties.by_value = parser.getBuilder().getDenseBoolArrayAttr(byValue);
  return resolveBranches(body, state.location);
}

void KernelOp::print(OpAsmPrinter &printer) {
  printer << ' ';
  printer.printSymbolName(getSymName());
  printer << '(';
  llvm::interleaveComma(getBody().getArguments(), printer, [&](auto argument) {
    printer.printRegionArgument(argument);
    if (getByValue()[argument.getArgNumber()])
      printer << " by_value";
  });
  printer << ')';
  if (getThreads())
    printer << " threads(" << *getThreads() << ')';
  if (getLds())
    printer << " lds(" << *getLds() << ')';
  printer.printOptionalAttrDictWithKeyword((*this)->getAttrs(),
                                           getAttributeNames());
  printer << ' ';
  PrintedRegion order(getBody());
  printer.printRegion(getBody(), /*printEntryBlockArgs=*/false);
}

LogicalResult KernelOp::verify() {
  if (getByValue().size() != getBody().getNumArguments())
    return emitOpError("needs one entry of by_value for each argument");
  for (BlockArgument argument : getBody().getArguments())
    if (!isVirtual(argument.getType(), Bank::SGPR, 32) &&
        !isVirtual(argument.getType(), Bank::SGPR, 64))
      return mlir::emitError(argument.getLoc())
             << "a kernel argument is !gcn.reg<sreg_32> or !gcn.reg<sreg_64>, "
                "not "
             << argument.getType();
  if (getThreads() && (*getThreads() < 1 || *getThreads() > 1024))
    return emitOpError("takes from 1 to 1024 threads");
  for (Block &block : getBody())
    if (auto edges = dyn_cast_if_present<GotoOp>(block.empty() ? nullptr
                                                               : &block.back());
        edges && edges.getTargets().empty())
      return mlir::emitError(edges.getLoc(), "the kernel runs past its end "
                                             "here; end it with gcn.s_endpgm");
  return success();
}

static LogicalResult verifyInput(Operation *op, Bank bank, unsigned bits,
                                 StringRef usualClass) {
  if (isVirtual(op->getResult(0).getType(), bank, bits))
    return success();
  return op->emitOpError() << "gives !gcn.reg<" << usualClass << ">, not "
                           << op->getResult(0).getType();
}

LogicalResult WorkItemIdOp::verify() {
  return verifyInput(*this, Bank::VGPR, 32, "vgpr_32");
}

LogicalResult WorkgroupIdOp::verify() {
  return verifyInput(*this, Bank::SGPR, 32, "sreg_32");
}

LogicalResult DispatchPtrOp::verify() {
  return verifyInput(*this, Bank::SGPR, 64, "sreg_64");
}
