//===- Data.cpp - All of an object but its code ---------------------------===//

#include "Lift.h"
#include "gcn/Machine/Opcodes.h"
#include "gcn/Object/Assembly.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace gcn;

using Descriptor = amdhsa::kernel_descriptor_t;
static constexpr size_t entryOffset =
    offsetof(Descriptor, kernel_code_entry_byte_offset);

std::string lift::getSectionSymbol(unsigned index) {
  return formatv("gcn.data{0}", index);
}

static void printBytes(StringRef bytes, raw_ostream &out) {
  constexpr unsigned bytesInLine = 32;
  while (!bytes.empty()) {
    size_t zeros = std::min(bytes.find_first_not_of('\0'), bytes.size());
    bool isEmpty = zeros >= bytesInLine || zeros == bytes.size();
    StringRef line = bytes.take_front(isEmpty ? zeros : bytesInLine);
    if (isEmpty)
      out << ".zero " << zeros << '\n';
    else
      out << formatv(".byte {0:@[d]}\n",
                     make_range(line.bytes_begin(), line.bytes_end()));
    bytes = bytes.drop_front(line.size());
  }
}

static void printSymbol(const CodeObject::Symbol &symbol, raw_ostream &out) {
  std::string name = quoteSymbol(symbol.name);
  if (symbol.binding != ELF::STB_LOCAL)
    out << (symbol.binding == ELF::STB_WEAK ? ".weak " : ".globl ") << name
        << '\n';
  if (symbol.visibility != ELF::STV_DEFAULT)
    out << (symbol.visibility == ELF::STV_PROTECTED ? ".protected "
                                                    : ".hidden ")
        << name << '\n';
  out << formatv(".type {0},@object\n.size {0}, {1}\n{0}:\n", name,
                 symbol.size);
}

static std::string getHeader(const CodeObject &object) {
  return formatv(
      ".amdgcn_target \"{0}--{1}\"\n.amdhsa_code_object_version {2}\n",
      hsaTriple, object.targetId, object.version);
}

static void printDescriptor(const CodeObject::Symbol &symbol, StringRef bytes,
                            raw_ostream &out) {
  Descriptor descriptor;
  memcpy(&descriptor, bytes.data(), sizeof descriptor);
  auto field = [&](StringRef directive, uint64_t value, StringRef name) {
    out << formatv("{0} {1:x} ; {2}\n", directive, value, name);
  };
  auto reserved = [&](ArrayRef<uint8_t> unnamed) {
    printBytes(toStringRef(unnamed), out);
  };
  field(".long", descriptor.group_segment_fixed_size,
        "group_segment_fixed_size");
  field(".long", descriptor.private_segment_fixed_size,
        "private_segment_fixed_size");
  field(".long", descriptor.kernarg_size, "kernarg_size");
  reserved(descriptor.reserved0);
  out << formatv(".quad {0}@rel64+{1} ; kernel_code_entry_byte_offset\n",
                 quoteSymbol(symbol.name.drop_back(strlen(".kd"))),
                 entryOffset);
  reserved(descriptor.reserved1);
  field(".long", descriptor.compute_pgm_rsrc3, "compute_pgm_rsrc3");
  field(".long", descriptor.compute_pgm_rsrc1, "compute_pgm_rsrc1");
  field(".long", descriptor.compute_pgm_rsrc2, "compute_pgm_rsrc2");
  field(".short", descriptor.kernel_code_properties, "kernel_code_properties");
  field(".short", descriptor.kernarg_preload, "kernarg_preload");
  reserved(descriptor.reserved3);
}

static void printSection(const CodeObject::Section &section, unsigned index,
                         raw_ostream &out) {
  out << formatv(".section {0},\"{1}\",@{2}\n.p2align {3}\n{4}:\n",
                 quoteSymbol(section.name), section.isWritable ? "aw" : "a",
                 section.bytes.empty() ? "nobits" : "progbits",
                 Log2_64(section.alignment), lift::getSectionSymbol(index));
  uint64_t done = 0;
  auto printUpTo = [&](uint64_t end) {
    if (section.bytes.empty() && end > done)
      out << ".zero " << end - done << '\n';
    printBytes(section.bytes.slice(done, end), out);
    done = std::max(done, end);
  };
  for (const CodeObject::Symbol &symbol : section.symbols) {
    printUpTo(symbol.address - section.address);
    printSymbol(symbol, out);
    if (symbol.name.ends_with(".kd")) {
      printDescriptor(
          symbol, section.bytes.substr(symbol.address - section.address), out);
      done += sizeof(Descriptor);
    }
  }
  printUpTo(section.size);
}

std::string lift::printData(const CodeObject &object) {
  std::string text = getHeader(object);
  raw_string_ostream out(text);
  for (auto [index, section] : enumerate(object.data))
    printSection(section, index, out);
  if (!object.metadata.empty())
    out << ".amdgpu_metadata\n" << object.metadata << ".end_amdgpu_metadata\n";
  return text;
}
