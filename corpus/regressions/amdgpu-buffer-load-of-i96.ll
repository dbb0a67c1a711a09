; LLVM 22 and 23: SelectionDAG stops with "Do not know how to promote this operator".
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @kernel(ptr addrspace(1) %out, <4 x i32> %buffer) {
  %words = call i96 @llvm.amdgcn.s.buffer.load.i96(<4 x i32> %buffer, i32 0, i32 0)
  store i96 %words, ptr addrspace(1) %out
  ret void
}

;ravel-replay 1 amdgpu:cpu=gfx1030,only=compile
