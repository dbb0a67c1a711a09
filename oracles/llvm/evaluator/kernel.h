#pragma once

#include "oracles/artifact.h"
#include "oracles/outcome.h"

#include <functional>

namespace ravel::llvm_ir {

class Holds;
class Watch;

// Runs AMDGPU kernels. A module that names no data layout gets AMDGPU's.

/// One value that a kernel is passed. An aggregate, `byref` or not, has one for each member, and so has a vector of
/// pointers.
struct Parameter {
  /// A buffer's descriptor is a pointer too. `Other` is for vectors and long arrays.
  enum class Kind : uint8_t { Integer, Float, Pointer, Other };
  /// The name, as in `%out`, or `%views.1` for a member.
  std::string name;
  /// The type, as in `ptr addrspace(1)`.
  std::string type;
  Kind kind = Kind::Other;
  /// Its size in memory.
  uint32_t bytes = 0;
  uint32_t bits = 0;
  uint32_t address_space = 0;
  /// Its place in the argument block.
  uint32_t offset = 0;
  /// The position of the function's argument that it is, or is a member of.
  uint32_t argument = 0;
  bool is_member = false;
  bool can_be_passed = true;

  /// Whether it points into LDS. Each group starts with the buffer's contents, and the result is what the last group
  /// leaves there.
  bool is_local() const { return address_space == 3; }
  /// Whether it is a buffer's descriptor or a fat pointer.
  bool is_resource() const { return address_space == 7 || address_space == 8; }
};

struct Signature {
  std::string name;
  bool amdgpu_kernel = false;
  std::vector<Parameter> parameters;
  /// The size of the argument block.
  uint32_t argument_bytes = 0;
  /// Whether its module has LDS whose size the launch sets.
  bool has_dynamic_lds = false;
};

/// The signatures of the functions that a module defines.
oracles::OrOutcome<std::vector<Signature>> signatures(const oracles::Artifact& module);

using Bytes = std::vector<uint8_t>;

/// The value of a parameter that is not a pointer, as the argument block holds it.
Bytes stored_value(const Parameter& parameter, Bytes value);

/// The alignment that runtimes give a buffer, and so the most that a kernel may claim.
constexpr uint64_t buffer_alignment = 256;

/// One lane's read or write of an argument's buffer, or of a global variable.
struct Access {
  uint32_t lane = 0;
  /// The argument's position. Each global variable has a number beyond those.
  uint32_t buffer = 0;
  uint32_t offset = 0;
  uint32_t size = 0;
  bool writes = false;
  bool atomic = false;
};

struct KernelCall {
  std::string name;
  ir::Launch launch;
  /// One value for each parameter. For a pointer, that is the contents of a buffer of its own. For any other parameter,
  /// its value as memory holds it.
  std::vector<Bytes> arguments;
  std::function<void(const Access&)> on_access;
  /// How many edges and calls each lane may take.
  uint64_t step_budget = 1'000'000;
  /// Whether the module is the user's own, which must keep its promises, rather than a pass's output.
  bool original = false;
  /// Whether the chip's `ds.bpermute` reaches from one half of a wave of 64 into the other.
  bool permutes_span_wave = false;
  /// Optional, for a pass's output. It says which wave operations wait for the whole wave: see `holds.h`.
  Holds* holds = nullptr;
  /// Optional, for an original. Afterwards it holds the record of the run that gave the result.
  Watch* watch = nullptr;
};

struct KernelResult {
  /// What each pointer's buffer holds at the end. The entries of other arguments are empty.
  std::vector<Bytes> buffers;
  /// For each of those bytes, whether every correct compiler must leave that value.
  std::vector<std::vector<bool>> defined;
  /// For each of those bytes, whether it is `undef` or poison.
  std::vector<std::vector<bool>> spoiled;
  /// For each lane, an upper bound on the number of instructions that it ran.
  std::vector<uint64_t> steps;
  /// Whether an original's lanes race, so that none of the results above is determined.
  bool raced = false;
  /// Whether an original has atomic accesses to one byte, or stores of one value, that no barrier orders.
  bool contested = false;
};

/// Runs a valid module's kernel, as the reference for compiled code. A failure (`poison`, `fault` or `hang`) means that
/// these arguments make it undefined or endless. It is `undecided` if a lane calls a declared function or takes a path
/// that the IR leaves open, or if lanes interact and the launch has no wave size.
///
/// An original is run several times: again once it is known which atomics' order matters (`sharing.h`), and with
/// lanes meeting in other ways where the IR leaves that open (`group.h`). It is `undecided` if those results differ.
/// `on_access` hears only of the first run.
oracles::OrOutcome<KernelResult> run_kernel(const oracles::Artifact& module, const KernelCall& call);

} // namespace ravel::llvm_ir
