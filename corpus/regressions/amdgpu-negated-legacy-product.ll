; LLVM 22 and 23: the negation moves into v_mul_legacy_f32 v1, s2, -s3. That instruction gives +0 whenever an operand is
; zero, so -(0 * 1) is stored as +0.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @kernel(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {
  %p = getelementptr float, ptr addrspace(1) %in, i32 1
  %a = load float, ptr addrspace(1) %in
  %b = load float, ptr addrspace(1) %p
  %product = call float @llvm.amdgcn.fmul.legacy(float %a, float %b)
  %negated = fneg float %product
  store float %negated, ptr addrspace(1) %out
  ret void
}

;ravel-replay 1 amdgpu:args=zeros(1),[0 0x3f800000],cpu=gfx1030,launch=1/1
