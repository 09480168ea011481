//===- Files.cpp - The tools' input and output ----------------------------===//

#include "Files.h"
#include "gcn/Support/FileReads.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <sys/xattr.h>
#include <unistd.h>

using namespace llvm;
using namespace gcn;
namespace fs = llvm::sys::fs;

/// As many as Linux follows.
static constexpr unsigned maxLinks = 40;

static std::error_code writeAll(int descriptor, StringRef contents) {
  raw_fd_ostream out(descriptor, /*shouldClose=*/false, /*unbuffered=*/true);
  out << contents;
  std::error_code problem = out.error();
  out.clear_error();
  return problem;
}

/// Opens a file that exists, and leaves what it holds.
static std::error_code withOpenFile(StringRef path,
                                    function_ref<std::error_code(int)> action) {
  int descriptor;
  if (std::error_code problem =
          fs::openFileForWrite(path, descriptor, fs::CD_OpenExisting))
    return problem;
  std::error_code problem = action(descriptor);
  return close(descriptor) && !problem ? errnoAsErrorCode() : problem;
}

class Files::Output {
public:
  Output(StringRef path, const Twine &role) : path(path), role(role.str()) {}
  ~Output() { discardCopy(); }

  /// Finds where the path leads.
  std::error_code resolve();
  bool isSameAs(const Output &other) const;
  bool exists() const { return fs::exists(status); }
  /// Whether bytes go into it, and cannot be taken back.
  bool isStream() const {
    return descriptor || (exists() && !fs::is_regular_file(status));
  }

  /// Writes to a stream. For a file, does all that may fail, and changes
  /// nothing yet.
  std::error_code prepare();
  std::error_code finish();

  std::string path, role, contents;
  raw_string_ostream stream{contents};
  fs::file_status status;
  bool isWrittenByOthers = false;

private:
  std::error_code writeCopy();
  void discardCopy();

  /// The end of the chain of symbolic links, which need not exist.
  std::filesystem::path target;
  /// Set for `-`, `/dev/stdout` and the like. Opening such a path anew would
  /// lose the position of a file that the shell appends to.
  std::optional<int> descriptor;
  /// A new file beside the target, which is to take its place.
  std::string copy;
};

std::error_code Files::Output::resolve() {
  namespace stdfs = std::filesystem;
  std::error_code problem;
  if (path == "-")
    descriptor = STDOUT_FILENO;
  target = stdfs::absolute(path, problem);
  for (unsigned links = 0; !descriptor && !problem; ++links) {
    stdfs::path folder = stdfs::weakly_canonical(target.parent_path(), problem);
    target = folder / target.filename();
    if (int number; fs::equivalent(folder.string(), "/proc/self/fd") &&
                    to_integer(target.filename().string(), number))
      descriptor = number;
    else if (problem || !fs::is_symlink_file(target.string()))
      break;
    else if (links == maxLinks)
      return std::make_error_code(std::errc::too_many_symbolic_link_levels);
    else
      target = folder / stdfs::read_symlink(target, problem);
  }
  if (problem)
    return problem;
  if (descriptor)
    return fs::status(*descriptor, status);
  problem = fs::status(target.string(), status);
  if (fs::is_directory(status))
    return std::make_error_code(std::errc::is_a_directory);
  return problem == std::errc::no_such_file_or_directory ? std::error_code()
                                                         : problem;
}

bool Files::Output::isSameAs(const Output &other) const {
  if (!exists() || !other.exists())
    return target == other.target;
  if (descriptor && other.descriptor)
    return descriptor == other.descriptor;
  // /dev/null and a terminal keep nothing that could be lost.
  return fs::equivalent(status, other.status) &&
         status.type() != fs::file_type::character_file;
}

void Files::Output::discardCopy() {
  if (copy.empty())
    return;
  (void)fs::remove(copy);
  sys::DontRemoveFileOnSignal(std::exchange(copy, {}));
}

/// Leaves no copy if it cannot stand in for the target in every way.
std::error_code Files::Output::writeCopy() {
  // Not with fs::TempFile, which would replace each `%` in the folder's name.
  std::string name = target.parent_path() /
                     (".gcn-" + utohexstr(sys::Process::GetRandomNumber()));
  int file;
  if (std::error_code problem =
          fs::openFileForWrite(name, file, fs::CD_CreateNew, fs::OF_None,
                               exists() ? fs::owner_read | fs::owner_write
                                        : fs::all_read | fs::all_write))
    return exists() && problem != std::errc::no_space_on_device
               ? std::error_code()
               : problem;
  sys::RemoveFileOnSignal(copy = name);
  std::error_code problem = writeAll(file, contents);
  // An access control list is an extended attribute.
  bool standsIn =
      !exists() ||
      (status.getLinkCount() == 1 &&
       listxattr(target.c_str(), nullptr, 0) <= 0 &&
       !fs::changeFileOwnership(file, status.getUser(), status.getGroup()) &&
       !fs::setPermissions(file, status.permissions()));
  if (close(file) && !problem)
    problem = errnoAsErrorCode();
  if (!standsIn)
    discardCopy();
  return problem;
}

std::error_code Files::Output::prepare() {
  auto write = [&](int file) { return writeAll(file, contents); };
  if (isStream())
    return descriptor ? write(*descriptor) : withOpenFile(path, write);
  if (std::error_code problem = writeCopy(); problem || !exists())
    return problem;
  // A file that may not be written is not replaced either.
  return withOpenFile(path, [&](int file) {
    if (!copy.empty() || contents.empty() ||
        !fallocate(file, FALLOC_FL_KEEP_SIZE, 0, contents.size()) ||
        errno == EOPNOTSUPP)
      return std::error_code();
    return errnoAsErrorCode();
  });
}

std::error_code Files::Output::finish() {
  if (isStream())
    return {};
  // Renaming fails on a file that is mounted by itself, as in a container.
  if (!copy.empty())
    if (std::error_code problem = fs::rename(copy, target.string());
        !problem || !exists())
      return problem;
  return withOpenFile(path, [&](int file) {
    std::error_code problem = writeAll(file, contents);
    return problem ? problem : fs::resize_file(file, contents.size());
  });
}

Files::Files(ArrayRef<const char *> commandLine) {
  assert(!fileReadObserver && "another Files exists");
  fileReadObserver = [this](StringRef path) { addInput(path); };
  for (StringRef argument : commandLine)
    if (argument.consume_front("@"))
      addInput(argument);
}

Files::~Files() { fileReadObserver = nullptr; }

void Files::addInput(StringRef path) {
  fs::file_status status;
  if (path == "-" ? fs::status(STDIN_FILENO, status) : fs::status(path, status))
    return;
  std::lock_guard lock(inputMutex);
  if (fs::is_regular_file(status))
    inputs.insert(status.getUniqueID());
}

Expected<std::unique_ptr<MemoryBuffer>> Files::read(StringRef path,
                                                    size_t limit) {
  addInput(path);
  if (fs::file_status status;
      path != "-" && !fs::status(path, status) && fs::is_regular_file(status)) {
    // To add a null byte, LLVM may have to read the whole file.
    auto file = MemoryBuffer::getFile(
        path, /*IsText=*/false,
        /*RequiresNullTerminator=*/status.getSize() <= limit);
    if (!file)
      return createFileError(path, file.getError());
    return std::move(*file);
  }
  Expected<fs::file_t> stream =
      path == "-" ? fs::getStdinHandle() : fs::openNativeFileForRead(path);
  if (!stream)
    return createFileError(path, stream.takeError());
  SmallVector<char, 0> bytes;
  std::array<char, 1 << 16> chunk;
  for (size_t size = 1; size && bytes.size() <= limit;) {
    if (Error error = fs::readNativeFile(*stream, chunk).moveInto(size))
      return createFileError(path, std::move(error));
    bytes.append(chunk.begin(), chunk.begin() + size);
  }
  return std::make_unique<SmallVectorMemoryBuffer>(
      std::move(bytes), path == "-" ? "<stdin>" : path);
}

Error Files::checkIsNoInput(const Output &output) {
  std::lock_guard lock(inputMutex);
  if (!output.exists() || !inputs.count(output.status.getUniqueID()))
    return Error::success();
  return createStringError("'" + output.path +
                           "' is an input, and would be overwritten");
}

Expected<raw_ostream &> Files::addOutput(StringRef path, const Twine &role) {
  auto output = std::make_unique<Output>(path, role);
  if (std::error_code problem = output->resolve())
    return createFileError(path, problem);
  if (Error error = checkIsNoInput(*output))
    return error;
  for (const std::unique_ptr<Output> &other : outputs)
    if (other->isSameAs(*output))
      return createStringError("'" + path + "' is both " + other->role +
                               " and " + role);
  return outputs.emplace_back(std::move(output))->stream;
}

Error Files::reserveOutput(StringRef path, const Twine &role) {
  if (Error error = addOutput(path, role).takeError())
    return error;
  outputs.back()->isWrittenByOthers = true;
  return Error::success();
}

Error Files::commit() {
  std::vector<std::unique_ptr<Output>> pending = std::exchange(outputs, {});
  erase_if(pending, [](auto &output) { return output->isWrittenByOthers; });
  for (const std::unique_ptr<Output> &output : pending) {
    // The run may have been long, and has read more files.
    if (std::error_code problem = output->resolve())
      return createFileError(output->path, problem);
    if (Error error = checkIsNoInput(*output))
      return error;
  }
  outs().flush();
  // A pipe may block or break, so streams go before any copy exists.
  stable_sort(pending,
              [](auto &a, auto &b) { return a->isStream() > b->isStream(); });
  // LLVM's handlers come first, so that a limit on the size of files is an
  // error and not a signal.
  sys::SetInterruptFunction(nullptr);
  std::signal(SIGXFSZ, SIG_IGN);
  for (auto step : {&Output::prepare, &Output::finish})
    for (const std::unique_ptr<Output> &output : pending)
      if (std::error_code problem = std::invoke(step, *output))
        return createFileError(output->path, problem);
  return Error::success();
}
