//===- CodeObject.cpp - The parts of a linked object ----------------------===//

#include "gcn/Object/CodeObject.h"
#include "gcn/Machine/Chip.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/BinaryFormat/MsgPackDocument.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace llvm;
using namespace gcn;

using File = object::ELF64LEFile;

/// Zeros take no room in a file, so its size does not bound them.
static constexpr uint64_t mostDataBytes = uint64_t{1} << 32;

bool gcn::isRelocatable(StringRef object) {
  return identify_magic(object) == file_magic::elf_relocatable;
}

namespace {
class Reader {
public:
  Reader(const object::ELF64LEObjectFile &object, CodeObject &result)
      : object(object), file(object.getELFFile()), result(result) {}
  Error run();

private:
  Error readTarget();
  Error readSection(const File::Elf_Shdr &section);
  Error readMetadata(const File::Elf_Shdr &section);
  Error readRelocations(const File::Elf_Shdr &section);
  Error readSymbol(object::ELFSymbolRef symbol);
  Error findFunctions();

  const object::ELF64LEObjectFile &object;
  const File &file;
  CodeObject &result;
  CodeObject::Section text = {}, table = {};
  std::map<uint64_t, CodeObject::Function> functions;
};
} // namespace

static bool holds(const CodeObject::Section &section, uint64_t address) {
  return address - section.address < section.size;
}

Error Reader::readTarget() {
  const File::Elf_Ehdr &header = file.getHeader();
  if (header.e_machine != ELF::EM_AMDGPU ||
      header.e_ident[ELF::EI_OSABI] != ELF::ELFOSABI_AMDGPU_HSA)
    return createStringError("it is not for AMDGPU under HSA");
  result.version = header.e_ident[ELF::EI_ABIVERSION] + 2;
  if (result.version < 4 || result.version > 6)
    return createStringError("its version is not 4, 5 or 6");
  // LLVM takes a number that it has not given out for impossible.
  unsigned machine = header.e_flags & ELF::EF_AMDGPU_MACH;
  if (machine != ELF::EF_AMDGPU_MACH_AMDGCN_GFX9_4_GENERIC &&
      (machine < ELF::EF_AMDGPU_MACH_AMDGCN_GFX801 ||
       machine > ELF::EF_AMDGPU_MACH_AMDGCN_GFX1251 ||
       is_contained({0x40u, 0x4bu, 0x4du, 0x50u, 0x56u, 0x57u}, machine)))
    return createStringError("it names no chip from gfx8 on that LLVM knows");
  result.targetId =
      *static_cast<const object::ObjectFile &>(object).tryGetCPUName();
  // Each setting has two bits: unsupported, any, off or on.
  for (auto [shift, name] : {std::pair(10, ":sramecc"), {8, ":xnack"}})
    if (unsigned setting = header.e_flags >> shift & 3; setting >= 2)
      (result.targetId += name) += setting == 2 ? '-' : '+';
  return TargetName::parse(result.targetId, "").moveInto(result.target);
}

/// Whether the next value is like JSON. LLVM's documents take all else for
/// impossible.
static bool isPlain(msgpack::Reader &reader, bool isKey = false,
                    unsigned depth = 0) {
  using msgpack::Type;
  constexpr unsigned deepest = 16;
  msgpack::Object value;
  if (depth > deepest ||
      !expectedToOptional(reader.read(value)).value_or(false))
    return false;
  if (isKey)
    return value.Kind == Type::String && !value.Raw.empty() &&
           all_of(value.Raw,
                  [](char c) { return isAlnum(c) || c == '.' || c == '_'; });
  bool isMap = value.Kind == Type::Map;
  if (!isMap && value.Kind != Type::Array)
    return is_contained({Type::String, Type::Int, Type::UInt, Type::Boolean},
                        value.Kind);
  return all_of(seq(value.Length), [&](size_t) {
    return (!isMap || isPlain(reader, /*isKey=*/true)) &&
           isPlain(reader, /*isKey=*/false, depth + 1);
  });
}

Error Reader::readMetadata(const File::Elf_Shdr &section) {
  Error error = Error::success();
  bool isSound = true;
  for (File::Elf_Note note : file.notes(section, error))
    if (note.getType() == ELF::NT_AMDGPU_METADATA) {
      msgpack::Document document;
      msgpack::Reader reader(note.getDescAsStringRef(4));
      raw_string_ostream out(result.metadata);
      isSound &=
          result.metadata.empty() && isPlain(reader) &&
          document.readFromBlob(note.getDescAsStringRef(4), /*Multi=*/false) &&
          document.getRoot().isMap();
      if (isSound)
        document.toYAML(out);
    }
  if (error || isSound)
    return error;
  return createStringError("its metadata is damaged, or in several parts");
}

Error Reader::readRelocations(const File::Elf_Shdr &section) {
  auto relocations = file.relas(section);
  auto symbols = file.getSection(section.sh_link);
  if (Error error = joinErrors(relocations.takeError(), symbols.takeError()))
    return error;
  for (const File::Elf_Rela &relocation : *relocations) {
    if (!holds(table, relocation.r_offset) || !relocation.getSymbol(false))
      return createStringError("its data holds addresses");
    auto symbol = file.getRelocationSymbol(relocation, *symbols);
    auto names = file.getStringTableForSymtab(**symbols);
    if (Error error = joinErrors(symbol.takeError(), names.takeError()))
      return error;
    if (Error error = (*symbol)->getName(*names).moveInto(
            result.addressTable[relocation.r_offset]))
      return error;
  }
  return Error::success();
}

Error Reader::readSection(const File::Elf_Shdr &header) {
  if (header.sh_type == ELF::SHT_NOTE)
    return readMetadata(header);
  if (!(header.sh_flags & ELF::SHF_ALLOC) ||
      (header.sh_type != ELF::SHT_PROGBITS &&
       header.sh_type != ELF::SHT_NOBITS))
    return Error::success();
  CodeObject::Section section{"", header.sh_addr, header.sh_size,
                              std::max<uint64_t>(header.sh_addralign, 1),
                              bool(header.sh_flags & ELF::SHF_WRITE)};
  ArrayRef<uint8_t> bytes;
  if (Error error = file.getSectionName(header).moveInto(section.name))
    return error;
  if (header.sh_type == ELF::SHT_PROGBITS)
    if (Error error = file.getSectionContents(header).moveInto(bytes))
      return error;
  section.bytes = toStringRef(bytes);
  if (section.size > mostDataBytes || !isPowerOf2_64(section.alignment) ||
      section.alignment > 1 << 16)
    return createStringError("a section has an absurd size or alignment");
  if (header.sh_flags & ELF::SHF_EXECINSTR) {
    if (text.size || section.bytes.size() != section.size)
      return createStringError("its code is not in one section");
    text = section;
  } else if (section.name == ".got") {
    table = section;
  } else if (section.name != ".relro_padding" && section.name != ".eh_frame") {
    result.data.push_back(section);
  }
  return Error::success();
}

Error Reader::readSymbol(object::ELFSymbolRef entry) {
  CodeObject::Symbol symbol{"", 0, entry.getSize(), entry.getBinding(),
                            uint8_t(entry.getOther() & 3)};
  if (Error error = joinErrors(entry.getName().moveInto(symbol.name),
                               entry.getAddress().moveInto(symbol.address)))
    return error;
  if (symbol.name.empty() || (entry.getELFType() != ELF::STT_FUNC &&
                              entry.getELFType() != ELF::STT_OBJECT &&
                              symbol.binding == ELF::STB_LOCAL))
    return Error::success();
  if (any_of(symbol.name,
             [](char c) { return !isPrint(c) || c == '"' || c == '\\'; }))
    return createStringError("a symbol has a name that assembly cannot spell");
  if (holds(text, symbol.address) && entry.getELFType() == ELF::STT_FUNC)
    functions.try_emplace(symbol.address, CodeObject::Function{symbol});
  for (CodeObject::Section &section : result.data)
    if (holds(section, symbol.address))
      section.symbols.push_back(symbol);
  return Error::success();
}

Error Reader::findFunctions() {
  for (CodeObject::Section &section : result.data) {
    stable_sort(section.symbols, [](const auto &a, const auto &b) {
      return a.address < b.address;
    });
    for (CodeObject::Symbol symbol : section.symbols) {
      if (!symbol.name.consume_back(".kd"))
        continue;
      amdhsa::kernel_descriptor_t descriptor;
      StringRef bytes = section.bytes.substr(symbol.address - section.address,
                                             sizeof descriptor);
      if (bytes.size() < sizeof descriptor)
        return createStringError("the descriptor of '" + symbol.name +
                                 "' is cut short");
      memcpy(&descriptor, bytes.data(), sizeof descriptor);
      symbol.address += descriptor.kernel_code_entry_byte_offset;
      symbol.size = 0;
      CodeObject::Function &kernel =
          functions.try_emplace(symbol.address, CodeObject::Function{symbol})
              .first->second;
      if (!holds(text, symbol.address) || kernel.name != symbol.name)
        return createStringError("the descriptor of '" + symbol.name +
                                 "' does not lead to its code");
      kernel.descriptor = descriptor;
    }
  }
  uint64_t end = text.address + text.size;
  for (CodeObject::Function &function : reverse(make_second_range(functions))) {
    uint64_t room = std::exchange(end, function.address) - function.address;
    function.code =
        text.bytes.substr(function.address - text.address,
                          function.size ? std::min(function.size, room) : room);
  }
  append_range(result.functions, make_second_range(functions));
  auto kernel = find_if(result.functions, [](const auto &function) {
    return function.descriptor;
  });
  if (kernel != result.functions.end() &&
      cantFail(Chip::get(result.target.chip)).getLanes() == 32 &&
      !(kernel->descriptor->kernel_code_properties &
        amdhsa::KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32))
    result.target.features += result.target.features.empty()
                                  ? "+wavefrontsize64"
                                  : ",+wavefrontsize64";
  return functions.empty() ? createStringError("it defines no function")
                           : Error::success();
}

Error Reader::run() {
  File::Elf_Shdr_Range sections;
  if (Error error =
          joinErrors(readTarget(), file.sections().moveInto(sections)))
    return error;
  for (const File::Elf_Shdr &section : sections)
    if (Error error = readSection(section))
      return error;
  for (const File::Elf_Shdr &section : sections)
    if (section.sh_type == ELF::SHT_RELA && section.sh_flags & ELF::SHF_ALLOC)
      if (Error error = readRelocations(section))
        return error;
  for (object::ELFSymbolRef symbol : object.symbols().empty()
                                         ? object.getDynamicSymbolIterators()
                                         : object.symbols())
    if (Error error = readSymbol(symbol))
      return error;
  return findFunctions();
}

Expected<CodeObject> CodeObject::read(StringRef bytes) {
  CodeObject result;
  auto readAll = [&]() -> Error {
    if (object::getElfArchType(bytes) !=
        std::pair<uint8_t, uint8_t>(ELF::ELFCLASS64, ELF::ELFDATA2LSB))
      return createStringError("it is not for AMDGPU under HSA");
    auto object = object::ELF64LEObjectFile::create({bytes, ""});
    return object ? Reader(*object, result).run() : object.takeError();
  };
  if (Error error = readAll())
    return createStringError("cannot read this code object: " +
                             toString(std::move(error)));
  return result;
}
