; Each thread turns a word into its checksum.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @checksum(ptr addrspace(1) %words) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %words, i32 %id
  %word = load i32, ptr addrspace(1) %at
  %mixed = mul i32 %word, 8191
  %high = shl i32 %mixed, 5
  %low = lshr i32 %word, 27
  %sum = or i32 %high, %low
  store i32 %sum, ptr addrspace(1) %at
  ret void
}
