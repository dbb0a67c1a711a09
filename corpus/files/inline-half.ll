; check: --oracle amdgpu:cpu=gfx900
; status: 0
; The constant becomes the inline 1 / (2 pi), which as a half is rounded up.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @scale(ptr addrspace(1) %to, half %x) {
  %scaled = fmul half %x, 0xH3118
  store half %scaled, ptr addrspace(1) %to
  ret void
}
