; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj %s -o %t.o
; RUN: ld.lld -shared %t.o -o %t.hsaco
; RUN: echo '{"kernel": "test", "grid": [1], "block": [1], "args": [{"null": true}]}' > %t.json
; RUN: not gcn-run %t.hsaco %t.json 2>&1 | FileCheck %s

; CHECK:      fault: bad-access: a write of 4 bytes
; CHECK-NEXT:   at 0x{{.*}}: global_store_dword
; CHECK-NEXT:   in wave 0 (workgroup 0, 0, 0), lane 0
; CHECK-NEXT:   from kernel.mlir:12:5
define amdgpu_kernel void @test(ptr addrspace(1) %out) !dbg !3 {
  store i32 7, ptr addrspace(1) %out, !dbg !DILocation(line: 12, column: 5, scope: !3)
  ret void, !dbg !DILocation(line: 13, column: 5, scope: !3)
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "kernel.mlir", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "test", file: !1, type: !DISubroutineType(types: !{}),
                            spFlags: DISPFlagDefinition, unit: !0)
