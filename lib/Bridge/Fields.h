//===- Fields.h - Structs as dictionaries -----------------------*- C++ -*-===//
//
// A struct lists its fields once, in `map(io)`, for both directions. A field
// that has its default value is left out.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_BRIDGE_FIELDS_H
#define GCN_LIB_BRIDGE_FIELDS_H

#include "mlir/IR/Builders.h"

namespace gcn {

class FieldWriter {
public:
  template <typename T>
  static mlir::DictionaryAttr write(mlir::MLIRContext *context, T value) {
    FieldWriter writer(context);
    value.map(writer);
    return writer.entries.getDictionary(context);
  }

  template <typename T>
  void operator()(llvm::StringRef name, T &value, T byDefault = T()) {
    if (value != byDefault)
      entries.append(name, convert(value));
  }
  template <typename T>
  void operator()(llvm::StringRef name, std::vector<T> &values) {
    llvm::SmallVector<mlir::Attribute> elements;
    for (T &value : values)
      elements.push_back(convert(value));
    if (!elements.empty())
      entries.append(name, builder.getArrayAttr(elements));
  }

private:
  explicit FieldWriter(mlir::MLIRContext *context) : builder(context) {}

  template <typename T>
  mlir::Attribute convert(T &value) {
    if constexpr (std::is_same_v<T, bool>)
      return builder.getBoolAttr(value);
    else if constexpr (std::is_integral_v<T>)
      return builder.getI64IntegerAttr(value);
    else if constexpr (std::is_same_v<T, std::string>)
      return builder.getStringAttr(value);
    else
      return write(builder.getContext(), value);
  }

  mlir::Builder builder;
  mlir::NamedAttrList entries;
};

class FieldReader {
public:
  /// The name of a field that is unknown or has the wrong type, if there is
  /// one.
  template <typename T>
  static std::optional<std::string> read(mlir::DictionaryAttr entries,
                                         T &value) {
    FieldReader reader(entries);
    value.map(reader);
    if (!reader.wrong && !reader.unread.empty())
      return reader.unread.begin()->getName().str();
    return reader.wrong;
  }

  template <typename T>
  void operator()(llvm::StringRef name, T &value, T = T()) {
    if (mlir::Attribute attr = unread.erase(name);
        attr && !convert(attr, value))
      wrong = name.str() + (wrong ? "." + *wrong : "");
  }

private:
  explicit FieldReader(mlir::DictionaryAttr entries) : unread(entries) {}

  template <typename T>
  bool convert(mlir::Attribute attr, std::vector<T> &values) {
    auto array = llvm::dyn_cast<mlir::ArrayAttr>(attr);
    return array && llvm::all_of(array, [&](mlir::Attribute element) {
             return convert(element, values.emplace_back());
           });
  }
  template <typename T>
  bool convert(mlir::Attribute attr, T &value) {
    if constexpr (std::is_integral_v<T>) {
      auto integer = llvm::dyn_cast<mlir::IntegerAttr>(attr);
      std::optional<int64_t> number =
          integer ? integer.getValue().trySExtValue() : std::nullopt;
      value = static_cast<T>(number.value_or(0));
      return number &&
             (std::is_same_v<T, bool> ? llvm::isa<mlir::BoolAttr>(attr)
                                      : int64_t(value) == *number);
    } else if constexpr (std::is_same_v<T, std::string>) {
      auto text = llvm::dyn_cast<mlir::StringAttr>(attr);
      value = text ? text.str() : "";
      return text != nullptr;
    } else {
      auto entries = llvm::dyn_cast<mlir::DictionaryAttr>(attr);
      if (entries && !wrong)
        wrong = read(entries, value);
      return entries && !wrong;
    }
  }

  mlir::NamedAttrList unread;
  std::optional<std::string> wrong;
};

} // namespace gcn

#endif // GCN_LIB_BRIDGE_FIELDS_H
