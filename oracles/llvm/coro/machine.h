#pragma once

#include <array>
#include <string_view>

namespace ravel::coro {

/// A Linux target whose static programs an x86-64 kernel runs.
struct Machine {
  std::string_view name;
  std::string_view triple;
  std::string_view cpu;
  /// The data layout. Older releases of `opt` do not take it from the triple, and would lay frames out wrongly.
  std::string_view layout;
  /// The name that `ld -m` takes for this target.
  std::string_view emulation;
  /// The integer as wide as a pointer.
  std::string_view word;
  /// A system call, as inline assembly that takes its number and three arguments.
  std::string_view system_call;
  int write_number;
  int exit_number;
};

constexpr std::array<Machine, 2> machines{{
    {"x86-64", "x86_64-unknown-linux-gnu", "x86-64",
     "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128", "elf_x86_64", "i64",
     R"("syscall", "={ax},0,{di},{si},{dx},~{cx},~{r11},~{memory}")", 1, 60},
    {"x86", "i686-unknown-linux-gnu", "pentium4",
     "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-f64:32:64-f80:32-n8:16:32-S128", "elf_i386", "i32",
     R"("int $$0x80", "={ax},0,{bx},{cx},{dx},~{memory}")", 4, 1},
}};

} // namespace ravel::coro
