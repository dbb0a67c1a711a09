#include "harness/workers/plan_tasks.h"

#include "oracles/cured_check.h"
#include "oracles/reproducing/reproduce.h"

namespace ravel::harness {
namespace {

using oracles::OrOutcome;
using oracles::Plan;
using oracles::Request;

OrOutcome<void> emit(const Plan& plan, const Request& request, const std::string& stage, Reply& reply) {
  RAVEL_LET(output, run_until(plan, request.input, stage));
  reply.text = output->text();
  reply.input = {output->format(), output->bytes(), stage};
  return {};
}

OrOutcome<void> contrast(oracles::Oracle& oracle, const oracles::OracleInfo& info, const Job& job, const Request& given,
                         Reply& reply) {
  const oracles::Cure* cure = job.cures.empty() ? nullptr : find_cure(info, job.cures[0]);
  const std::optional<Request> request = cure != nullptr ? cured_file(*cure, oracle, given) : given;
  if (!request)
    return std::unexpected(oracles::skipped("the cure has nothing to change"));
  RAVEL_LET(plan, make_plan(oracle, *request));
  reply.outcome = run_plan(plan, request->input, oracles::Blame::Skip);
  if (!reply.outcome.passed() || plan.stages.empty())
    return {};
  return emit(plan, *request, plan.stages.back().name, reply);
}

OrOutcome<void> try_task(oracles::Oracle& oracle, const oracles::OracleInfo& info, const Job& job,
                         const Request& request, Reply& reply) {
  if (job.task == Job::Task::Contrast)
    return contrast(oracle, info, job, request, reply);
  RAVEL_LET(plan, make_plan(oracle, request));
  if (job.task == Job::Task::Emit)
    return emit(plan, request, job.stage, reply);
  if (job.task == Job::Task::Reproduce) {
    RAVEL_LET(reproducer, reproduce(plan, info, request, job.circumstances));
    reply.reproducer = std::move(reproducer);
  } else if (job.task == Job::Task::Intermediates) {
    reply.intermediates = intermediate_files(plan, request.input, job.circumstances.failure);
  } else if (job.task == Job::Task::Lean) {
    if (plan.leaner)
      reply.leaner = plan.leaner(job.circumstances.failure.lane.value_or(0));
  } else if (const oracles::Outcome vetted = job.vetted && plan.vet ? plan.vet() : oracles::pass(); !vetted.passed()) {
    reply.outcome = oracles::undecided("the file is not valid and defined", vetted.message);
  } else {
    reply.outcome =
        run_plan(plan, request.input, job.blame, job.fresh ? oracles::Loading::Afresh : oracles::Loading::Once);
  }
  return {};
}

} // namespace

void do_plan_task(oracles::Oracle& oracle, const oracles::OracleInfo& info, const Job& job, const Request& request,
                  Reply& reply) {
  if (auto done = try_task(oracle, info, job, request, reply); !done)
    reply.outcome = std::move(done).error();
}

} // namespace ravel::harness
