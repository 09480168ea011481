"""Prints a kernel whose loop is padded with blocks of 50 KiB of no-ops."""

NO_OPS = "  call void @llvm.amdgcn.s.nop(i16 0)\n" * 12_500
STEPS = "".join(f"{NO_OPS}  %x{step + 1} = add i32 %x{step}, 1\n" for step in range(6))

print(f"""define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = call i32 @llvm.amdgcn.readfirstlane(i32 %id)
  %hundred = load i32, ptr addrspace(1) %in
  %trips = sub i32 %hundred, 98
  %other = add i32 %hundred, 1
  %skips = icmp uge i32 %first, 64
  br i1 %skips, label %done, label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x0 = phi i32 [ 0, %entry ], [ %x6, %loop ]
{STEPS}  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %trips
  br i1 %again, label %loop, label %done

done:
  %result = phi i32 [ %other, %entry ], [ %x6, %loop ]
  %odd = zext i1 %skips to i32
  %pair = and i32 %id, 15
  %to = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %pair, i32 %odd
  store i32 %result, ptr addrspace(1) %to
  ret void
}}""")
