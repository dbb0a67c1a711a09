#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace ravel {

/// A typed index is an `enum class X : uint32_t {}`. The next two functions convert it to and from a number.
template <class Id>
constexpr uint32_t index(Id id) {
  return std::to_underlying(id);
}
template <class Id>
constexpr Id id_at(size_t position) {
  return static_cast<Id>(position);
}

/// The ids 0 to count - 1, for a range-based loop.
template <class Id>
struct IdRange {
  struct Iterator {
    uint32_t position;
    Id operator*() const { return id_at<Id>(position); }
    void operator++() { ++position; }
    bool operator==(const Iterator&) const = default;
  };
  size_t count;
  Iterator begin() const { return {0}; }
  Iterator end() const { return {static_cast<uint32_t>(count)}; }
};

/// A vector that only `Id` can subscript.
template <class Id, class T>
class IndexVector : public std::vector<T> {
public:
  using std::vector<T>::vector;

  decltype(auto) operator[](Id id) { return std::vector<T>::operator[](index(id)); }
  decltype(auto) operator[](Id id) const { return std::vector<T>::operator[](index(id)); }

  Id add(T value) {
    this->push_back(std::move(value));
    return id_at<Id>(this->size() - 1);
  }
  bool has(Id id) const { return index(id) < this->size(); }
  /// The ids present now; elements added during a loop over them are not visited.
  IdRange<Id> ids() const { return {this->size()}; }
};

} // namespace ravel
