; The waits that LLVM 22 loses. gcn-run objects to llc's code, and not to ours on either route.

; RUN: split-file %s %t
; DEFINE: %{file} =
; DEFINE: %{chip} =
; DEFINE: %{launch} =
; DEFINE: %{check} = \
; DEFINE:   llc %t/%{file} -mtriple=amdgcn-amd-amdhsa -mcpu=%{chip} -filetype=obj -o %t/llc.o \
; DEFINE:   && ld.lld -shared %t/llc.o -o - | not %run-kernel %{launch} 2>&1 \
; DEFINE:     | FileCheck %t/%{file} --check-prefix=LLC \
; DEFINE:   && gcnc %t/%{file} --mcpu=%{chip} -o - | %run-kernel %{launch} | FileCheck %t/%{file} \
; DEFINE:   && gcnc %t/%{file} --mcpu=%{chip} %llvm-route -o - | %run-kernel %{launch} \
; DEFINE:     | FileCheck %t/%{file}

; REDEFINE: %{file} = loop.ll
; REDEFINE: %{launch} = --threads=128
; REDEFINE: %{chip} = gfx942
; RUN: %{check}
; REDEFINE: %{chip} = gfx1100
; RUN: %{check}
; REDEFINE: %{chip} = gfx1201
; RUN: %{check}

; REDEFINE: %{file} = write-back.ll
; REDEFINE: %{launch} = --groups=2
; REDEFINE: %{chip} = gfx942
; RUN: %{check}

; REDEFINE: %{file} = scalar-at-barrier.ll
; REDEFINE: %{launch} = --threads=64
; REDEFINE: %{chip} = gfx1201
; RUN: %{check}
; RUN: gcnc %t/scalar-at-store.ll --mcpu=gfx942 --emit=asm | FileCheck %t/scalar-at-store.ll

; REDEFINE: %{launch} =
; REDEFINE: %{chip} = gfx950
; REDEFINE: %{file} = load-into-lds.ll
; RUN: %{check}
; REDEFINE: %{file} = miscounted.ll
; RUN: %{check}

; RUN: gcnc %t/write-back.ll --mcpu=gfx1250 --emit=asm \
; RUN:   | FileCheck %t/write-back.ll --check-prefix=GFX1250

; RUN: gcnc %t/assembly.ll --mcpu=gfx1100 --emit=asm | FileCheck %t/assembly.ll

;--- assembly.ll
; LLVM does not know that the assembly is in flight.
; CHECK: ds_store_b32
; CHECK: s_waitcnt {{.*}}lgkmcnt(0)
; CHECK: s_barrier
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @test() {
  call void asm sideeffect "ds_store_b32 $0, $0", "v,~{memory}"(i32 0)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  ret void
}

;--- scalar-at-barrier.ll
; The other wave overwrites what the scalar load has yet to read.
; LLC: fault: race: {{.*}} kmcnt
; CHECK: out: 900 901 902
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = load i32, ptr addrspace(1) %out
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %lane = and i32 %id, 31
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  %new = add i32 %old, %lane
  store i32 %new, ptr addrspace(1) %to
  ret void
}

;--- scalar-at-store.ll
; The first store overwrites what the scalar load has yet to read.
; CHECK: s_load_dword s{{[0-9]+}},
; CHECK-NOT: global_store
; CHECK: s_waitcnt lgkmcnt(0)
; CHECK-COUNT-2: global_store
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = load i32, ptr addrspace(1) %out
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store volatile i32 1, ptr addrspace(1) %to
  store volatile i32 %old, ptr addrspace(1) %to
  ret void
}

;--- loop.ll
; The fence must wait for the store of the trip before.
; LLC: fault: race: {{.*}} of LDS
; CHECK: out: 67 68 69
target triple = "amdgcn-amd-amdhsa"

@ring = internal addrspace(3) global [2 x [128 x i32]] poison

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %id, 64
  %hundred = load i32, ptr addrspace(1) %in
  %trips = sub i32 %hundred, 97
  %first = getelementptr i32, ptr addrspace(3) @ring, i32 %id
  store i32 %id, ptr addrspace(3) %first
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %loop

loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %old = and i32 %trip, 1
  %new = xor i32 %old, 1
  %from = getelementptr [128 x i32], ptr addrspace(3) @ring, i32 %old, i32 %other
  %value = load i32, ptr addrspace(3) %from
  %sum = add i32 %value, 1
  %to = getelementptr [128 x i32], ptr addrspace(3) @ring, i32 %new, i32 %id
  store i32 %sum, ptr addrspace(3) %to
  %next = add i32 %trip, 1
  %more = icmp ult i32 %next, %trips
  br i1 %more, label %loop, label %done

done:
  %reports = icmp ult i32 %id, 32
  br i1 %reports, label %report, label %end

report:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %slot
  br label %end

end:
  ret void
}

;--- write-back.ll
; The first workgroup has nothing but the write-back in flight when it sets the flag.
; LLC: fault: race: {{.*}}
; CHECK: out: 7 7 7

; GFX1250-DAG: s_wait_storecnt 0x0{{[[:space:]]+}}global_wb scope:SCOPE_DEV
; GFX1250-DAG: global_inv scope:SCOPE_DEV{{[[:space:]]+}}s_wait_loadcnt 0x0
target triple = "amdgcn-amd-amdhsa"

@data = protected addrspace(1) global [32 x i32] zeroinitializer
@flag = protected addrspace(1) global i32 0

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %data = getelementptr i32, ptr addrspace(1) @data, i32 %id
  %sends = icmp eq i32 %group, 0
  br i1 %sends, label %send, label %poll

send:
  store i32 7, ptr addrspace(1) %data
  %hundred = load volatile i32, ptr addrspace(1) %in
  store atomic i32 %hundred, ptr addrspace(1) @flag syncscope("agent") release, align 4
  ret void

poll:
  %seen = load atomic i32, ptr addrspace(1) @flag syncscope("agent") acquire, align 4
  %isSet = icmp eq i32 %seen, 100
  br i1 %isSet, label %receive, label %poll

receive:
  %value = load i32, ptr addrspace(1) %data
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %slot
  ret void
}

;--- load-into-lds.ll
; The scope in !noalias says nothing about the load into LDS, which is in none.
; LLC: fault: race: {{.*}} by the same wave
; CHECK: out: 100 101 102
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @tile, i32 4, i32 0, i32 0)
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %value = load i32, ptr addrspace(3) %mine, !noalias !2
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %to, !alias.scope !2
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}

;--- miscounted.ll
; LLVM counts the load into LDS in lgkmcnt, and so leaves the read before it in flight.
; LLC: fault: missing-wait
; CHECK: out: 1 0 3 2
target triple = "amdgcn-amd-amdhsa"

@ids = internal addrspace(3) global [64 x i32] poison
@tile = internal addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) @ids, i32 %id
  store i32 %id, ptr addrspace(3) %mine
  fence syncscope("workgroup") acq_rel
  %other = xor i32 %id, 1
  %theirs = getelementptr i32, ptr addrspace(3) @ids, i32 %other
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %value = load i32, ptr addrspace(3) %theirs
  call void @llvm.amdgcn.sched.barrier(i32 0)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @tile, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %to
  ret void
}
