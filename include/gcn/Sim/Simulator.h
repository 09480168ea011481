//===- Simulator.h - Run a code object without a GPU ------------*- C++ -*-===//
//
// The simulator works from memory to memory. It keeps no state between calls,
// so several threads may call it at once.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_SIM_SIMULATOR_H
#define GCN_SIM_SIMULATOR_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gcn::sim {

/// An explicit kernel argument.
struct Argument {
  enum class Kind : uint8_t { Buffer, Value, Pointer, Untyped };

  /// A pointer to the caller's memory, which the kernel changes in place.
  static Argument buffer(llvm::MutableArrayRef<uint8_t> memory,
                         std::string name = {}) {
    return {Kind::Buffer, memory, {}, std::move(name)};
  }
  static Argument bytes(llvm::ArrayRef<uint8_t> bytes) {
    return {Kind::Value, {}, bytes.vec(), {}};
  }
  template <typename T>
  static Argument value(T value) {
    return bytes({reinterpret_cast<const uint8_t *>(&value), sizeof(T)});
  }
  /// An address in the launch's `buffers` or `hostMemory`, or any other.
  static Argument pointer(uint64_t address) {
    Argument argument = value(address);
    argument.kind = Kind::Pointer;
    return argument;
  }
  static Argument null() { return pointer(0); }
  /// As many bytes from `first` as the kernel takes, as in a GPU's runtime.
  static Argument untyped(void *first) {
    return {Kind::Untyped, {static_cast<uint8_t *>(first), size_t(0)}, {}, {}};
  }

  Kind kind = Kind::Value;
  llvm::MutableArrayRef<uint8_t> memory;
  std::vector<uint8_t> contents;
  /// What faults call the buffer.
  std::string name;
};

/// Memory of the caller's that a kernel may reach without an argument for it.
struct Memory {
  llvm::MutableArrayRef<uint8_t> bytes;
  /// What faults call it.
  std::string name;
};

struct Launch {
  /// Where the kernel finds `buffers[index]`.
  static uint64_t getBufferAddress(size_t index);

  std::string kernel;
  /// Workgroups in each dimension.
  std::array<uint32_t, 3> grid = {1, 1, 1};
  /// Threads of a workgroup in each dimension.
  std::array<uint32_t, 3> block = {1, 1, 1};
  uint32_t dynamicLds = 0;
  std::vector<Argument> arguments;
  /// If not empty, the only targets that the object may be for.
  std::vector<std::string> targets;
  std::vector<Memory> buffers;
  /// The kernel finds these at the addresses that they have in this process.
  /// They may overlap.
  std::vector<Memory> hostMemory;
  /// If not null, keeps the object's variables from one launch to the next. It
  /// starts out empty.
  std::vector<uint8_t> *variables = nullptr;
};

struct Progress {
  uint64_t instructions;
  uint64_t finishedWorkgroups;
  uint64_t workgroups;
};

struct Options {
  /// Takes a flag of gcn-run, such as "max-steps" or "ignore-races".
  llvm::Error set(llvm::StringRef name, llvm::StringRef value);

  /// Instructions, summed over waves, after which the run is a fault.
  uint64_t maxSteps = 50'000'000;
  /// Scratch bytes that each lane of a kernel with a dynamic stack gets on top
  /// of its fixed size.
  uint32_t dynamicStackBytes = 16384;
  bool findRaces = true, findHazards = true;
  /// The most threads to run workgroups on; 0 is one for each core. The outcome
  /// does not depend on it.
  unsigned threads = 0;
  /// Whether to fill in the cycle counts of Stats.
  bool modelCycles = false, recordsTimeline = false;
  /// Receives each instruction of wave `tracedWave`, and what it wrote.
  llvm::raw_ostream *trace = nullptr;
  uint64_t tracedWave = 0;
  /// Called now and then, on the caller's thread. Returning false ends the run
  /// with an error.
  std::function<bool(const Progress &)> onProgress;
};

enum class FaultKind : uint8_t {
  MissingWait,
  BadAccess,
  UnallocatedRegister,
  NeverWritten,
  EarlyClobber,
  DroppedVgprMsb,
  Deadlock,
  StepLimit,
  Trap,
  IllegalInstruction,
  /// These two do not stop the run.
  Race,
  Hazard,
  /// The code may be right: the simulator lacks something that it uses.
  Unsupported
};

llvm::StringRef getSpelling(FaultKind kind);

struct Fault {
  FaultKind kind;
  std::string message;
  /// The disassembled instruction, and its address in the code object.
  std::string instruction;
  uint64_t address = 0;
  std::array<uint32_t, 3> workgroup = {};
  /// Counted through the whole grid, as Options::tracedWave is.
  uint64_t wave = 0;
  /// Absent where the fault concerns the whole wave.
  std::optional<unsigned> lane;
  /// FILE:LINE:COLUMN, or empty without debug information.
  std::string sourceLocation;

  /// The instruction that ran first, of the two in a race or a hazard.
  struct Earlier {
    uint64_t address = 0, wave = 0;
    std::string instruction, sourceLocation;
  };
  std::optional<Earlier> earlier;

  void print(llvm::raw_ostream &os) const;
};

/// docs/simulator-cycles.md defines the cycle counts.
struct Stats {
  uint64_t instructions = 0;
  uint64_t waves = 0;
  /// Waves that fit on a SIMD at once.
  unsigned occupancy = 0;
  uint64_t cycles = 0;
  uint64_t issueCycles = 0;
  uint64_t dependencyStallCycles = 0;
  uint64_t waitStallCycles = 0;
  uint64_t barrierStallCycles = 0;
  uint64_t matrixCycles = 0, conflictCycles = 0;
  /// Waves that the model has on its compute unit at once.
  unsigned residentWaves = 0;
};

/// What a wave does with a cycle.
enum class Activity : uint8_t {
  Issuing,
  /// These await an ALU's result, a busy port, the matrix pipe, and room in the
  /// queue of LDS or memory.
  Operand,
  Port,
  MatrixPipe,
  Queue,
  /// In a wait instruction, for vector memory, or for LDS or a scalar load.
  Memory,
  Lds,
  Barrier
};
inline constexpr unsigned numActivities = 8;

llvm::StringRef getSpelling(Activity activity);

/// Sums over all waves, for one instruction.
struct InstructionProfile {
  void add(const InstructionProfile &other);

  /// With Options::recordsTimeline: its assembly, and FILE:LINE:COLUMN if
  /// known.
  std::string text, sourceLocation;
  uint64_t count = 0;
  /// From the end of the wave's last instruction to the end of this one's
  /// issue.
  std::array<uint64_t, numActivities> cycles = {};
  uint64_t matrixCycles = 0, conflictCycles = 0;
};

/// The unit that an instruction occupies.
enum class Unit : uint8_t { None, Scalar, Vector, Matrix, Lds, Memory };

/// One instruction of one wave. The wave came to it at `reached`.
struct Issued {
  uint64_t address, reached, issued, done;
  Unit unit;
  /// Why it did not issue at once.
  Activity stall;
};

struct Outcome {
  /// The fault that stopped the run, or else the first of `racesAndHazards`.
  std::optional<Fault> fault;
  /// One for each pair of instructions, in the order found.
  std::vector<Fault> racesAndHazards;
  /// Whether the kernel ran to its end.
  bool isComplete = false;
  /// What the kernel has printed, to either stream.
  std::string printed;
  Stats stats;
  /// With Options::modelCycles, by address.
  std::map<uint64_t, InstructionProfile> profile;
  /// With Options::recordsTimeline, of wave Options::tracedWave.
  std::vector<Issued> timeline;
};

/// Runs a kernel of the linked code object `object`. An error means that the
/// object or the launch is unfit, or that the caller cancelled the run.
llvm::Expected<Outcome> simulate(llvm::ArrayRef<uint8_t> object,
                                 const Launch &launch,
                                 const Options &options = {});

} // namespace gcn::sim

#endif // GCN_SIM_SIMULATOR_H
