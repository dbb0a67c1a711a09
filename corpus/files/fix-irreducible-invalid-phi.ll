; check: --oracle llvm-cfg
; status: 1
; LLVM 14 to 22: opt -passes=fix-irreducible drops the self-loop's phi entry and emits invalid IR.
define void @f(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  %p = phi i32 [ %y, %b ], [ 0, %a ], [ 0, %entry ]
  %x = add i32 %p, -1
  %ca = icmp sgt i32 %x, 0
  br i1 %ca, label %a, label %b
b:
  %q = phi i32 [ 16, %entry ], [ %x, %a ]
  %y = add i32 %q, -1
  %cb = icmp sgt i32 %y, 0
  br i1 %cb, label %a, label %e
e:
  ret void
}
