; Lines, inlining and variables survive a stop in every form: the DWARF has the same bytes.

; RUN: gcnc %s %llvm-route --mcpu=gfx942 --emit=obj -o - | llvm-dwarfdump --debug-info --debug-line - \
; RUN:   | FileCheck %s
; RUN: %round-trip %s %llvm-route --mcpu=gfx942 --stages=selected,final --forms=opt,mir
; RUN: %round-trip %s %llvm-route --mcpu=gfx942 --stages=allocated --forms=bytecode,generic

; CHECK:      DW_TAG_variable
; CHECK-NEXT:   DW_AT_location
; CHECK:        DW_AT_name ("slot")
; CHECK:      DW_TAG_inlined_subroutine
; CHECK:        DW_AT_call_line (12)
; CHECK:      Address Line
; CHECK-DAG:  0x{{[0-9a-f]+}} 3 10
; CHECK-DAG:  0x{{[0-9a-f]+}} 13 5

; RUN: gcnc %s %llvm-route --mcpu=gfx942 --stop-at=selected | FileCheck %s --check-prefix=GCN
; GCN: gcn.v_mul_lo_u32_e64 {{.*}} line(3:10
; GCN: gcn.dbg_value

define amdgpu_kernel void @test(ptr addrspace(1) %out) !dbg !3 {
  %slot = alloca i32, addrspace(5)
    #dbg_declare(ptr addrspace(5) %slot, !8, !DIExpression(), !10)
  %lane = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !10
  store volatile i32 %lane, ptr addrspace(5) %slot, !dbg !10
  %x = load volatile i32, ptr addrspace(5) %slot, !dbg !10
  %square = mul i32 %x, %x, !dbg !11
    #dbg_value(i32 %square, !9, !DIExpression(), !10)
  store i32 %square, ptr addrspace(1) %out, !dbg !12
  ret void, !dbg !12
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "square.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "test", file: !1, line: 10, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "square", file: !1, line: 2, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !6)
!6 = !{}
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = !DILocalVariable(name: "slot", scope: !3, type: !7)
!9 = !DILocalVariable(name: "result", scope: !3, type: !7)
!10 = !DILocation(line: 12, column: 3, scope: !3)
!11 = !DILocation(line: 3, column: 10, scope: !4, inlinedAt: !10)
!12 = !DILocation(line: 13, column: 5, scope: !3)
