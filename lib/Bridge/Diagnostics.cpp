//===- Diagnostics.cpp - LLVM's messages as MLIR's ------------------------===//

#include "gcn/Bridge/Diagnostics.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace gcn;
using mlir::FileLineColLoc;

mlir::Location gcn::getFileLocation(mlir::MLIRContext &context,
                                    StringRef name) {
  return FileLineColLoc::get(&context, name, 0, 0);
}

mlir::Location gcn::getFunctionLocation(const Function &function,
                                        mlir::Location file) {
  mlir::MLIRContext *context = file.getContext();
  if (const DISubprogram *source = function.getSubprogram()) {
    SmallString<128> path(source->getFilename());
    sys::path::make_absolute(source->getDirectory(), path);
    file = FileLineColLoc::get(context, path, source->getLine(), 1);
  }
  return mlir::NameLoc::get(mlir::StringAttr::get(context, function.getName()),
                            file);
}

void gcn::report(const SMDiagnostic &diagnostic, mlir::MLIRContext &context) {
  emitError(FileLineColLoc::get(&context, diagnostic.getFilename(),
                                std::max(diagnostic.getLineNo(), 0),
                                diagnostic.getColumnNo() + 1),
            diagnostic.getMessage());
}

LogicalResult gcn::verifyIR(Module &module, mlir::Location loc) {
  std::string problems;
  raw_string_ostream stream(problems);
  bool hasBrokenDebugInfo = false;
  if (verifyModule(module, &stream, &hasBrokenDebugInfo)) {
    for (const Function &function : module)
      if (!function.isDeclaration() && verifyFunction(function)) {
        loc = getFunctionLocation(function, loc);
        break;
      }
    constexpr size_t longestMessage = 500;
    return emitError(loc)
           << "invalid LLVM IR: "
           << StringRef(problems).take_front(longestMessage).trim().str();
  }
  if (hasBrokenDebugInfo) {
    emitWarning(loc, "ignoring invalid debug information");
    StripDebugInfo(module);
  }
  return success();
}

LLVMDiagnostics::LLVMDiagnostics(LLVMContext &context, mlir::Location file)
    : context(context), file(file) {
  context.setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *info, void *self) {
        static_cast<LLVMDiagnostics *>(self)->handle(*info);
      },
      this, /*RespectFilters=*/true);
}

LLVMDiagnostics::~LLVMDiagnostics() {
  context.setDiagnosticHandlerCallBack(nullptr);
}

void LLVMDiagnostics::handle(const DiagnosticInfo &info) {
  bool isError = info.getSeverity() == DS_Error;
  if (isSilent || (!isError && info.getSeverity() != DS_Warning))
    return;
  sawError |= isError;
  mlir::Location loc = file;
  std::string text;
  raw_string_ostream stream(text);
  if (auto *parsing = dyn_cast<DiagnosticInfoMIRParser>(&info)) {
    const SMDiagnostic &error = parsing->getDiagnostic();
    unsigned line = std::max(error.getLineNo(), 0);
    // LLVM calls the file "YAML" in some of its messages.
    loc = FileLineColLoc::get(cast<FileLineColLoc>(file).getFilename(),
                              mapLine ? mapLine(line) : line,
                              error.getColumnNo() + 1);
    stream << error.getMessage();
  } else if (auto *assembling = dyn_cast<DiagnosticInfoSrcMgr>(&info)) {
    const SMDiagnostic &error = assembling->getSMDiag();
    stream << error.getMessage();
    if (assembling->isInlineAsmDiag())
      stream << ", in the inline assembly '" << error.getLineContents().trim()
             << "'";
  } else if (auto *lacking = dyn_cast<DiagnosticInfoUnsupported>(&info)) {
    loc = getFunctionLocation(lacking->getFunction(), file);
    if (lacking->isLocationAvailable())
      loc = FileLineColLoc::get(file.getContext(), lacking->getAbsolutePath(),
                                lacking->getLocation().getLine(),
                                lacking->getLocation().getColumn());
    stream << lacking->getMessage();
  } else {
    DiagnosticPrinterRawOStream printer(stream);
    info.print(printer);
  }
  StringRef message = text;
  message.consume_front("<unknown>:0:0: ");
  isError ? emitError(loc, message.trim()) : emitWarning(loc, message.trim());
}
