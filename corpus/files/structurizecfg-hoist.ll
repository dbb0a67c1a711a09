; check: --oracle llvm-cfg
; status: 1
; LLVM 22: opt -passes=structurizecfg hoists the extractvalue. The function must return 0; the output returns 1.
define i32 @f32(i32 %x, i32 %y) {
B0:
  %t2 = xor i32 0, 0
  %t28 = mul i32 0, 0
  %t29 = add i32 0, 0
  %t31 = and i32 0, 0
  %Pivot = icmp slt i32 0, 0
  br i1 %Pivot, label %LeafBlock, label %LeafBlock1

LeafBlock1:
  br i1 false, label %B13, label %B15

LeafBlock:
  br label %B15

B13:
  br label %B16

B15:
  %t44 = extractvalue { i32, i32 } zeroinitializer, 1
  br label %B16

B16:
  %a.16 = phi i32 [ %t44, %B15 ], [ 1, %B13 ]
  %t45 = mul i32 %a.16, 1
  %t46 = add i32 %t45, 0
  %t49 = sub i32 %t46, 0
  %t52 = mul i32 %t49, 1
  %t54 = mul i32 %t52, 1
  %t56 = mul i32 %t54, 1
  ret i32 %t56
}
