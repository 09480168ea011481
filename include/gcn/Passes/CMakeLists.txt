gcn_tablegen(GCNPassesIncGen Passes.td Passes.h.inc=-gen-pass-decls=-name=Machine)
