; check: --oracle amdgpu:cpu=gfx900
; status: 3
; A value that Ravel chooses for poison must not make an inreg argument differ between lanes.
target triple = "amdgcn-amd-amdhsa"
define i32 @inr(i32 %a) {
 %r = call i32 @c(i32 inreg poison, i32 %a)
 ret i32 %r
}
define i32 @c(i32 inreg %s, i32 %a) noinline {
 %r = add i32 %s, %a
 ret i32 %r
}
