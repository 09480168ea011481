//===- Startup.cpp - What each tool does first ----------------------------===//

#include "Startup.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"

#include <csignal>
#include <execinfo.h>
#include <unistd.h>

using namespace llvm;

void gcn::exitOnCrash(StringRef tool, int status) {
  // Never freed, since a destructor may crash too.
  static const std::string *message =
      new std::string(tool.str() + ": error: the program crashed\n");
  static int exitStatus = status;
  // After a stack overflow, the handler needs a stack of its own.
  static char handlerStack[64 << 10];
  stack_t stack = {};
  stack.ss_sp = handlerStack;
  stack.ss_size = sizeof(handlerStack);
  sigaltstack(&stack, nullptr);

  // The first call loads the unwinder, which allocates.
  static std::array<void *, 64> frames;
  backtrace(frames.data(), 1);

  struct sigaction action = {};
  action.sa_flags = SA_ONSTACK;
  action.sa_handler = [](int) {
    std::ignore = write(STDERR_FILENO, message->data(), message->size());
    backtrace_symbols_fd(frames.data(), backtrace(frames.data(), frames.size()),
                         STDERR_FILENO);
    _exit(exitStatus);
  };
  for (int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP})
    sigaction(signal, &action, nullptr);
}

void gcn::resetCommandLine(StringRef tool) {
  cl::ResetCommandLineParser();
  // That has dropped the default category too, and --help lists by category.
  // Only the constructor registers one.
  new (&cl::getGeneralCategory()) cl::OptionCategory("General Options");
  // LLVM adds a few options on first use. --stats is also one of gcn-run's.
  if (cl::Option *stats = cl::getRegisteredOptions().lookup("stats"))
    stats->removeArgument();
  cl::SetVersionPrinter([name = tool.str()](raw_ostream &out) {
    out << name << " " GCN_VERSION ", on LLVM " LLVM_VERSION_STRING "\n";
  });
}
