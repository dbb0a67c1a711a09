#include "pipeline/source/emit.h"

#include "ir/call_graph.h"
#include "pipeline/expand.h"
#include "pipeline/source/arithmetic.h"
#include "pipeline/source/flags.h"
#include "pipeline/source/idioms.h"
#include "pipeline/source/lower.h"
#include "pipeline/source/nest.h"
#include "pipeline/source/print.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ravel::source {
namespace {

using ir::Feature;

Statements arrange(Flow flow, Style style, Locals& locals, Dialect& dialect) {
  skip_empty_nodes(flow);
  join_conditions(flow);
  if (dialect.is_glsl())
    add_state_machines(flow, locals, dialect);
  Statements body = nest(std::move(flow));
  use_idioms(body, style);
  if (dialect.is_glsl())
    replace_gotos(body, locals);
  if (body.back().is(Statement::Kind::Return) && body.back().expression.text.code.empty())
    body.pop_back();
  return body;
}

/// GLSL refuses a function with a result and no `return`, even if it never ends.
void ensure_return(Statements& body, const ir::Function& function, Dialect& dialect) {
  bool returns = false;
  for (const Statement& statement : body)
    walk(statement, [&](const Statement& inner) { returns |= inner.is(Statement::Kind::Return); });
  if (!returns && !function.result_types.empty())
    body.push_back({Statement::Kind::Return, dialect.literal(function.result_types[0], 0)});
}

std::string helper_head(const std::string& name, const ir::Function& function, const Locals& locals,
                        const Context& context) {
  Dialect& dialect = context.dialect;
  std::vector<std::string> parameters = context.surroundings.parameters();
  for (const Local& local : locals.all)
    if (local.is_parameter)
      parameters.push_back(fmt::format("{} {}", dialect.type(local.type), local.name));
  const std::vector<ir::Type>& results = function.result_types;
  for (size_t n = 1; n < results.size(); ++n)
    parameters.push_back(fmt::format("{}{} {}{}", dialect.pick("", "out "), dialect.type(results[n]),
                                     dialect.pick("*", ""), result_name(n)));
  return fmt::format("{}{} {}({})", dialect.pick("static ", ""), results.empty() ? "void" : dialect.type(results[0]),
                     name, parameters.empty() ? dialect.pick("void", "") : join(parameters, ", "));
}

} // namespace

ir::Limits limits(Language language) {
  ir::Features features{Feature::I8,         Feature::I16,      Feature::I64,        Feature::Vectors,
                        Feature::Aggregates, Feature::Division, Feature::Arithmetic, Feature::Bits,
                        Feature::F16,        Feature::F32,      Feature::F64,        Feature::Shared};
  // GLSL picks a signed or an unsigned atomic by the type of its memory, and a case's shared memory has one type for
  // both.
  features.insert_if(language == Language::OpenCl, Feature::Atomics);
  // More blocks could nest deeper than Clang parses, and a kernel that names no group size is compiled for 256 lanes.
  return {.features = features,
          .recursion = false,
          .indirect_calls = false,
          .blocks = 250,
          .group_lanes = 256,
          .subgroups = language == Language::Glsl};
}

std::string emit(const ir::Case& subject, const EmitOptions& options) {
  Dialect dialect(options.language);
  const pipeline::Lacks lacking = [&](ir::Op op, ir::Type type) { return lacks(dialect, op, type); };
  const ir::CallGraph calls(subject.program);
  IndexVector<ir::FunctionId, Helper> helpers(subject.program.functions.size());
  std::vector<std::string> functions;
  std::string globals;
  for (const ir::FunctionId id : calls.callees_first) {
    if (!calls.reachable[id])
      continue;
    const std::optional<ir::Function> expanded = pipeline::expand(subject.program.functions[id], lacking, subject, {});
    const ir::Function& function = expanded ? *expanded : subject.program.functions[id];
    Surroundings surroundings(subject, options, dialect);
    const Context context{dialect, surroundings, helpers, id == ir::entry_function};
    Locals locals;
    Statements body = arrange(lower(function, context, locals), options.style, locals, dialect);
    if (!context.is_entry)
      ensure_return(body, function, dialect);
    helpers[id] = {fmt::format("helper{}", functions.size() + 1), surroundings.needs()};
    const std::string head =
        context.is_entry ? surroundings.entry_head() : helper_head(helpers[id].name, function, locals, context);
    functions.push_back(fmt::format("{} {{\n{}{}}}\n", head, surroundings.prologue(context.is_entry),
                                    print(std::move(body), locals, dialect)));
    if (context.is_entry)
      globals = surroundings.globals();
  }
  functions.insert(functions.begin(), dialect.definitions().begin(), dialect.definitions().end());
  return globals + (globals.empty() || functions.size() == 1 ? "" : "\n") + join(functions, "\n");
}

} // namespace ravel::source
