; RUN: split-file %s %t && cd %t
; DEFINE: %{name} =
; DEFINE: %{run} = for chip in gfx90a gfx942 gfx1030 gfx1100 gfx1201; do \
; DEFINE:   gcnc %{name}.ll --mcpu=$chip --isel=native --regalloc=native --verify -o - | %run-kernel \
; DEFINE:   | FileCheck %s --check-prefix=%{name} || exit 1; done

; Only the odd lanes take part, with 101, 103, ... 131.
; REDEFINE: %{name} = reduce
; RUN: bash -c '%{run}'
; reduce: out: 1856 4294965440 101 131 1 255 1856 48

; Records of 8 bytes, by an index and an offset. Odd lanes have a resource that starts further on.
; REDEFINE: %{name} = records
; RUN: bash -c '%{run}'
; records: out: 100 119 102 121 104 123 106 125

; A typed access and a counter are LLVM's own selections.
; RUN: gcnc borrowed.ll --mcpu=gfx942 --isel=native --regalloc=native --verify --emit=asm | FileCheck %s
; CHECK:      s_memtime
; CHECK:      global_store_dword
; CHECK:      tbuffer_load_format_d16_xy v{{[0-9]+}}, v0, s[{{[0-9:]+}}], {{.*}} format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT] offen sc0
; CHECK:      s_memtime

;--- reduce.ll
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %x = load i32, ptr addrspace(1) %from
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %some, label %done
some:
  %a = call i32 @llvm.amdgcn.wave.reduce.add(i32 %x, i32 0)
  %b = call i32 @llvm.amdgcn.wave.reduce.sub(i32 %x, i32 0)
  %c = call i32 @llvm.amdgcn.wave.reduce.min(i32 %x, i32 0)
  %wide = zext i32 %x to i64
  %most = call i64 @llvm.amdgcn.wave.reduce.umax(i64 %wide, i32 0)
  %d = trunc i64 %most to i32
  %e = call i32 @llvm.amdgcn.wave.reduce.and(i32 %x, i32 0)
  %f = call i32 @llvm.amdgcn.wave.reduce.or(i32 %x, i32 0)
  %real = uitofp i32 %x to float
  %sum = call float @llvm.amdgcn.wave.reduce.fadd(float %real, i32 0)
  %g = fptoui float %sum to i32
  %h = call i32 @llvm.amdgcn.wave.reduce.add(i32 3, i32 0)
  %v0 = insertelement <8 x i32> poison, i32 %a, i32 0
  %v1 = insertelement <8 x i32> %v0, i32 %b, i32 1
  %v2 = insertelement <8 x i32> %v1, i32 %c, i32 2
  %v3 = insertelement <8 x i32> %v2, i32 %d, i32 3
  %v4 = insertelement <8 x i32> %v3, i32 %e, i32 4
  %v5 = insertelement <8 x i32> %v4, i32 %f, i32 5
  %v6 = insertelement <8 x i32> %v5, i32 %g, i32 6
  %v7 = insertelement <8 x i32> %v6, i32 %h, i32 7
  store <8 x i32> %v7, ptr addrspace(1) %out
  br label %done
done:
  ret void
}

;--- records.ll
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = and i32 %lane, 1
  %skipped = mul i32 %odd, 18
  %base = getelementptr i32, ptr addrspace(1) %in, i32 %skipped
  %resource = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %base, i16 8, i64 4, i32 285372416)
  %index = lshr i32 %lane, 1
  %offset = shl i32 %odd, 2
  %x = call i32 @llvm.amdgcn.struct.ptr.buffer.load(ptr addrspace(8) %resource, i32 %index, i32 %offset, i32 0, i32 0)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %x, ptr addrspace(1) %to
  ret void
}

;--- borrowed.ll
define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(8) %resource) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %start = call i64 @llvm.readcyclecounter()
  store i64 %start, ptr addrspace(1) %out
  %x = call <2 x half> @llvm.amdgcn.raw.ptr.tbuffer.load(ptr addrspace(8) %resource, i32 %lane, i32 0, i32 116, i32 1)
  %end = call i64 @llvm.readcyclecounter()
  store volatile <2 x half> %x, ptr addrspace(1) %out
  store volatile i64 %end, ptr addrspace(1) %out
  ret void
}
