; LLVM 22: @caller has s_mov_b32 s0, 5, and @plus has v_add_u32 v0, s16, v0. LLVM 23 uses s16 in both.
target triple = "amdgcn-amd-amdhsa"

define i32 @plus(i32 inreg %a, i32 %b) noinline {
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @caller(i32 %b) noinline {
  %sum = call i32 @plus(i32 inreg 5, i32 %b)
  ret i32 %sum
}

define amdgpu_kernel void @kernel(ptr addrspace(1) %out) {
  %sum = call i32 @caller(i32 2)
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

;ravel-replay 1 amdgpu:cpu=gfx900
