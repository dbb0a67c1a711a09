#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace ravel {

/// A set of the values of an enumeration, all of which are below 64.
template <class Enum>
class EnumSet {
public:
  constexpr EnumSet() = default;
  constexpr EnumSet(std::initializer_list<Enum> members) {
    for (Enum member : members)
      insert(member);
  }

  constexpr bool empty() const { return bits_ == 0; }
  constexpr bool contains(Enum member) const { return (bits_ & bit(member)) != 0; }
  constexpr bool subset_of(EnumSet other) const { return (bits_ & ~other.bits_) == 0; }
  constexpr bool intersects(EnumSet other) const { return (bits_ & other.bits_) != 0; }
  constexpr EnumSet with(EnumSet other) const { return from_bits(bits_ | other.bits_); }
  constexpr EnumSet without(EnumSet other) const { return from_bits(bits_ & ~other.bits_); }
  constexpr void insert(Enum member) { bits_ |= bit(member); }
  constexpr void insert(EnumSet other) { bits_ |= other.bits_; }
  constexpr void insert_if(bool condition, Enum member) { bits_ |= condition ? bit(member) : 0; }

  /// The members, in the order of the enumeration.
  std::vector<Enum> list() const {
    std::vector<Enum> members;
    for (uint64_t rest = bits_; rest != 0; rest &= rest - 1)
      members.push_back(static_cast<Enum>(std::countr_zero(rest)));
    return members;
  }

  auto operator<=>(const EnumSet&) const = default;

private:
  static constexpr uint64_t bit(Enum member) { return uint64_t{1} << std::to_underlying(member); }
  static constexpr EnumSet from_bits(uint64_t bits) {
    EnumSet set;
    set.bits_ = bits;
    return set;
  }

  uint64_t bits_ = 0;
};

} // namespace ravel
