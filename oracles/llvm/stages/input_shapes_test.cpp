#include "oracles/llvm/stages/input_shapes.h"
#include "oracles/llvm/toolchain/module.h"

#include <gmock/gmock.h>

namespace ravel::llvm_ir {
namespace {

using ir::Shape;

/// A cycle of %a and %b, which %entry and %side enter.
ir::ShapeSet shapes_with(std::string_view side, std::string_view at_b = "", std::string_view rest = "") {
  return input_shapes(*module_artifact(fmt::format(R"(
    define void @f(i1 %c, ptr %p) {{
    entry:
      br i1 %c, label %a, label %side
    side:
      {}
    a:
      br i1 %c, label %b, label %end
    b:
      {}
      br label %a
    end:
      ret void
      {}
    }})",
                                                   side, at_b, rest)));
}

TEST(InputShapes, AreThoseOfThePassesInput) {
  EXPECT_THAT(shapes_with("br label %end").list(), ::testing::IsEmpty());
  EXPECT_THAT(shapes_with("br label %b").list(), ::testing::ElementsAre(Shape::Irreducible));
  EXPECT_TRUE(shapes_with("br i1 %c, label %b, label %b").contains(Shape::DuplicateEdge));
  EXPECT_TRUE(shapes_with("br label %b", "", "dead: br label %b").contains(Shape::UnreachableBlock));
  EXPECT_FALSE(shapes_with("br label %b", "", "dead: br label %end").contains(Shape::UnreachableBlock));
}

TEST(InputShapes, CountOnlyAFreeInstructionAsACopy) {
  constexpr std::string_view phi = "%r = phi ptr [%q, %side], [%p, %a]";
  const ir::ShapeSet offset = shapes_with("%q = getelementptr i8, ptr %p, i32 4\nbr label %b", phi);
  EXPECT_TRUE(offset.contains(Shape::CopyFeedsPhi));
  EXPECT_TRUE(offset.contains(Shape::EntryPhi));
  EXPECT_FALSE(shapes_with("%q = load ptr, ptr %p\nbr label %b", phi).contains(Shape::CopyFeedsPhi));
}

} // namespace
} // namespace ravel::llvm_ir
