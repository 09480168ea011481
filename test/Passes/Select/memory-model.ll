; One wave writes a word, and another reads it after they have synchronised. The reader has
; written nothing itself, yet its load may not rise, merge upwards or use the scalar cache.
; test/Bridge/Errata/waits.ll has the waits that LLVM loses.
; DEFINE: %{flags} =
; DEFINE: %{check} = gcnc %s %{flags} --verify -o %t \
; DEFINE:   && %run-kernel barrier --threads=128 < %t | FileCheck %s \
; DEFINE:   && %run-kernel flag --threads=128 < %t | FileCheck %s \
; DEFINE:   && %run-kernel neighbour --threads=128 < %t | FileCheck %s \
; DEFINE:   && %run-kernel device --groups=2 < %t | FileCheck %s
; REDEFINE: %{flags} = --mcpu=gfx942 --isel=native
; RUN: %{check}
; REDEFINE: %{flags} = --mcpu=gfx1100 --isel=native
; RUN: %{check}
; REDEFINE: %{flags} = --mcpu=gfx1201 %llvm-route
; RUN: %{check}
; REDEFINE: %{flags} = --mcpu=gfx1250
; RUN: %{check}

; CHECK: out: 42 901

; gcn-run objects to the code without each rule. llc makes it, from an edited copy of this file.
; DEFINE: %{edit} =
; DEFINE: %{chip} = gfx942
; DEFINE: %{unfixed} = sed -e '%{edit}' %s \
; DEFINE:   | llc -mtriple=amdgcn-amd-amdhsa -mcpu=%{chip} -filetype=obj -o %t.o \
; DEFINE:   && ld.lld -shared %t.o -o - | not %run-kernel
; RUN: %{unfixed} barrier --threads=128 2>&1 | FileCheck %s --check-prefix=STALE
; REDEFINE: %{edit} = s/ ; never scalar$/, !amdgpu.noclobber !{}/
; RUN: %{unfixed} flag --threads=128 2>&1 | FileCheck %s --check-prefix=STALE
; REDEFINE: %{edit} = /; never rises$/d; s/; risen: //
; RUN: %{unfixed} neighbour --threads=128 2>&1 | FileCheck %s --check-prefix=RISEN
; REDEFINE: %{edit} =
; REDEFINE: %{chip} = gfx1250
; RUN: %{unfixed} device --groups=2 2>&1 | FileCheck %s --check-prefix=RELEASE

; STALE: fault: race: a read {{.*}} by another wave: the scalar cache may serve the read
; RISEN: fault: race: a read {{.*}} by another wave: no barrier or flag orders them
; RELEASE: fault: race: a read {{.*}} by another workgroup: that one's release lacks a write-back

; What no thread writes stays scalar.
; RUN: gcnc %s --mcpu=gfx942 --isel=native --emit=asm | FileCheck %s --check-prefix=SCALAR

@ready = internal addrspace(3) global i32 poison

define internal void @synchronize() alwaysinline convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

define internal i1 @isFirstWave() alwaysinline convergent {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = call i32 @llvm.amdgcn.readfirstlane(i32 %id)
  %is = icmp eq i32 %first, 0
  ret i1 %is
}

define amdgpu_kernel void @barrier(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %box = getelementptr i32, ptr addrspace(1) %out, i32 16
  %writes = call i1 @isFirstWave()
  %early = load i32, ptr addrspace(1) %box
  %ready = icmp ne i32 %early, 0
  call void @synchronize()
  %gives = and i1 %writes, %ready
  br i1 %gives, label %writer, label %reader

writer:
  store i32 42, ptr addrspace(1) %box
  call void @synchronize()
  ret void

reader:
  call void @synchronize()
  %value = load i32, ptr addrspace(1) %box
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @flag(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %box = getelementptr i32, ptr addrspace(1) %out, i32 16
  %writes = call i1 @isFirstWave()
  %early = load i32, ptr addrspace(1) %box
  store atomic i32 %early, ptr addrspace(3) @ready syncscope("workgroup") monotonic, align 4
  call void @synchronize()
  br i1 %writes, label %writer, label %poll

writer:
  store i32 42, ptr addrspace(1) %box
  store atomic i32 1, ptr addrspace(3) @ready syncscope("workgroup") release, align 4
  ret void

poll:
  %seen = load atomic i32, ptr addrspace(3) @ready syncscope("workgroup") acquire, align 4
  %waits = icmp ne i32 %seen, 1
  br i1 %waits, label %poll, label %reader

reader:
  %value = load i32, ptr addrspace(1) %box ; never scalar
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @neighbour(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %box = getelementptr i32, ptr addrspace(1) %out, i32 16
  %writes = call i1 @isFirstWave()
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = and i32 %id, 7
  %even = getelementptr inbounds [2 x i32], ptr addrspace(1) %box, i32 %lane
  %odd = getelementptr inbounds i8, ptr addrspace(1) %even, i64 4
  br i1 %writes, label %writer, label %reader

writer:
  %twice = shl i32 %lane, 1
  %new = add i32 %twice, 958
  store i32 %new, ptr addrspace(1) %odd
  call void @synchronize()
  ret void

reader:
  %before = load i32, ptr addrspace(1) %even, align 8
  ; risen: %after = load i32, ptr addrspace(1) %odd
  call void @synchronize()
  %after = load i32, ptr addrspace(1) %odd ; never rises
  %difference = sub i32 %after, %before
  store i32 %difference, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @device(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %box = getelementptr i32, ptr addrspace(1) %out, i32 16
  %flag = getelementptr i32, ptr addrspace(1) %out, i32 17
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %writes = icmp eq i32 %group, 0
  br i1 %writes, label %writer, label %poll

writer:
  store i32 42, ptr addrspace(1) %box
  store atomic i32 1, ptr addrspace(1) %flag syncscope("agent") release, align 4
  ret void

poll:
  %seen = load atomic i32, ptr addrspace(1) %flag syncscope("agent") acquire, align 4
  %waits = icmp ne i32 %seen, 1
  br i1 %waits, label %poll, label %reader

reader:
  %value = load i32, ptr addrspace(1) %box
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; SCALAR-LABEL: {{^}}only_lds_changes:
; SCALAR: s_barrier
; SCALAR-NOT: global_load
; SCALAR: s_endpgm
define amdgpu_kernel void @only_lds_changes(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(3) @ready
  call void @synchronize()
  %value = load i32, ptr addrspace(1) %in
  store i32 %value, ptr addrspace(1) %out
  ret void
}
