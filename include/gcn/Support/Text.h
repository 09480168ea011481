//===- Text.h - Text as editors save it -------------------------*- C++ -*-===//

#ifndef GCN_SUPPORT_TEXT_H
#define GCN_SUPPORT_TEXT_H

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace gcn {

/// UTF-8 without a byte-order mark, from UTF-8 or UTF-16.
inline llvm::Expected<std::string> decodeText(llvm::StringRef bytes) {
  bytes.consume_front("\xef\xbb\xbf");
  llvm::ArrayRef<char> units(bytes.data(), bytes.size());
  if (!llvm::hasUTF16ByteOrderMark(units))
    return bytes.str();
  std::string text;
  if (!llvm::convertUTF16ToUTF8String(units, text))
    return llvm::createStringError("this is not valid UTF-16");
  return text;
}

inline llvm::Expected<std::string> readText(const llvm::Twine &path) {
  auto file = llvm::MemoryBuffer::getFile(path);
  llvm::Expected<std::string> text =
      file ? decodeText((*file)->getBuffer())
           : llvm::errorCodeToError(file.getError());
  if (!text)
    return llvm::createFileError(path, text.takeError());
  return text;
}

} // namespace gcn

#endif // GCN_SUPPORT_TEXT_H
