; check: --oracle amdgpu
; status: 1
; LLVM 22: llc -O2 turns b5 into an infinite loop on gfx900, gfx1030, gfx1100 and gfx1200. It hangs for u0 >= u1.
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k145(ptr addrspace(1) %out, i32 %u0, i32 %u1, i64 %w) {
entry:
  %t4 = icmp ult i32 %u0, %u1
  br i1 %t4, label %b3, label %b6

b3:
  br label %b5

b5:
  %p4_i32_f = phi i32 [ %t33, %b6 ], [ 0, %b3 ]
  %t23 = add i32 %p4_i32_f, -1
  %t27 = icmp sgt i32 %t23, 0
  br i1 %t27, label %b3, label %b6

b6:
  %p6_i32_f = phi i32 [ 16, %entry ], [ %t23, %b5 ]
  %t33 = add i32 %p6_i32_f, -1
  %t37 = icmp sgt i32 %t33, 0
  br i1 %t37, label %b5, label %b7

b7:
  ret void
}
