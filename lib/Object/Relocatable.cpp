//===- Relocatable.cpp - Whether an object is fit to link -----------------===//

#include "gcn/Object/CodeObject.h"

#include "llvm/Object/ELFObjectFile.h"

using namespace llvm;
using namespace llvm::ELF;

using File = object::ELF64LEFile;

/// The linker lays out its whole result in memory, zeros included.
static constexpr uint64_t mostBytes = uint64_t{1} << 32,
                          mostAlignment = 1 << 16;

static Error require(bool holds, const Twine &part) {
  return holds ? Error::success() : createStringError(part + " is damaged");
}

static Error checkSymbols(const File &file, File::Elf_Shdr_Range sections,
                          const File::Elf_Shdr &table) {
  auto symbols = file.symbols(&table);
  auto names = file.getStringTableForSymtab(table);
  if (Error error = joinErrors(symbols.takeError(), names.takeError()))
    return error;
  for (auto [index, symbol] : enumerate(*symbols)) {
    unsigned home = symbol.st_shndx;
    bool isPlaced =
        home == SHN_ABS || home == SHN_UNDEF ||
        (home < sections.size() &&
         is_contained({SHT_PROGBITS, SHT_NOBITS, SHT_NOTE, SHT_GROUP},
                      sections[home].sh_type) &&
         symbol.st_value <= sections[home].sh_size);
    if (!isPlaced || symbol.st_name >= names->size() ||
        symbol.getType() > STT_FILE || symbol.getBinding() > STB_WEAK ||
        (symbol.getBinding() == STB_LOCAL) != (index < table.sh_info))
      return require(false, "symbol " + Twine(index));
  }
  return Error::success();
}

static Error checkRelocations(const File &file, const File::Elf_Shdr &table) {
  auto relocations = file.relas(table);
  auto symbols = file.getSection(table.sh_link);
  auto patched = file.getSection(table.sh_info);
  if (Error error =
          joinErrors(joinErrors(relocations.takeError(), symbols.takeError()),
                     patched.takeError()))
    return error;
  uint64_t size = (*patched)->sh_size;
  auto isSound = [&](const File::Elf_Rela &relocation) {
    unsigned type = relocation.getType(false);
    unsigned bytes = type == R_AMDGPU_ABS64 || type == R_AMDGPU_REL64 ? 8 : 4;
    return type <= R_AMDGPU_REL16 && relocation.r_offset < size &&
           size - relocation.r_offset >= bytes &&
           relocation.getSymbol(false) <
               (*symbols)->sh_size / sizeof(File::Elf_Sym);
  };
  return require((*symbols)->sh_type == SHT_SYMTAB &&
                     (*patched)->sh_type == SHT_PROGBITS &&
                     all_of(*relocations, isSound),
                 "a table of relocations");
}

static Error checkSection(const File &file, File::Elf_Shdr_Range sections,
                          const File::Elf_Shdr &section) {
  constexpr uint64_t knownFlags = SHF_WRITE | SHF_ALLOC | SHF_EXECINSTR |
                                  SHF_MERGE | SHF_STRINGS | SHF_INFO_LINK |
                                  SHF_GROUP | SHF_EXCLUDE | SHF_GNU_RETAIN;
  if (Error error =
          joinErrors(file.getSectionName(section).takeError(),
                     require(section.sh_size < mostBytes &&
                                 section.sh_addralign <= mostAlignment &&
                                 !(section.sh_flags & ~knownFlags),
                             "a section's header")))
    return error;
  if (section.sh_type != SHT_NOBITS)
    if (Error error = file.getSectionContents(section).takeError())
      return error;
  if (section.sh_type == SHT_SYMTAB)
    return checkSymbols(file, sections, section);
  if (section.sh_type == SHT_RELA)
    return checkRelocations(file, section);
  return require(is_contained({SHT_NULL, SHT_PROGBITS, SHT_NOBITS, SHT_STRTAB,
                               SHT_NOTE, SHT_GROUP, SHT_LLVM_ADDRSIG},
                              section.sh_type),
                 "a section's type");
}

Error gcn::checkRelocatable(StringRef object) {
  auto checkAll = [&]() -> Error {
    if (object::getElfArchType(object) !=
        std::pair<uint8_t, uint8_t>(ELFCLASS64, ELFDATA2LSB))
      return createStringError("it is not for AMDGPU under HSA");
    Expected<File> file = File::create(object);
    if (!file)
      return file.takeError();
    if (file->getHeader().e_machine != EM_AMDGPU)
      return createStringError("it is not for AMDGPU under HSA");
    File::Elf_Shdr_Range sections;
    if (Error error = file->sections().moveInto(sections))
      return error;
    for (const File::Elf_Shdr &section : sections)
      if (Error error = checkSection(*file, sections, section))
        return error;
    return Error::success();
  };
  if (Error error = checkAll())
    return createStringError("cannot read this object: " +
                             toString(std::move(error)));
  return Error::success();
}
