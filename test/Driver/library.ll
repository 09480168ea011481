; A module without a kernel keeps llc's symbols, and may have functions for other targets.

; RUN: gcnc %s %llvm-route --mcpu=gfx942 --emit=obj --verify -o %t 2>&1 | FileCheck %s
; RUN: llc %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj -o - | llvm-nm -j - > %t.llc
; RUN: llvm-nm -j %t | diff %t.llc -

; CHECK: warning: 'later_chips' needs a feature that gfx942 lacks, and is left out
; CHECK: warning: in 'read_image': 'gcn.image_load_{{.*}}' does not exist on gfx942

declare float @__ocml_sin_f32(float)

define internal void @0() "target-features"="+gfx10-insts" {
  ret void
}

define internal float @1(float %x) noinline {
  %y = call float @__ocml_sin_f32(float %x)
  ret float %y
}

define void @later_chips() "target-features"="+gfx10-insts" {
  ret void
}

define float @read_image(<8 x i32> inreg %image) {
  %x = call float @llvm.amdgcn.image.load.1d(i32 1, i32 0, <8 x i32> %image, i32 0, i32 0)
  %y = call float @1(float %x)
  ret float %y
}
