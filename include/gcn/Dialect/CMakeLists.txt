gcn_tablegen(GCNDialectIncGen Ops.td
  Dialect.h.inc=-gen-dialect-decls Dialect.cpp.inc=-gen-dialect-defs
  Enums.h.inc=-gen-enum-decls Enums.cpp.inc=-gen-enum-defs
  Types.h.inc=-gen-typedef-decls Types.cpp.inc=-gen-typedef-defs
  Attributes.h.inc=-gen-attrdef-decls Attributes.cpp.inc=-gen-attrdef-defs
  Ops.h.inc=-gen-op-decls Ops.cpp.inc=-gen-op-defs)
