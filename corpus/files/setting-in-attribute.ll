; check: --oracle amdgpu
; status: 2
; The name of a chip must not become a second setting.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %p) "target-cpu"="gfx1030\0Aonly=run" {
  store i32 1, ptr addrspace(1) %p
  ret void
}
