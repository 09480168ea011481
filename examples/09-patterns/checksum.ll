; Each thread turns a word into a checksum of its two middle bytes.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @checksum(ptr addrspace(1) %words) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %words, i32 %id
  %word = load i32, ptr addrspace(1) %at
  %down8 = lshr i32 %word, 8
  %second = and i32 %down8, 255
  %down16 = lshr i32 %word, 16
  %third = and i32 %down16, 255
  %first.sum = add i32 %word, %second
  %mixed = mul i32 %first.sum, 8191
  %sum = add i32 %mixed, %third
  store i32 %sum, ptr addrspace(1) %at
  ret void
}
