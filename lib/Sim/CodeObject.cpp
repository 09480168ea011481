//===- CodeObject.cpp - Load a kernel from a code object ------------------===//

#include "CodeObject.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/MsgPackDocument.h"
#include "llvm/BinaryFormat/MsgPackReader.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ELF.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace llvm::amdhsa;
using namespace gcn::sim;

using ElfFile = object::ELF64LEFile;
using msgpack::DocNode;

static constexpr uint64_t maxImageSize = uint64_t(1) << 30;
static constexpr uint64_t maxKernargSize = uint64_t(1) << 20;

const Segment *Kernel::findSegment(uint64_t address) const {
  for (const Segment &segment : segments)
    if (address >= segment.begin && address < segment.end)
      return &segment;
  return nullptr;
}

static Expected<ElfFile> openElf(StringRef bytes) {
  if (!bytes.starts_with(ELF::ElfMagic))
    return createStringError("the object is not an ELF file");
  Expected<ElfFile> elf = ElfFile::create(bytes);
  if (!elf)
    return elf;
  const ElfFile::Elf_Ehdr &header = elf->getHeader();
  if (header.e_machine != ELF::EM_AMDGPU ||
      header.getFileClass() != ELF::ELFCLASS64 ||
      header.e_ident[ELF::EI_OSABI] != ELF::ELFOSABI_AMDGPU_HSA)
    return createStringError("the object is not for amdgcn-amd-amdhsa");
  if (header.e_type != ELF::ET_DYN)
    return createStringError(
        "the object is not linked: link it with 'ld.lld -shared'");
  return elf;
}

static Error allocateImage(ElfFile::Elf_Phdr_Range headers, Kernel &kernel) {
  uint64_t size = 1;
  for (const ElfFile::Elf_Phdr &header : headers) {
    if (header.p_type != ELF::PT_LOAD)
      continue;
    if (header.p_vaddr > maxImageSize || header.p_filesz > header.p_memsz ||
        header.p_memsz > maxImageSize - header.p_vaddr)
      return createStringError("a segment is malformed or lies beyond 1 GiB");
    size = std::max(size, header.p_vaddr + header.p_memsz);
  }
  kernel.imageStorage.reset(calloc(size, 1));
  if (!kernel.imageStorage)
    return createStringError("there is no memory for the object's segments");
  kernel.image = {static_cast<uint8_t *>(kernel.imageStorage.get()), size};
  return Error::success();
}

/// Copies the loadable segments, and returns the metadata notes: one for each
/// file that was linked.
static Expected<SmallVector<StringRef>> loadSegments(const ElfFile &elf,
                                                     Kernel &kernel) {
  auto headers = elf.program_headers();
  if (!headers)
    return headers.takeError();
  if (Error error = allocateImage(*headers, kernel))
    return error;
  SmallVector<StringRef> metadata;
  for (const ElfFile::Elf_Phdr &header : *headers) {
    if (header.p_type != ELF::PT_NOTE && header.p_type != ELF::PT_LOAD)
      continue;
    auto contents = elf.getSegmentContents(header);
    if (!contents)
      return contents.takeError();
    if (header.p_type == ELF::PT_NOTE) {
      Error error = Error::success();
      for (const ElfFile::Elf_Note &note : elf.notes(header, error))
        if (note.getType() == ELF::NT_AMDGPU_METADATA)
          metadata.push_back(note.getDescAsStringRef(4));
      if (error)
        return error;
      continue;
    }
    copy(*contents, kernel.image.begin() + header.p_vaddr);
    kernel.segments.push_back({header.p_vaddr, header.p_vaddr + header.p_memsz,
                               (header.p_flags & ELF::PF_W) != 0,
                               (header.p_flags & ELF::PF_X) != 0});
  }
  if (metadata.empty())
    return createStringError("the object has no AMDGPU metadata note");
  return metadata;
}

namespace {
struct Symbol {
  StringRef name;
  uint64_t address;
  bool defined;
};
} // namespace

static Expected<std::vector<Symbol>>
readDynamicSymbols(const ElfFile &elf, ElfFile::Elf_Shdr_Range sections) {
  std::vector<Symbol> result;
  for (const ElfFile::Elf_Shdr &section : sections) {
    if (section.sh_type != ELF::SHT_DYNSYM)
      continue;
    auto symbols = elf.symbols(&section);
    if (!symbols)
      return symbols.takeError();
    auto strings = elf.getStringTableForSymtab(section);
    if (!strings)
      return strings.takeError();
    for (const ElfFile::Elf_Sym &symbol : *symbols) {
      auto name = symbol.getName(*strings);
      if (!name)
        return name.takeError();
      result.push_back({*name, symbol.st_value, symbol.isDefined()});
    }
  }
  return result;
}

static Error relocate(const ElfFile::Elf_Rela &relocation,
                      ArrayRef<Symbol> symbols, Kernel &kernel) {
  uint64_t value = imageBase + relocation.r_addend;
  unsigned type = relocation.getType(false);
  unsigned index = relocation.getSymbol(false);
  if (type == ELF::R_AMDGPU_ABS64 && index < symbols.size()) {
    if (!symbols[index].defined)
      return createStringError("the object does not define '" +
                               symbols[index].name + "'");
    value += symbols[index].address;
  } else if (type != ELF::R_AMDGPU_RELATIVE64) {
    return createStringError("unsupported relocation of type " + Twine(type));
  }
  uint64_t at = relocation.r_offset;
  if (at >= kernel.image.size() || kernel.image.size() - at < 8)
    return createStringError("a relocation lies outside the segments");
  support::endian::write64le(&kernel.image[at], value);
  return Error::success();
}

/// Applies the dynamic relocations, and returns the address of `symbolName`.
static Expected<uint64_t> link(const ElfFile &elf, StringRef symbolName,
                               Kernel &kernel) {
  auto sections = elf.sections();
  if (!sections)
    return sections.takeError();
  auto symbols = readDynamicSymbols(elf, *sections);
  if (!symbols)
    return symbols.takeError();
  for (const ElfFile::Elf_Shdr &section : *sections) {
    if (section.sh_type != ELF::SHT_RELA ||
        !(section.sh_flags & ELF::SHF_ALLOC))
      continue;
    auto relocations = elf.relas(section);
    if (!relocations)
      return relocations.takeError();
    for (const ElfFile::Elf_Rela &relocation : *relocations)
      if (Error error = relocate(relocation, *symbols, kernel))
        return error;
  }
  for (const Symbol &symbol : *symbols)
    if (symbol.defined && symbol.name == symbolName)
      return symbol.address;
  return createStringError("the object lacks the kernel descriptor '" +
                           symbolName + "'");
}

/// msgpack::Document does not survive a map key that is itself a container,
/// so check the shape first.
static bool hasOnlyStringKeys(msgpack::Reader &reader, bool isKey = false,
                              unsigned depth = 0) {
  msgpack::Object item;
  if (depth > 16 || !expectedToOptional(reader.read(item)).value_or(false))
    return false;
  if (isKey)
    return item.Kind == msgpack::Type::String;
  bool isMap = item.Kind == msgpack::Type::Map;
  if (isMap || item.Kind == msgpack::Type::Array)
    for (size_t i = 0, e = item.Length * (isMap ? 2 : 1); i < e; ++i)
      if (!hasOnlyStringKeys(reader, isMap && i % 2 == 0, depth + 1))
        return false;
  return true;
}

static DocNode *findField(DocNode &node, StringRef key) {
  if (node.isEmpty() || !node.isMap())
    return nullptr;
  auto found = node.getMap().find(key);
  return found == node.getMap().end() ? nullptr : &found->second;
}

static StringRef getString(DocNode &node, StringRef key) {
  DocNode *field = findField(node, key);
  return field && field->isString() ? field->getString() : "";
}

static std::optional<uint64_t> asNumber(DocNode *node) {
  if (node && node->getKind() == msgpack::Type::UInt)
    return node->getUInt();
  if (node && node->getKind() == msgpack::Type::Int && node->getInt() >= 0)
    return node->getInt();
  return std::nullopt;
}

static std::vector<DocNode> getList(DocNode &node, StringRef key) {
  DocNode *field = findField(node, key);
  if (!field || !field->isArray())
    return {};
  return {field->getArray().begin(), field->getArray().end()};
}

static Expected<DocNode> findKernelEntry(DocNode &root, StringRef name) {
  std::vector<StringRef> names;
  for (DocNode &entry : getList(root, "amdhsa.kernels")) {
    if (getString(entry, ".name") == name)
      return entry;
    names.push_back(getString(entry, ".name"));
  }
  return createStringError("the object has no kernel '" + name + "'; it has " +
                           (names.empty() ? "none" : join(names, ", ")));
}

static Error readKernelEntry(DocNode &entry, Kernel &kernel) {
  auto size = asNumber(findField(entry, ".kernarg_segment_size"));
  if (!size || *size > maxKernargSize)
    return createStringError(
        "the metadata's .kernarg_segment_size is missing or above 1 MiB");
  kernel.kernargSize = *size;
  kernel.maxThreads =
      asNumber(findField(entry, ".max_flat_workgroup_size")).value_or(1024);
  for (DocNode &argument : getList(entry, ".args")) {
    auto offset = asNumber(findField(argument, ".offset"));
    auto bytes = asNumber(findField(argument, ".size"));
    if (!offset || !bytes || *offset > *size || *bytes > *size - *offset)
      return createStringError(
          "the metadata puts an argument outside the kernarg segment");
    kernel.parameters.push_back(
        {getString(argument, ".value_kind").str(), *offset, *bytes});
  }
  std::vector<DocNode> block = getList(entry, ".reqd_workgroup_size");
  if (block.size() == 3) {
    kernel.requiredBlock.emplace();
    for (unsigned i = 0; i < 3; ++i)
      (*kernel.requiredBlock)[i] = asNumber(&block[i]).value_or(0);
  }
  for (DocNode &extent : getList(entry, ".cluster_dims"))
    if (asNumber(&extent).value_or(0) > 1)
      return createStringError("the simulator lacks workgroup clusters");
  return Error::success();
}

/// Hand-written metadata often names no target. The ELF header always does.
static std::string getTargetId(const ElfFile &elf, DocNode &metadata) {
  StringRef named = getString(metadata, "amdhsa.target").split("--").second;
  if (!named.empty())
    return named.str();
  unsigned flags = elf.getHeader().e_flags;
  std::string id = getChipName(flags & ELF::EF_AMDGPU_MACH);
  if ((flags & ELF::EF_AMDGPU_FEATURE_SRAMECC_V4) ==
      ELF::EF_AMDGPU_FEATURE_SRAMECC_OFF_V4)
    id += ":sramecc-";
  if ((flags & ELF::EF_AMDGPU_FEATURE_XNACK_V4) ==
      ELF::EF_AMDGPU_FEATURE_XNACK_ON_V4)
    id += ":xnack+";
  return id;
}

static Error readDescriptor(StringRef targetId, Kernel &kernel) {
  kernel_descriptor_t &descriptor = kernel.descriptor;
  const Segment *segment = kernel.findSegment(kernel.descriptorAddress);
  if (!segment || segment->end - kernel.descriptorAddress < sizeof(descriptor))
    return createStringError("the kernel descriptor lies outside the segments");
  memcpy(&descriptor, &kernel.image[kernel.descriptorAddress],
         sizeof(descriptor));

  bool isWave32 = descriptor.kernel_code_properties &
                  KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32;
  if (Error error =
          findChip(targetId, isWave32 ? 32 : 64).moveInto(kernel.chip))
    return error;
  const Chip &chip = kernel.chip;

  kernel.entry =
      kernel.descriptorAddress + descriptor.kernel_code_entry_byte_offset;
  if (chip.hasPreloadPrologue() &&
      (descriptor.kernarg_preload & KERNARG_PRELOAD_SPEC_LENGTH))
    kernel.entry += 256;
  segment = kernel.findSegment(kernel.entry);
  if (!segment || !segment->executable)
    return createStringError("the kernel's entry lies outside the code");

  unsigned vgprBlocks =
      AMDHSA_BITS_GET(descriptor.compute_pgm_rsrc1,
                      COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT);
  unsigned sgprBlocks =
      AMDHSA_BITS_GET(descriptor.compute_pgm_rsrc1,
                      COMPUTE_PGM_RSRC1_GRANULATED_WAVEFRONT_SGPR_COUNT);
  unsigned accumBlocks = AMDHSA_BITS_GET(descriptor.compute_pgm_rsrc3,
                                         COMPUTE_PGM_RSRC3_GFX90A_ACCUM_OFFSET);
  kernel.numVectorRegisters = (vgprBlocks + 1) * chip.vgprEncodingGranule;
  kernel.numSgprs =
      chip.allocatesSgprs() ? std::min(102u, (sgprBlocks + 1) * 8) : 106;
  kernel.firstAgpr = kernel.numVectorRegisters;
  if (chip.hasAccumulators())
    kernel.firstAgpr = std::min(kernel.firstAgpr, (accumBlocks + 1) * 4);
  return Error::success();
}

Expected<Kernel> gcn::sim::loadKernel(ArrayRef<uint8_t> object,
                                      StringRef name) {
  // LLVM's ELF reader needs aligned bytes, which the caller does not promise.
  std::vector<uint8_t> aligned = object.vec();
  Expected<ElfFile> elf = openElf(toStringRef(aligned));
  if (!elf)
    return elf.takeError();
  Kernel kernel;
  Expected<SmallVector<StringRef>> notes = loadSegments(*elf, kernel);
  if (!notes)
    return notes.takeError();

  // The lists of kernels are joined. The rest is the same in all notes.
  auto join = [](DocNode *known, DocNode added, DocNode key) -> int {
    if (known->getKind() != added.getKind())
      return -1;
    return known->isArray() && key.isString() &&
                   key.getString() == "amdhsa.kernels"
               ? known->getArray().size()
               : 0;
  };
  msgpack::Document metadata;
  for (StringRef note : *notes) {
    msgpack::Reader reader(note);
    if (!hasOnlyStringKeys(reader) || !metadata.readFromBlob(note, false, join))
      return createStringError("the object's metadata is malformed");
  }
  Expected<DocNode> entry = findKernelEntry(metadata.getRoot(), name);
  if (!entry)
    return entry.takeError();
  if (Error error = readKernelEntry(*entry, kernel))
    return error;
  if (Error error = link(*elf, getString(*entry, ".symbol"), kernel)
                        .moveInto(kernel.descriptorAddress))
    return error;

  if (Error error =
          readDescriptor(getTargetId(*elf, metadata.getRoot()), kernel))
    return error;
  return kernel;
}

SmallVector<std::string>
gcn::sim::findSourceLocations(ArrayRef<uint8_t> object,
                              ArrayRef<uint64_t> addresses) {
  SmallVector<std::string> locations(addresses.size());
  std::vector<uint8_t> aligned = object.vec();
  auto file = expectedToOptional(object::ObjectFile::createELFObjectFile(
      MemoryBufferRef(toStringRef(aligned), "object")));
  if (!file)
    return locations;
  // Broken debug information only costs the source lines.
  auto ignore = [](Error error) { consumeError(std::move(error)); };
  auto context = DWARFContext::create(
      **file, DWARFContext::ProcessDebugRelocations::Ignore, nullptr, "",
      ignore, ignore);
  for (auto [address, location] : zip_equal(addresses, locations))
    if (std::optional<DILineInfo> line = context->getLineInfoForAddress(
            {address, object::SectionedAddress::UndefSection},
            {DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath,
             DINameKind::None});
        line && line->Line)
      location =
          (line->FileName + ":" + Twine(line->Line) + ":" + Twine(line->Column))
              .str();
  return locations;
}
