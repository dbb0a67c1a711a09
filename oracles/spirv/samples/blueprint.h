#pragma once

#include "oracles/search/search.h"
#include "oracles/spirv/evaluator/interface.h"
#include "oracles/spirv/samples/given.h"

namespace ravel::spirv {

/// A dispatch, with short spellings for some of its buffers.
struct MadeRun {
  ShaderRun run;
  std::map<Binding, std::string> spellings;
};

/// Turns the search's inputs into a shader's buffers, for one launch. Each field of a resource that the user has not
/// given is a value of its own, so that an index and a weight in one struct can have different styles.
class Blueprint {
public:
  /// The interface and `given` must outlive the blueprint. With `is_measured`, the shader asks for the lengths of its
  /// arrays.
  Blueprint(const Interface& interface, const Given& given, ir::Dimensions group_count, bool is_measured);

  const std::vector<search::Slot>& slots() const { return slots_; }
  /// Makes the run for an input. A buffer that is in `words_used` ends soon after the words that were used, unless its
  /// length can matter. It always holds its block's fixed part, any word of which a compiler may load early.
  MadeRun make(const search::Input& input, const std::map<Binding, uint64_t>& words_used = {}) const;

  /// The scalar that starts at a word of a buffer, if the search makes it.
  std::optional<search::Read> read_at(Binding binding, uint64_t word) const;
  /// A scalar of the element of a runtime array in which a word lies.
  std::optional<search::Read> element_at(Binding binding, uint64_t word) const;

private:
  struct Part {
    const Resource* resource;
    const Field* field;
  };

  uint64_t first_elements(const Resource& resource) const;
  uint64_t words_of(const Resource& resource, const search::Input& input) const;

  const Interface& interface_;
  const Given& given_;
  ir::Launch launch_;
  bool is_measured_;
  /// This vector and the next have one entry each for every value of the search.
  std::vector<Part> parts_;
  std::vector<search::Slot> slots_;
};

} // namespace ravel::spirv
