; A whole-wave result may be a scalar, also one that a loop has carried. Three lanes are active, and
; each inactive one counts 1.
; DEFINE: %{route} = --regalloc=native
; DEFINE: %{check} = gcnc %s --mcpu=gfx942 --isel=native %{route} --verify -o %t \
; DEFINE:   && %run-kernel --threads=3 < %t | FileCheck %s \
; DEFINE:   && %run-kernel --threads=3 looped < %t | FileCheck %s --check-prefix=LOOP
; RUN: %{check}
; REDEFINE: %{route} = --regalloc=llvm
; RUN: %{check}

; CHECK: out: 103 901
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = add i32 %id, 100
  %all = call i32 @llvm.amdgcn.set.inactive(i32 %own, i32 1)
  %below = call i32 @llvm.amdgcn.update.dpp(i32 0, i32 %all, i32 u0x111, i32 15, i32 15, i1 false)
  %pair = add i32 %all, %below
  %fourth = call i32 @llvm.amdgcn.readlane(i32 %pair, i32 3)
  %result = call i32 @llvm.amdgcn.strict.wwm(i32 %fourth)
  store i32 %result, ptr addrspace(1) %out
  ret void
}

; Lanes 0 to 4 give 3 * (100 + 101 + 102 + 1 + 1).
; LOOP: out: 915 901
define amdgpu_kernel void @looped(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = add i32 %id, 100
  %all = call i32 @llvm.amdgcn.set.inactive(i32 %own, i32 1)
  %tripled = mul i32 %all, 3
  br label %loop
loop:
  %lane = phi i32 [0, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%more, %loop]
  %one = call i32 @llvm.amdgcn.readlane(i32 %tripled, i32 %lane)
  %more = add i32 %sum, %one
  %next = add i32 %lane, 1
  %again = icmp ult i32 %next, 6
  br i1 %again, label %loop, label %done
done:
  %result = call i32 @llvm.amdgcn.strict.wwm(i32 %sum)
  store i32 %result, ptr addrspace(1) %out
  ret void
}
