; check: --oracle amdgpu
; status: 3
; The result of assembly goes to a scalar register, so no value for each lane can take its place.
target triple = "amdgcn-amd-amdhsa"
define void @f(ptr addrspace(1) %p) {
 %a = call i32 asm sideeffect "s_mov_b32 $0, 5", "=s"()
 call void asm sideeffect "s_mov_b32 m0, $0", "{s8}"(i32 %a)
 store i32 %a, ptr addrspace(1) %p
 ret void
}
