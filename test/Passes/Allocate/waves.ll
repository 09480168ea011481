; 96 words are live at once. They cost waves, unless the user would rather spill.
; RUN: gcnc %s --mcpu=gfx942 --regalloc=native --report=%t.json -o %t && FileCheck %s --check-prefix=FREE < %t.json
; FREE-DAG: "scratch": 0,
; FREE-DAG: "waves": 4
; RUN: gcnc %s --mcpu=gfx942 --waves=8 --verify --report=%t.json -o %t && FileCheck %s --check-prefix=EIGHT < %t.json
; EIGHT-DAG: "scratch": {{[1-9]}}
; EIGHT-DAG: "waves": 8

define amdgpu_kernel void @test(ptr addrspace(1) %data) "amdgpu-flat-work-group-size"="1,64" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <96 x i32>, ptr addrspace(1) %data, i32 %lane
  %all = load volatile <96 x i32>, ptr addrspace(1) %at
  store volatile <96 x i32> %all, ptr addrspace(1) %at
  ret void
}
