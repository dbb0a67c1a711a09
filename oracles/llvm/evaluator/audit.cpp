#include "oracles/llvm/evaluator/audit.h"

#include "support/text.h"

#include <fmt/core.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <initializer_list>
#include <utility>
#include <vector>

namespace ravel::llvm_ir {
namespace {

using llvm::StringRef;
using Objection = std::optional<std::string>;

enum class Standing : uint8_t {
  /// The attribute or metadata promises nothing that a run here can break.
  Harmless,
  /// A run of an original stops if it breaks the promise.
  Modelled,
  /// It is harmless on a declaration, whose made-up behaviour can keep it. On a definition it is unchecked.
  OfDeclarations,
  /// It is a promise that nothing checks, so an original may not make it.
  Unchecked,
};
using enum Standing;

/// Names, with blanks between them. A name that ends in `*` stands for all the names that begin with the rest of it.
class List {
public:
  List(std::initializer_list<std::pair<Standing, std::string_view>> rows) {
    for (const auto& [standing, names] : rows)
      for (const std::string& name : split(names, ' ')) {
        if (name.ends_with('*'))
          prefixes_.emplace_back(name.substr(0, name.size() - 1), standing);
        else
          names_[name] = standing;
      }
  }

  bool allows(StringRef name, bool original, bool declared = false) const {
    const std::optional<Standing> standing = find(name);
    return standing && (!original || *standing <= (declared ? OfDeclarations : Modelled));
  }

private:
  std::optional<Standing> find(StringRef name) const {
    if (const auto found = names_.find(name); found != names_.end())
      return found->second;
    for (const auto& [prefix, standing] : prefixes_)
      if (name.starts_with(prefix))
        return standing;
    return std::nullopt;
  }

  llvm::StringMap<Standing> names_;
  std::vector<std::pair<std::string, Standing>> prefixes_;
};

const List keywords{
    // These steer passes, code generation or instrumentation.
    {Harmless, "alignstack alwaysinline builtin cold convergent disable_sanitizer_instrumentation elementtype flatten "
               "fn_ret_thunk_extern hot hybrid_patchable immarg inlinehint minsize nest nobuiltin nocf_check "
               "noduplicate noext noimplicitfloat noinline noipa nomerge nonlazybind nooutline noprofile noredzone "
               "nosanitize_* null_pointer_is_valid optdebug optforfuzzing optnone optsize safestack sanitize_* "
               "shadowcallstack skipprofile speculative_load_hardening ssp sspreq sspstrong strictfp swiftasync "
               "swiftself uwtable vscale_range denormal_fpenv"},
    // Nothing here unwinds, frees or calls back, and an endless run is left out.
    {Harmless, "dead_on_unwind mustprogress nocallback nofree nounwind"},
    {Modelled, "nosync"},
    {Modelled, "align byref byval captures dead_on_return dereferenceable dereferenceable_or_null initializes inreg "
               "memory noalias nocapture nofpclass nonnull norecurse noreturn noundef range readnone readonly returned "
               "signext sret willreturn writable writeonly zeroext"},
    {OfDeclarations, "allocalign allockind allocptr allocsize nocreateundeforpoison speculatable"},
    {Unchecked, "nodivergencesource"},
};

const List strings{
    {Harmless, "branch-target-enforcement disable-tail-calls dontcall-* frame-pointer guarded-control-stack hlsl.* "
               "min-legal-vector-width no-builtin* no-inline-line-tables no-jump-tables no-stack-arg-probe "
               "no-trapping-math patchable-function* prefer-vector-width probe-stack sign-return-address* "
               "stack-probe-size stack-protector-buffer-size stackrealign target-abi target-cpu target-features "
               "tune-cpu use-soft-float warn-stack-size"},
    // Whatever is computed from a denormal or gives a NaN is open, and no launch here has a partial group.
    {Harmless, "denormal-fp-math denormal-fp-math-f32 amdgpu-ieee amdgpu-dx10-clamp uniform-work-group-size"},
    // This one stands where `respell_for_linked` has taken out a harmless keyword.
    {Harmless, "ravel-dropped"},
    {Harmless, "amdgpu-agpr-alloc amdgpu-color-export amdgpu-depth-export amdgpu-memory-bound amdgpu-num-sgpr "
               "amdgpu-num-vgpr amdgpu-promote-alloca-to-vector-* amdgpu-sgpr-hazard-* amdgpu-unroll-threshold "
               "amdgpu-unsafe-fp-atomics amdgpu-wave-limiter amdgpu-wave-priority-threshold amdgpu-waves-per-eu"},
    // The evaluator runs nothing that would use what these attributes say a function goes without, or else it leaves
    // that value open.
    {Harmless, "amdgpu-no-agpr amdgpu-no-cluster-id-* amdgpu-no-completion-action amdgpu-no-default-queue "
               "amdgpu-no-dispatch-id amdgpu-no-heap-ptr amdgpu-no-hostcall-ptr amdgpu-no-lds-kernel-id "
               "amdgpu-no-fwd-progress amdgpu-no-multigrid-sync-arg amdgpu-no-queue-ptr amdgpu-no-wwm"},
    {Modelled, "amdgpu-flat-work-group-size amdgpu-max-num-workgroups amdgpu-no-dispatch-ptr "
               "amdgpu-no-flat-scratch-init amdgpu-no-implicitarg-ptr amdgpu-no-workgroup-id-* "
               "amdgpu-no-workitem-id-*"},
    {OfDeclarations, "alloc-family alloc-variant-zeroed"},
    {Unchecked, "amdgpu-calls amdgpu-cluster-dims amdgpu-hidden-argument amdgpu-implicitarg-num-bytes amdgpu-lds-size "
                "amdgpu-stack-objects amdgpu-uses-flat-scratch vector-function-abi-variant"},
};

/// Each of these attributes is harmless if its value is "false".
const List fast_math_strings{{Unchecked, "approx-func-fp-math less-precise-fpmad no-infs-fp-math no-nans-fp-math "
                                         "no-signed-zeros-fp-math unsafe-fp-math"}};

const List metadata{
    {Harmless, "DIAssignID alloc_token annotation associated callsite dbg exclude func_sanitize guid heapallocsite "
               "hlsl.controlflow.hint implicit.ref inline_history irce.loop.clone irr_loop kcfi_type kernel_arg_* "
               "loop_constrainer.loop.clone make.implicit memprof mmra nofree nontemporal nosanitize pcsections prof "
               "section_prefix srcloc stack-protector type unpredictable vec_type_hint work_group_size_hint"},
    {Harmless, "amdgpu.ignore.denormal.mode amdgpu.last.use amdgpu.no.fine.grained.memory amdgpu.no.remote.memory"},
    // A group of accesses means something only to the loop that names it.
    {Harmless, "llvm.access.group"},
    {Modelled,
     "alias.scope align amdgpu.noclobber dereferenceable dereferenceable_or_null fpmath invariant.load "
     "llvm.loop noalias noalias.addrspace nofpclass nonnull noundef range reqd_work_group_size tbaa tbaa.struct"},
    {Unchecked, "absolute_symbol amdgpu.uniform callback callee_type callees captures "
                "invariant.group llvm.amdgcn.lds.kernel.id llvm.mem.parallel_loop_access "
                "structurizecfg.uniform vcall_visibility"},
};

const List loop_properties{
    {Harmless, "amdgpu.loop.unroll.threshold llvm.licm.disable llvm.loop.disable_nonforced llvm.loop.distribute.* "
               "llvm.loop.estimated_trip_count llvm.loop.interleave.count llvm.loop.isdistributed "
               "llvm.loop.isvectorized llvm.loop.licm_versioning.disable llvm.loop.mustprogress llvm.loop.peeled.count "
               "llvm.loop.pipeline.* llvm.loop.unroll.* llvm.loop.unroll_and_jam.* llvm.loop.unswitch.* "
               "llvm.loop.vectorize.body llvm.loop.vectorize.epilogue spirv.loop.*"},
    // A request to vectorize also allows floats to be summed in another order.
    {Unchecked, "llvm.loop.parallel_accesses llvm.loop.vectorize.*"},
};

const List call_bundles{{Harmless, "convergencectrl ExplicitUse"}};
const List assumption_bundles{
    {Harmless, "cold ignore"},
    {Modelled, "align dereferenceable dereferenceable_or_null nonnull noundef separate_storage"},
};

bool allows(const llvm::Attribute& attribute, bool original, bool declared) {
  if (!attribute.isStringAttribute())
    return keywords.allows(llvm::Attribute::getNameFromAttrKind(attribute.getKindAsEnum()), original, declared);
  const StringRef name = attribute.getKindAsString();
  return strings.allows(name, original, declared) ||
         fast_math_strings.allows(name, original && attribute.getValueAsString() != "false");
}

Objection audit_set(const llvm::AttributeSet& attributes, bool original, bool declared) {
  for (const llvm::Attribute& attribute : attributes)
    if (!allows(attribute, original, declared))
      return attribute.getAsString();
  return std::nullopt;
}

Objection audit_list(const llvm::AttributeList& attributes, bool original, bool declared) {
  for (const llvm::AttributeSet& set : attributes)
    if (Objection objection = audit_set(set, original, declared))
      return objection;
  // On a result, `noalias` says that the function allocates.
  if (original && !declared && attributes.hasRetAttr(llvm::Attribute::NoAlias))
    return "noalias";
  return std::nullopt;
}

Objection audit_loop(const llvm::MDNode& loop, bool original) {
  for (const llvm::MDOperand& operand : loop.operands()) {
    const auto* property = llvm::dyn_cast_or_null<llvm::MDTuple>(operand);
    if (!property || property->getNumOperands() == 0)
      continue;
    const auto* name = llvm::dyn_cast_or_null<llvm::MDString>(property->getOperand(0));
    if (name && !loop_properties.allows(name->getString(), original))
      return "!" + name->getString().str();
  }
  return std::nullopt;
}

/// `holder` is an instruction, a function or a variable.
Objection audit_metadata(const auto& holder, bool original) {
  if (!holder.hasMetadata())
    return std::nullopt;
  llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>> attached;
  holder.getAllMetadata(attached);
  llvm::SmallVector<StringRef, 64> names;
  holder.getContext().getMDKindNames(names);
  for (const auto& [kind, node] : attached) {
    if (!metadata.allows(names[kind], original))
      return "!" + names[kind].str();
    if (Objection objection = kind == llvm::LLVMContext::MD_loop ? audit_loop(*node, original) : std::nullopt)
      return objection;
  }
  return std::nullopt;
}

Objection audit_call(const llvm::CallBase& call, bool original) {
  for (unsigned n = 0; n < call.getNumOperandBundles(); ++n)
    if (const StringRef tag = call.getOperandBundleAt(n).getTagName();
        !(llvm::isa<llvm::AssumeInst>(call) ? assumption_bundles : call_bundles).allows(tag, original))
      return fmt::format("[\"{}\"]", tag.str());
  const llvm::Function* callee = call.getCalledFunction();
  const bool declared = callee && callee->isDeclaration();
  // An intrinsic's own attributes are LLVM's, and only describe what the evaluator does for it.
  if (declared && !callee->isIntrinsic()) {
    if (Objection objection = audit_list(callee->getAttributes(), original, true))
      return objection;
    if (Objection objection = audit_metadata(*callee, original))
      return objection;
  }
  if (original && llvm::isa<llvm::MemIntrinsic>(call) && (call.onlyReadsMemory() || call.onlyReadsMemory(0)))
    return "readonly";
  return audit_list(call.getAttributes(), original, declared);
}

/// Whether the instruction is of a kind whose flags the tables of operations apply.
bool has_known_flags(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CmpInst, llvm::TruncInst, llvm::ZExtInst,
                   llvm::UIToFPInst, llvm::SIToFPInst, llvm::FPExtInst, llvm::FPTruncInst, llvm::GetElementPtrInst,
                   llvm::SelectInst, llvm::PHINode, llvm::CallInst>(instruction);
}

} // namespace

Objection audit(const llvm::Function& function, bool original) {
  if (function.hasPrologueData())
    return "prologue";
  if (Objection objection = audit_list(function.getAttributes(), original, false))
    return objection;
  return audit_metadata(function, original);
}

Objection audit(const llvm::Instruction& instruction, bool original) {
  if (!has_known_flags(instruction) && instruction.hasPoisonGeneratingFlags())
    return fmt::format("{} with flags", instruction.getOpcodeName());
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (Objection objection = call ? audit_call(*call, original) : std::nullopt)
    return objection;
  return audit_metadata(instruction, original);
}

Objection audit(const llvm::GlobalVariable& variable, bool original) {
  if (Objection objection = audit_set(variable.getAttributes(), original, false))
    return objection;
  return audit_metadata(variable, original);
}

bool lost_lifetime_markers(std::string_view text, const llvm::Module& module) {
  constexpr std::string_view call = "call void @llvm.lifetime.";
  if (!text.contains(call))
    return false;
  const auto written = std::ranges::count_if(split(text, '\n'),
                                             [&](const std::string& line) { return line.find(call) < line.find(';'); });
  int64_t kept = 0;
  for (const llvm::Function& function : module)
    if (function.getName().starts_with("llvm.lifetime."))
      kept += function.getNumUses();
  return kept < written;
}

} // namespace ravel::llvm_ir
