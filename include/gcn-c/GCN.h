//===- GCN.h - The C API of the compiler and the simulator --------*- C -*-===//
//
// Later releases only add to this file. Any thread may call any function, and
// bad input is a failed result. The process ends only if a crash has left the
// heap locked.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_C_GCN_H
#define GCN_C_GCN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Such as "0.1.0".
const char *gcnGetVersion(void);

//===----------------------------------------------------------------------===//
// Results
//===----------------------------------------------------------------------===//

/// It owns all that its functions return, and does not change.
typedef struct GcnResult GcnResult;

typedef enum GcnStatus {
  GcnStatusSuccess = 0,
  GcnStatusError = 1,
  /// The simulated kernel did something wrong.
  GcnStatusFault = 2
} GcnStatus;

typedef enum GcnSeverity {
  GcnSeverityError = 0,
  GcnSeverityWarning = 1,
  GcnSeverityRemark = 2
} GcnSeverity;

typedef struct GcnDiagnostic {
  GcnSeverity severity;
  /// The cause, and any notes on further lines.
  const char *message;
  /// The file is empty, or the line 0, where there is none.
  const char *file;
  uint32_t line, column;
} GcnDiagnostic;

typedef enum GcnReportFormat {
  GcnReportTable = 0,
  GcnReportJSON = 1,
  GcnReportHTML = 2
} GcnReportFormat;

GcnStatus gcnResultGetStatus(const GcnResult *result);

/// All diagnostics, as gcnc prints them.
const char *gcnResultGetMessages(const GcnResult *result);

/// Null past the last one.
const GcnDiagnostic *gcnResultGetDiagnostic(const GcnResult *result,
                                            size_t index);

/// What a compile made, which is empty after a failure, or what a kernel
/// printed. A null byte follows it.
const char *gcnResultGetOutput(const GcnResult *result, size_t *size);

/// Null unless the result is that of a compile which succeeded.
const char *gcnResultGetReport(const GcnResult *result, GcnReportFormat format);

/// `result` may be null.
void gcnResultDestroy(GcnResult *result);

//===----------------------------------------------------------------------===//
// Compiling
//===----------------------------------------------------------------------===//

/// An option of gcnc, such as {"mcpu", "gfx942"} or {"verify", "true"}.
typedef struct GcnOption {
  const char *name, *value;
} GcnOption;

/// Compiles MLIR, LLVM IR or Machine IR. `name` appears in messages, and its
/// extension, if it has a known one, gives the format; it may be null. The
/// options are set in order. The result is never null.
GcnResult *gcnCompile(const char *name, const void *input, size_t size,
                      const GcnOption *options, size_t numOptions);

/// The same, but it fails before its next pass once another thread or a signal
/// handler has made `*cancelled` other than 0. `cancelled` may be null.
GcnResult *gcnCompileCancellable(const char *name, const void *input,
                                 size_t size, const GcnOption *options,
                                 size_t numOptions, const int *cancelled);

//===----------------------------------------------------------------------===//
// Simulating
//===----------------------------------------------------------------------===//

typedef enum GcnArgumentKind {
  /// The kernel gets a pointer to the bytes, and may change them.
  GcnArgumentBuffer = 0,
  /// The kernel gets the bytes.
  GcnArgumentValue = 1,
  GcnArgumentNull = 2,
  /// The kernel gets `data` itself, which may point into any host memory of the
  /// launch.
  GcnArgumentPointer = 3,
  /// No argument: the kernel may use the bytes, at the address that they have
  /// in this process.
  GcnArgumentHostMemory = 4
} GcnArgumentKind;

typedef struct GcnArgument {
  GcnArgumentKind kind;
  void *data;
  size_t size;
} GcnArgument;

typedef struct GcnLaunch {
  const char *kernel;
  /// Workgroups in the grid, and threads in a workgroup.
  uint32_t grid[3], block[3];
  uint32_t dynamicLDS;
  const GcnArgument *arguments;
  size_t numArguments;
  /// Instructions after which the run is a fault; 0 for gcn-run's limit.
  uint64_t maxSteps;
} GcnLaunch;

typedef struct GcnRunStats {
  /// Summed over all waves.
  uint64_t instructions;
  /// From a model, and not from hardware.
  uint64_t cycles;
} GcnRunStats;

/// Runs a kernel of a linked code object. `stats` may be null. The result is
/// never null.
GcnResult *gcnSimulate(const void *object, size_t size, const GcnLaunch *launch,
                       GcnRunStats *stats);

/// The same, with `cancelled` as for a compile. The buffers keep what the
/// kernel has written so far.
GcnResult *gcnSimulateCancellable(const void *object, size_t size,
                                  const GcnLaunch *launch, GcnRunStats *stats,
                                  const int *cancelled);

/// The same, with options of gcn-run: max-steps, stack-bytes, j, ignore-races
/// and ignore-hazards.
GcnResult *gcnSimulateWithOptions(const void *object, size_t size,
                                  const GcnLaunch *launch,
                                  const GcnOption *options, size_t numOptions,
                                  GcnRunStats *stats, const int *cancelled);

#ifdef __cplusplus
}
#endif

#endif // GCN_C_GCN_H
