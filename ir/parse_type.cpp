#include "ir/parse_type.h"

#include "support/text.h"

namespace ravel::ir {
namespace {

Result<Type> scalar(Scanner& in) {
  for (const ScalarInfo& row : scalar_table)
    if (in.accept(row.name))
      return row.type;
  std::vector<std::string> names;
  names.reserve(scalar_table.size());
  for (const ScalarInfo& row : scalar_table)
    names.emplace_back(row.name);
  return in.expected(fmt::format("a type ({}, or a vector, an array or a struct)", join(names, ", ")));
}

/// Reads the type of a vector's element or of an aggregate's member.
Result<Type> held(Scanner& in, Result<Type> (*read)(Scanner&)) {
  const Position position = in.position();
  RAVEL_LET(type, read(in));
  if (!may_be_member(type))
    return in.error_at(position, fmt::format("a {} cannot be part of another type", name(type)));
  return type;
}

/// Reads the `N x` that opens a vector or an array.
Result<uint32_t> count(Scanner& in, uint32_t least) {
  const Position position = in.position();
  RAVEL_LET(number, in.number(Type::I32));
  if (number < least || number > max_members)
    return in.error_at(position, fmt::format("there must be {} to {} elements", least, max_members));
  RAVEL_TRY(in.expect("x"));
  return static_cast<uint32_t>(number);
}

Result<Type> scalar_or_vector(Scanner& in) {
  if (in.peek() == '[' || in.peek() == '{')
    return in.error_at(in.position(), "an array or a struct cannot be part of another type");
  if (!in.accept("<"))
    return scalar(in);
  RAVEL_LET(elements, count(in, 2));
  RAVEL_LET(each, held(in, scalar));
  RAVEL_TRY(in.expect(">"));
  return vector_of(each, elements);
}

} // namespace

Result<Type> parse_type(Scanner& in) {
  const Position position = in.position();
  if (in.accept("[")) {
    RAVEL_LET(elements, count(in, 1));
    RAVEL_LET(each, held(in, scalar_or_vector));
    RAVEL_TRY(in.expect("]"));
    return array_of(each, elements);
  }
  if (!in.accept("{"))
    return scalar_or_vector(in);
  std::vector<Type> members;
  do {
    RAVEL_LET(next, held(in, scalar_or_vector));
    members.push_back(next);
  } while (in.accept(","));
  RAVEL_TRY(in.expect("}"));
  if (members.size() > max_members)
    return in.error_at(position, fmt::format("a struct has at most {} members", max_members));
  return struct_of(members);
}

} // namespace ravel::ir
