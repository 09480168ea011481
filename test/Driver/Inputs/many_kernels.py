"""Prints a module of six kernels. Each pair of them shares a callee, and all share a table."""

print("@table = internal addrspace(1) global [64 x i32] zeroinitializer")
for callee in range(3):
    print(f"""
define internal i32 @callee{callee}(i32 %x) noinline {{
  %at = getelementptr i32, ptr addrspace(1) @table, i32 %x
  %y = atomicrmw add ptr addrspace(1) %at, i32 {callee + 1} monotonic
  ret i32 %y
}}""")
for kernel in range(6):
    print(f"define amdgpu_kernel void @kernel{kernel}(ptr addrspace(1) %out) {{")
    print(f"  %x0 = call i32 @callee{kernel % 3}(i32 {kernel})")
    for step in range(150):
        print(f"  %y{step} = mul i32 %x{step}, %x0")
        print(f"  %x{step + 1} = xor i32 %y{step}, {step + kernel}")
    print(f"  store i32 %x150, ptr addrspace(1) %out\n  ; last of {kernel}\n  ret void\n}}")
