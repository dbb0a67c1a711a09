; check: --oracle amdgpu
; status: 3
; Only assembly stores, so nothing can be compared.
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @a(ptr addrspace(1) %p, i32 %x) {
 %y = mul i32 %x, %x
 call void asm sideeffect "global_store_dword $0, $1, off", "v,v,~{memory}"(ptr addrspace(1) %p, i32 %y)
 ret void
}
define amdgpu_kernel void @b(ptr addrspace(1) %p, i32 %x) {
 call void asm sideeffect "global_store_dword $0, $1, off", "v,v,~{memory}"(ptr addrspace(1) %p, i32 %x)
 ret void
}
