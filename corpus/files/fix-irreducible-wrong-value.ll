; check: --oracle llvm-cfg
; status: 1
; LLVM 22: opt -passes=fix-irreducible miscompiles this. For x = 1, y = 0 it must return 20; the output returns 10.
; L branches to both entries of an irreducible cycle, and B has a phi. LLVM 19 is right.
define i32 @f1(i32 %x, i32 %y) {
E:
  %c = icmp eq i32 %x, 0
  %d = icmp eq i32 %y, -1
  br i1 %c, label %B, label %A
A:
  br label %L
L:
  br i1 %d, label %A, label %B
B:
  %v = phi i32 [ 10, %E ], [ 20, %L ]
  %e = icmp eq i32 %x, -1
  br i1 %e, label %A, label %X
X:
  ret i32 %v
}
