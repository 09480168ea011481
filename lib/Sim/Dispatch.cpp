//===- Dispatch.cpp - Start waves as the hardware does --------------------===//

#include "Dispatch.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace llvm::amdhsa;
using namespace llvm::support::endian;
using namespace gcn::sim;

static constexpr uint64_t maxWaves = uint64_t(1) << 22;
static constexpr uint64_t maxThreadsPerWorkgroup = 1024;
static constexpr uint64_t maxScratchBytesPerLane = 256 * 1024;

template <typename T>
static std::string printExtents(const std::array<T, 3> &extents) {
  return utostr(extents[0]) + "x" + utostr(extents[1]) + "x" +
         utostr(extents[2]);
}

Error Dispatch::checkShape(const Options &options) {
  const Chip &chip = kernel.chip;
  if (!launch.targets.empty() && !is_contained(launch.targets, chip.name))
    return createStringError("the launch is for " + join(launch.targets, ", ") +
                             ", but the object is for " + chip.name);
  uint64_t threads = 1;
  for (unsigned i = 0; i < 3; ++i) {
    threads = SaturatingMultiply<uint64_t>(threads, launch.block[i]);
    numWorkgroups = SaturatingMultiply<uint64_t>(numWorkgroups, launch.grid[i]);
  }
  if (!threads || !numWorkgroups)
    return createStringError("the grid and the block cannot be empty");
  if (uint64_t limit = std::min(kernel.maxThreads, maxThreadsPerWorkgroup);
      threads > limit)
    return createStringError("the block is " + printExtents(launch.block) +
                             ", but the kernel allows at most " + Twine(limit) +
                             " threads");
  if (kernel.requiredBlock && !equal(*kernel.requiredBlock, launch.block))
    return createStringError("the block is " + printExtents(launch.block) +
                             ", but the kernel requires " +
                             printExtents(*kernel.requiredBlock));
  threadsPerWorkgroup = threads;
  wavesPerWorkgroup = divideCeil(threads, chip.waveSize);
  if (numWorkgroups > maxWaves / wavesPerWorkgroup)
    return createStringError("the launch has more than " + Twine(maxWaves) +
                             " waves, which is the simulator's limit");
  if (chip.hasArchitectedSgprs() &&
      std::max(launch.grid[1], launch.grid[2]) > 0x10000)
    return createStringError(chip.name +
                             " allows at most 65536 workgroups in y and z");
  if (uint64_t waves = numWorkgroups * wavesPerWorkgroup;
      options.trace && options.tracedWave >= waves)
    return createStringError("cannot trace wave " + Twine(options.tracedWave) +
                             ": the launch has waves 0 to " + Twine(waves - 1));

  const kernel_descriptor_t &descriptor = kernel.descriptor;
  ldsBytes = uint64_t(descriptor.group_segment_fixed_size) + launch.dynamicLds;
  if (ldsBytes > chip.ldsPerWorkgroup)
    return createStringError("the launch needs " + Twine(ldsBytes) +
                             " bytes of LDS, but " + chip.name + " has " +
                             Twine(chip.ldsPerWorkgroup));
  uint64_t scratch = descriptor.private_segment_fixed_size;
  if (descriptor.kernel_code_properties &
      KERNEL_CODE_PROPERTY_USES_DYNAMIC_STACK)
    scratch += options.dynamicStackBytes;
  if (scratch > maxScratchBytesPerLane)
    return createStringError("the launch needs " + Twine(scratch) +
                             " bytes of scratch a lane, above the limit of " +
                             Twine(maxScratchBytesPerLane));
  if (descriptor.compute_pgm_rsrc2 & COMPUTE_PGM_RSRC2_ENABLE_PRIVATE_SEGMENT)
    scratchBytesPerLane = scratch;
  return Error::success();
}

unsigned Dispatch::getNumDimensions() const {
  unsigned count = 3;
  while (count > 1 && launch.grid[count - 1] == 1 &&
         launch.block[count - 1] == 1)
    --count;
  return count;
}

/// Offsets and remainders are zero, and of the runtime's services there are
/// only host calls.
uint64_t Dispatch::getHiddenArgument(StringRef kind) const {
  if (unsigned axis = kind.back() - 'x'; axis < 3) {
    if (kind.starts_with("hidden_block_count_"))
      return launch.grid[axis];
    if (kind.starts_with("hidden_group_size_"))
      return launch.block[axis];
  }
  return StringSwitch<uint64_t>(kind)
      .Case("hidden_grid_dims", getNumDimensions())
      .Case("hidden_hostcall_buffer", hostCallBase)
      .Case("hidden_dynamic_lds_size", launch.dynamicLds)
      .Case("hidden_shared_base", sharedAperture >> 32)
      .Case("hidden_private_base", privateAperture >> 32)
      .Default(0);
}

Error Dispatch::fillArguments(GlobalMemory &memory) {
  size_t numExplicit = count_if(
      kernel.parameters, [](const Parameter &p) { return !p.isHidden(); });
  if (numExplicit != launch.arguments.size())
    return createStringError(
        "kernel '" + launch.kernel + "' takes " + Twine(numExplicit) +
        " arguments, but the launch gives " + Twine(launch.arguments.size()));
  if (numExplicit + launch.buffers.size() > GlobalMemory::maxBuffers)
    return createStringError("the simulator takes at most " +
                             Twine(GlobalMemory::maxBuffers) +
                             " arguments and buffers");
  for (const Memory &buffer : launch.buffers) {
    if (buffer.bytes.size() > GlobalMemory::maxBufferSize)
      return createStringError(buffer.name + " is above the limit of 16 GiB");
    memory.map(buffer.bytes, buffer.name, true);
  }

  kernargs.resize(alignTo(kernel.kernargSize, 4));
  unsigned position = 0;
  for (const Parameter &parameter : kernel.parameters) {
    uint8_t *place = kernargs.data() + parameter.offset;
    if (parameter.isHidden()) {
      if (parameter.kind == "hidden_hostcall_buffer" && !hostCalls)
        hostCalls = std::make_unique<HostCalls>(memory);
      uint64_t value = getHiddenArgument(parameter.kind);
      memcpy(place, &value, std::min<uint64_t>(parameter.size, 8));
      continue;
    }
    const Argument &argument = launch.arguments[position];
    std::string label = "argument " + utostr(position++);
    if (argument.kind == Argument::Kind::Untyped) {
      std::copy_n(argument.memory.data(), parameter.size, place);
      continue;
    }
    bool isValue = argument.kind == Argument::Kind::Value;
    bool takesPointer = parameter.kind == "global_buffer";
    uint64_t size = isValue ? argument.contents.size() : 8;
    if (isValue == takesPointer || size != parameter.size)
      return createStringError(
          label + " is " +
          (isValue ? "a value of " + utostr(size) + " bytes" : "a pointer") +
          ", but the kernel takes " +
          (takesPointer ? "a pointer"
                        : "a value of " + utostr(parameter.size) + " bytes"));
    if (argument.memory.size() > GlobalMemory::maxBufferSize)
      return createStringError(label + " is above the limit of 16 GiB");
    if (!argument.name.empty())
      label += ", " + argument.name;
    if (argument.kind == Argument::Kind::Buffer)
      write64le(place, memory.map(argument.memory, label, true));
    else
      copy(argument.contents, place);
  }
  return Error::success();
}

/// Lays out an hsa_kernel_dispatch_packet_t.
void Dispatch::fillPacket() {
  constexpr uint16_t kernelDispatchType = 2;
  write16le(&packet[0], kernelDispatchType);
  write16le(&packet[2], getNumDimensions());
  for (unsigned i = 0; i < 3; ++i) {
    write16le(&packet[4 + 2 * i], launch.block[i]);
    write32le(&packet[12 + 4 * i], launch.grid[i] * launch.block[i]);
  }
  write32le(&packet[24], scratchBytesPerLane);
  write32le(&packet[28], ldsBytes);
  write64le(&packet[32], imageBase + kernel.descriptorAddress);
  write64le(&packet[40], kernargAddress);
}

Error Dispatch::prepare(const Options &options, GlobalMemory &memory) {
  if (Error error = checkShape(options))
    return error;
  if (Error error = fillArguments(memory))
    return error;
  kernargAddress = memory.map(kernargs, "the kernel arguments", false);
  fillPacket();
  packetAddress = memory.map(packet, "the dispatch packet", false);
  return memory.finish(launch.hostMemory);
}

void Dispatch::setScalars(Wave &wave, unsigned index) const {
  const kernel_descriptor_t &descriptor = kernel.descriptor;
  const std::array<uint32_t, 3> &id = wave.group.id;
  uint32_t resources = descriptor.compute_pgm_rsrc2;
  unsigned next = 0;
  unsigned limit =
      wave.chip.hasGfx1250Insts
          ? AMDHSA_BITS_GET(resources, COMPUTE_PGM_RSRC2_GFX125_USER_SGPR_COUNT)
          : AMDHSA_BITS_GET(resources,
                            COMPUTE_PGM_RSRC2_GFX6_GFX120_USER_SGPR_COUNT);
  auto append = [&](uint64_t value, unsigned dwords) {
    if (next + dwords <= limit)
      wave.writeScalar(Operand::scalar(next, dwords), {value});
    next += dwords;
  };

  // There is no queue, so its address stays never written.
  unsigned properties = descriptor.kernel_code_properties;
  if (properties & KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER) {
    constexpr uint64_t swizzles = uint64_t(1) << 63, addsLane = uint64_t(1)
                                                                << 55;
    append(scratchBufferBase | swizzles, 2);
    append(lowBits(32) | addsLane, 2);
  }
  if (properties & KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_PTR)
    append(packetAddress, 2);
  if (properties & KERNEL_CODE_PROPERTY_ENABLE_SGPR_QUEUE_PTR)
    next += 2;
  if (properties & KERNEL_CODE_PROPERTY_ENABLE_SGPR_KERNARG_SEGMENT_PTR)
    append(kernargAddress, 2);
  if (properties & KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_ID)
    append(0, 2);
  if (properties & KERNEL_CODE_PROPERTY_ENABLE_SGPR_FLAT_SCRATCH_INIT)
    append(scratchBufferBase, 2);
  if (properties & KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_SIZE)
    append(scratchBytesPerLane, 1);
  unsigned preload = descriptor.kernarg_preload;
  unsigned first = AMDHSA_BITS_GET(preload, KERNARG_PRELOAD_SPEC_OFFSET);
  unsigned length = AMDHSA_BITS_GET(preload, KERNARG_PRELOAD_SPEC_LENGTH);
  for (unsigned i = first; i < first + length && 4 * i < kernargs.size(); ++i)
    append(read32le(&kernargs[4 * i]), 1);

  if (wave.chip.hasArchitectedSgprs()) {
    auto setTrapRegister = [&](unsigned number, uint32_t value) {
      wave.writeScalar(Operand::scalar(slot::ttmp0 + number), {value});
    };
    // Without clusters, the cluster fields in ttmp6 are zero.
    setTrapRegister(6, 0);
    setTrapRegister(7, id[1] | id[2] << 16);
    setTrapRegister(8, index << 25);
    setTrapRegister(9, id[0]);
    return;
  }
  next = limit;
  limit += 5;
  for (unsigned i = 0; i < 3; ++i)
    if (resources & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X << i)
      append(id[i], 1);
  if (resources & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_INFO)
    ++next;
  if (wave.chip.hasScratchBuffer() &&
      resources & COMPUTE_PGM_RSRC2_ENABLE_PRIVATE_SEGMENT)
    append(scratchWaveOffset, 1);
}

void Dispatch::start(Wave &wave, unsigned index) const {
  const kernel_descriptor_t &descriptor = kernel.descriptor;
  wave.reset();
  wave.nextPc = kernel.entry;
  setScalars(wave, index);

  // The rounding and denormal fields lie side by side here as in MODE.
  uint32_t resources = descriptor.compute_pgm_rsrc1;
  uint32_t &modes = wave.modeRegister;
  modes = resources >> COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_32_SHIFT & 0xff;
  if (resources & COMPUTE_PGM_RSRC1_GFX9_PLUS_FP16_OVFL)
    modes |= mode::fp16Overflow;
  if (wave.chip.hasIeeeModeBits()) {
    if (resources & COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_DX10_CLAMP)
      modes |= mode::dx10Clamp;
    if (resources & COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_IEEE_MODE)
      modes |= mode::ieee;
  }

  unsigned firstThread = index * wave.size;
  unsigned lanes = std::min(wave.size, threadsPerWorkgroup - firstThread);
  wave.writeScalar(Operand::scalar(slot::exec, 2), {lowBits(lanes)});
  // Each dimension that the descriptor asks for has a VGPR, or ten bits of v0.
  unsigned lastDimension = AMDHSA_BITS_GET(
      descriptor.compute_pgm_rsrc2, COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID);
  for (unsigned lane = 0; lane < lanes; ++lane) {
    uint32_t thread = firstThread + lane, packed = 0;
    for (unsigned i = 0; i <= std::min(lastDimension, 2u); ++i) {
      packed |= thread % launch.block[i] << 10 * i;
      if (!wave.chip.packsWorkItemIds())
        wave.writeLane(i, lane, {thread % launch.block[i]});
      thread /= launch.block[i];
    }
    if (wave.chip.packsWorkItemIds())
      wave.writeLane(0, lane, {packed});
  }
}
