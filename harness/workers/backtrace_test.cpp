#include "harness/workers/backtrace.h"

#include <gtest/gtest.h>

namespace ravel::harness {
namespace {

const std::string_view handler = "\nStack:\n/bin/ravel(+0x32a194)[0x55]\n/lib/libc.so.6(+0x3c050)[0x7e]\n";

std::string innermost(std::string_view frames) { return crashed_function(std::string(handler).append(frames)); }

TEST(Backtrace, NamesTheInnermostFunctionOrElseAPlaceInALibrary) {
  EXPECT_EQ(innermost("/lib/libx.so.1(+0x52a5)[0x7f]\n/lib/libx.so.1(_ZN1a1bEi+0x1)[0x7f]\n"), "a::b");
  EXPECT_EQ(innermost("/lib/libx.so.1(+0x52a5)[0x7f]\n/lib/libx.so.1(+0x11)[0x7f]\n"), "libx.so+0x52a5");
  EXPECT_EQ(innermost("[0x7f]\n/bin/ravel(+0x11)[0x55]\n"), "");
}

} // namespace
} // namespace ravel::harness
