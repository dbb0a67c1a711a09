; check: --oracle amdgpu:cpu=gfx1030,launch=1,args=zeros(1),0x80000000,0xffffff00
; status: 1
; LLVM 22.1.8. -8388608 / -1 is +8388608. The assembly ends with v_bfe_i32 0, 24, whose result is at most 8388607,
; whatever the reciprocal rounds to.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @narrow_ratio(ptr addrspace(1) %answer, i32 %top, i32 %bottom) {
  %a = ashr i32 %top, 8
  %b = ashr i32 %bottom, 8
  %ratio = sdiv i32 %a, %b
  store i32 %ratio, ptr addrspace(1) %answer
  ret void
}
