//===- Recovery.cpp - Going on after a crash or a fatal error -------------===//
//
// LLVM recovers by jumping out of a signal handler. If the signal came inside
// malloc, the heap stays locked, and the next allocation waits for ever. A
// stack overflow often comes there, since malloc is the deepest frame of many a
// recursion, so such a thread first gets the stack to leave the C library. For
// all other ways to lose the heap, the waiting thread keeps a deadline.
//
//===----------------------------------------------------------------------===//

#include "Recovery.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/thread.h"

#include <condition_variable>
#include <csignal>
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;
using namespace gcn;

/// Enough for input at the nesting limit.
static constexpr size_t stackBytes = 256 << 20;
/// Recovery takes microseconds. The rest is for a machine under load.
static constexpr std::chrono::seconds recoveryDeadline(10);

static bool isInCLibrary(const ucontext_t &state) {
#if defined(__x86_64__)
  uintptr_t counter = state.uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
  uintptr_t counter = state.uc_mcontext.pc;
#else
  uintptr_t counter = 0;
#endif
  dl_find_object library;
  return !_dl_find_object(reinterpret_cast<void *>(gnu_get_libc_version),
                          &library) &&
         counter >= reinterpret_cast<uintptr_t>(library.dlfo_map_start) &&
         counter < reinterpret_cast<uintptr_t>(library.dlfo_map_end);
}

namespace {
/// The end of this thread's stack, which is closed until an overflow inside the
/// C library. A timer then interrupts the thread until it is found outside.
class StackReserve {
public:
  /// A recursion takes about a thousand of the timer's periods to fill this.
  static constexpr size_t bytes = 64 << 20;

  StackReserve() {
    char *end = static_cast<char *>(__builtin_frame_address(0)) - stackBytes;
    start = end - reinterpret_cast<uintptr_t>(end) % getpagesize() - bytes;
    mprotect(start, bytes, PROT_NONE);
    current = this;
  }
  ~StackReserve() {
    current = nullptr;
    open();
  }

  /// Whether the thread is to go on after this SIGSEGV.
  bool postpones(const siginfo_t &signal, const ucontext_t &state) {
    char *address = static_cast<char *>(signal.si_addr);
    if (timer ? signal.si_code == SI_TIMER
              : address >= start && address < start + bytes)
      if (isInCLibrary(state) && (timer || (open() && createTimer()))) {
        itimerspec once = {{}, {0, periodNanoseconds}};
        return !timer_settime(*timer, 0, &once, nullptr);
      }
    if (timer)
      timer_delete(*std::exchange(timer, std::nullopt));
    return false;
  }

  static inline thread_local StackReserve *current = nullptr;

private:
  /// Longer than the way back from a signal handler, so that the thread moves.
  static constexpr long periodNanoseconds = 20'000;

  bool open() { return !mprotect(start, bytes, PROT_READ | PROT_WRITE); }
  bool createTimer() {
    sigevent event = {};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGSEGV;
    event._sigev_un._tid = gettid();
    if (timer_t made; !timer_create(CLOCK_MONOTONIC, &event, &made))
      timer = made;
    return timer.has_value();
  }

  char *start;
  std::optional<timer_t> timer;
};
} // namespace

/// Where this thread wants the reason for the end of its job.
static thread_local std::optional<std::string> *jobReason = nullptr;

void gcn::abandonJob(std::string reason) {
  assert(jobReason && "this thread has no job");
  *jobReason = std::move(reason);
  CrashRecoveryContext::GetCurrent()->HandleExit(1);
}

static void handleFatalError(void *, const char *reason, bool) {
  // The lines after the first are the operands of what was not selected.
  if (jobReason && CrashRecoveryContext::GetCurrent())
    abandonJob("LLVM gives up: " +
               StringRef(reason).trim().split('\n').first.str());
  errs() << "LLVM ERROR: " << reason << '\n';
}

namespace {
/// LLVM's handlers are for the whole process, so they are in place only while
/// some job runs.
class HandlerScope {
public:
  HandlerScope() {
    std::lock_guard lock(mutex);
    if (users++)
      return;
    install_fatal_error_handler(handleFatalError);
    CrashRecoveryContext::Enable();
    struct sigaction action;
    sigaction(SIGSEGV, nullptr, &action);
    llvmHandler = action.sa_handler;
    action.sa_sigaction = handleBadAccess;
    // After a stack overflow, the handler needs a stack of its own.
    action.sa_flags |= SA_ONSTACK | SA_SIGINFO;
    sigaction(SIGSEGV, &action, nullptr);
  }
  ~HandlerScope() {
    std::lock_guard lock(mutex);
    if (--users)
      return;
    CrashRecoveryContext::Disable();
    remove_fatal_error_handler();
  }

private:
  static void handleBadAccess(int number, siginfo_t *signal, void *state) {
    StackReserve *reserve = StackReserve::current;
    if (!reserve ||
        !reserve->postpones(*signal, *static_cast<ucontext_t *>(state)))
      llvmHandler(number);
  }

  static inline std::mutex mutex;
  static inline unsigned users = 0;
  static inline void (*llvmHandler)(int);
};

/// Neither side allocates.
class Watchdog {
public:
  enum Phase { Running, Recovering, Done };

  void enter(Phase next) {
    std::lock_guard lock(mutex);
    phase = next;
    changed.notify_one();
  }

  void waitUntilDone() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return phase != Running; });
    if (changed.wait_for(lock, recoveryDeadline, [&] { return phase == Done; }))
      return;
    constexpr StringLiteral message =
        "mlir-gcn: error: the compiler crashed and left the heap locked, so "
        "the process cannot go on\n";
    std::ignore = write(STDERR_FILENO, message.data(), message.size());
    _exit(1);
  }

private:
  std::mutex mutex;
  std::condition_variable changed;
  Phase phase = Running;
};
} // namespace

void gcn::runRecoverably(function_ref<void()> job,
                         function_ref<void(std::optional<StringRef>)> recover) {
  // The C library keeps its own data for the thread at the top of the stack.
  constexpr unsigned threadBytes = stackBytes + StackReserve::bytes + (8 << 20);
  HandlerScope handlers;
  Watchdog watchdog;
  std::vector<char> handlerStack(64 << 10);
  thread worker(std::make_optional(threadBytes), [&] {
    stack_t stack = {};
    stack.ss_sp = handlerStack.data();
    stack.ss_size = handlerStack.size();
    sigaltstack(&stack, nullptr);
    StackReserve reserve;
    std::optional<std::string> reason;
    jobReason = &reason;
    if (CrashRecoveryContext context; !context.RunSafely(job)) {
      watchdog.enter(Watchdog::Recovering);
      // This takes each lock of the heap: better to hang now than later.
      if (!reason)
        mallinfo2();
      recover(reason);
    }
    watchdog.enter(Watchdog::Done);
  });
  watchdog.waitUntilDone();
  worker.join();
}
