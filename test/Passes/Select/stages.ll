; RUN: gcnc %s --mcpu=gfx942 --isel=native --stop-at=banked -o %t.banked.mlir
; RUN: FileCheck %s --check-prefix=BANKED < %t.banked.mlir
; RUN: gcn-opt %t.banked.mlir --gcn-select --gcn-check | FileCheck %s --check-prefix=SELECTED

; Resuming changes nothing, and neither do MLIR's cleanups or the allocator.
; RUN: gcnc %s --mcpu=gfx942 --isel=native -o %t.hsaco
; RUN: gcnc %t.banked.mlir -o - | cmp - %t.hsaco
; RUN: gcnc %t.banked.mlir --stop-at=selected | gcnc - -o - | cmp - %t.hsaco
; RUN: %run-kernel < %t.hsaco | FileCheck %s
; RUN: gcn-opt %t.banked.mlir --cse --canonicalize=region-simplify=aggressive \
; RUN:   | gcnc - --verify -o - | %run-kernel | FileCheck %s
; RUN: gcnc %t.banked.mlir --regalloc=llvm --verify -o - | %run-kernel | FileCheck %s

; RUN: not gcnc %s --mcpu=gfx942 --isel=native --stop-at=banked --emit=mir 2>&1 \
; RUN:   | FileCheck %s --check-prefix=MIR
; MIR: error: {{.*}}LLVM cannot read the native selector's banked code

; RUN: sed 's/\(g_select.*\)<vgpr/\1<sgpr/' %t.banked.mlir | not gcn-opt --gcn-select 2>&1 \
; RUN:   | FileCheck %s --check-prefix=BANK
; BANK: 'gcn.g_select' cannot be selected natively: its result is scalar, and one of its operands is not
; RUN: sed 's/\(g_mul[^,]*\), %[0-9]*/\1, 3/' %t.banked.mlir | not gcnc - 2>&1 \
; RUN:   | FileCheck %s --check-prefix=CONSTANT
; CONSTANT: 'gcn.g_mul' cannot be selected natively: it takes a value where it has a constant

; Each lane leaves after as many trips as its number, and keeps the counter and
; the boolean of its own last trip, although both are scalar within the loop.
; CHECK: out: 0 1003 6 1009 12 1015 18

; BANKED: stage(banked)
; BANKED: gcn.native
; BANKED: ^bb1(%[[TRIP:[0-9]+]]: !gcn.val<sgpr, s32>, %{{.*}}: !gcn.val<lanemask, s1>
; BANKED: gcn.g_add %[[TRIP]], {{.*}} : !gcn.val<sgpr, s32>
; BANKED: gcn.g_icmp {{.*}} : !gcn.val<lanemask, s1>
; BANKED: gcn.copy %[[TRIP]] : !gcn.val<vgpr, s32>
; BANKED: gcn.si_loop
; BANKED: gcn.si_end_cf
; BANKED-NOT: gcn.g_xor
; BANKED: gcn.g_store
; BANKED: llvm_ir
; BANKED-NOT: phi

; SELECTED: stage(selected)
; SELECTED-NOT: gcn.g_
; SELECTED-NOT: !gcn.val
; SELECTED: gcn.global_store_dword_saddr

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %trip = phi i32 [0, %entry], [%next, %loop]
  %odd = trunc i32 %trip to i1
  %next = add i32 %trip, 1
  %more = icmp ult i32 %trip, %lane
  br i1 %more, label %loop, label %exit
exit:
  %zero = xor i32 %trip, %trip
  %thrice = mul i32 %trip, 3
  %extra = select i1 %odd, i32 1000, i32 %zero
  %sum = add i32 %thrice, %extra
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %at
  ret void
}
