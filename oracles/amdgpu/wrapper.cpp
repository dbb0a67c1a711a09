#include "oracles/amdgpu/wrapper.h"

#include "oracles/llvm/evaluator/parameters.h"
#include "oracles/llvm/evaluator/queries.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace ravel::amdgpu {
namespace {

namespace space = llvm::AMDGPUAS;
using llvm::Attribute;

/// How far apart the lanes' pointers lie, and how many bytes a pointer to the stack reaches unless its attributes say.
constexpr uint64_t global_stride = 256;
constexpr uint64_t local_stride = 32;
constexpr uint64_t stack_bytes = 64;
constexpr uint64_t max_elements = 256;

/// The kernel sets up the wave for its callee, so the two must agree on these.
constexpr const char* inherited_attributes[] = {"target-cpu",
                                                "target-features",
                                                "amdgpu-ieee",
                                                "amdgpu-dx10-clamp",
                                                "denormal-fp-math",
                                                "denormal-fp-math-f32",
                                                "amdgpu-flat-work-group-size"};

llvm::Type* member_type(const llvm::Type* type, unsigned position) {
  return type->getContainedType(type->isArrayTy() ? 0 : position);
}

/// Whether a value of the type can come from the kernel's buffers, or go to them.
bool can_move(llvm::Type* type, bool is_result) {
  if (type->isAggregateType())
    return type->isSized() && llvm_ir::member_count(type) <= max_elements &&
           llvm::all_of(type->subtypes(), [&](llvm::Type* member) { return can_move(member, is_result); });
  if (type->isPointerTy()) {
    const unsigned address_space = type->getPointerAddressSpace();
    return address_space <= space::BUFFER_RESOURCE && address_space != space::REGION_ADDRESS &&
           address_space != space::CONSTANT_ADDRESS_32BIT && !(is_result && address_space >= space::BUFFER_FAT_POINTER);
  }
  return !type->isScalableTy() && (type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy());
}

/// The type in which a buffer holds a value with no pointers: each integer in it is widened to a size in bytes that is
/// a power of two.
llvm::Type* widened(llvm::Type* type) {
  if (type->isArrayTy())
    return llvm::ArrayType::get(widened(type->getArrayElementType()), type->getArrayNumElements());
  if (type->isStructTy()) {
    llvm::SmallVector<llvm::Type*> members;
    llvm::transform(type->subtypes(), std::back_inserter(members), widened);
    return llvm::StructType::get(type->getContext(), members);
  }
  return type->isIntOrIntVectorTy() ? type->getWithNewBitWidth(std::max(8U, std::bit_ceil(type->getScalarSizeInBits())))
                                    : type;
}

/// The kernel's parameters are only known once its body is written, so stand-ins take their places until then.
class WrapperWriter {
public:
  WrapperWriter(llvm::Function& function, bool is_uniform)
      : function_(function), is_uniform_(is_uniform), module_(*function.getParent()), builder_(function.getContext()),
        draft_(llvm::Function::Create(llvm::FunctionType::get(builder_.getVoidTy(), false),
                                      llvm::GlobalValue::ExternalLinkage, "", module_)) {
    builder_.SetInsertPoint(llvm::BasicBlock::Create(function.getContext(), "entry", draft_));
    lane_ = builder_.CreateIntrinsic(builder_.getInt32Ty(), llvm::Intrinsic::amdgcn_workitem_id_x, {}, nullptr, "lane");
  }

  llvm::Function& write() {
    llvm::SmallVector<llvm::Value*> arguments;
    for (const llvm::Argument& argument : function_.args())
      arguments.push_back(make_argument(argument));
    llvm::CallInst* call = builder_.CreateCall(&function_, arguments);
    call->setCallingConv(function_.getCallingConv());
    call->setAttributes(function_.getAttributes().removeFnAttributes(function_.getContext()));
    call->setConvergent();
    if (!function_.hasFnAttribute(Attribute::AlwaysInline))
      call->setIsNoInline();
    for (const auto& [stack, buffer, bytes] : lent_)
      copy(buffer, stack, bytes);
    if (llvm::Type* type = widened(call->getType()); !type->isVoidTy())
      builder_.CreateStore(convert(call, type), element(type, "result"));
    builder_.CreateRetVoid();
    return finish();
  }

private:
  llvm::Value* parameter(llvm::Type* type, const std::string& name) {
    return parameters_.emplace_back(std::make_unique<llvm::Argument>(type), name).first.get();
  }

  /// Adds a buffer to the kernel's parameters, and gives the address of the lane's element in it.
  llvm::Value* element(llvm::Type* type, const std::string& name) {
    return builder_.CreateGEP(type, parameter(builder_.getPtrTy(space::GLOBAL_ADDRESS), name), lane_);
  }

  llvm::Type* byte_array(uint64_t bytes) { return llvm::ArrayType::get(builder_.getInt8Ty(), bytes); }

  /// Converts a value to or from its widened type.
  llvm::Value* convert(llvm::Value* value, llvm::Type* type) {
    if (value->getType() == type)
      return value;
    if (!type->isAggregateType())
      return builder_.CreateZExtOrTrunc(value, type);
    llvm::Value* whole = llvm::PoisonValue::get(type);
    for (unsigned n = 0; n < llvm_ir::member_count(type); ++n)
      whole =
          builder_.CreateInsertValue(whole, convert(builder_.CreateExtractValue(value, n), member_type(type, n)), n);
    return whole;
  }

  void copy(llvm::Value* to, llvm::Value* from, uint64_t bytes) {
    builder_.CreateMemCpy(to, llvm::Align(4), from, llvm::Align(4), bytes);
  }

  llvm::Value* make_stack_pointer(const std::string& name, uint64_t bytes, llvm::Align alignment) {
    bytes = llvm::alignTo(bytes, 4);
    llvm::AllocaInst* stack = builder_.CreateAlloca(byte_array(bytes), space::PRIVATE_ADDRESS);
    stack->setAlignment(std::max(alignment, llvm::Align(16)));
    llvm::Value* buffer = element(byte_array(bytes), name);
    copy(stack, buffer, bytes);
    lent_.emplace_back(stack, buffer, bytes);
    return stack;
  }

  llvm::Value* make_pointer(llvm::Type* type, const std::string& name, bool is_uniform) {
    const unsigned address_space = type->getPointerAddressSpace();
    if (address_space == space::PRIVATE_ADDRESS)
      return make_stack_pointer(name, stack_bytes, {});
    llvm::Value* pointer = builder_.CreateAddrSpaceCast(
        parameter(address_space == space::BUFFER_FAT_POINTER ? builder_.getPtrTy(space::BUFFER_RESOURCE) : type, name),
        type);
    if (is_uniform || address_space == space::BUFFER_RESOURCE)
      return pointer;
    return builder_.CreateGEP(byte_array(address_space == space::LOCAL_ADDRESS ? local_stride : global_stride), pointer,
                              lane_);
  }

  llvm::Value* make_value(llvm::Type* type, const std::string& name, bool is_uniform) {
    if (type->isPointerTy())
      return make_pointer(type, name, is_uniform);
    if (is_uniform)
      return parameter(type, name);
    if (!llvm_ir::holds_pointers(type))
      return convert(builder_.CreateLoad(widened(type), element(widened(type), name)), type);
    llvm::Value* whole = llvm::PoisonValue::get(type);
    for (unsigned n = 0; n < llvm_ir::member_count(type); ++n)
      whole =
          builder_.CreateInsertValue(whole, make_value(member_type(type, n), fmt::format("{}.{}", name, n), false), n);
    return whole;
  }

  llvm::Value* make_argument(const llvm::Argument& argument) {
    const std::string name = argument.hasName() ? argument.getName().str() : fmt::format("arg{}", argument.getArgNo());
    llvm::Type* type = argument.getType();
    if (llvm::Type* pointee = argument.getPointeeInMemoryValueType();
        pointee && type->getPointerAddressSpace() == space::PRIVATE_ADDRESS)
      return make_stack_pointer(name, module_.getDataLayout().getTypeAllocSize(pointee),
                                argument.getParamAlign().valueOrOne());
    return make_value(type, name, is_uniform_ || argument.hasInRegAttr() || llvm_ir::is_used_as_descriptor(argument));
  }

  llvm::Function& finish() {
    llvm::SmallVector<llvm::Type*> types;
    for (const auto& [stand_in, name] : parameters_)
      types.push_back(stand_in->getType());
    llvm::Function* kernel = llvm::Function::Create(
        llvm::FunctionType::get(builder_.getVoidTy(), types, false), llvm::GlobalValue::ExternalLinkage,
        (function_.hasName() ? function_.getName() : "function") + ".kernel", module_);
    kernel->setCallingConv(llvm::CallingConv::AMDGPU_KERNEL);
    for (const char* name : inherited_attributes)
      if (function_.hasFnAttribute(name))
        kernel->addFnAttr(function_.getFnAttribute(name));
    if (is_uniform_)
      kernel->setMetadata("reqd_work_group_size", function_.getMetadata("reqd_work_group_size"));
    kernel->splice(kernel->begin(), draft_);
    draft_->eraseFromParent();
    for (llvm::Argument& argument : kernel->args()) {
      argument.setName(parameters_[argument.getArgNo()].second);
      parameters_[argument.getArgNo()].first->replaceAllUsesWith(&argument);
    }
    return *kernel;
  }

  llvm::Function& function_;
  /// Whether all the arguments are the same in every lane, as a kernel's are.
  bool is_uniform_;
  llvm::Module& module_;
  llvm::IRBuilder<> builder_;
  llvm::Function* draft_;
  llvm::Value* lane_ = nullptr;
  std::vector<std::pair<std::unique_ptr<llvm::Argument>, std::string>> parameters_;
  /// Each part of the stack that the function is given, with its buffer and its size.
  std::vector<std::tuple<llvm::Value*, llvm::Value*, uint64_t>> lent_;
};

/// Turns a shader or a kernel into an ordinary function. As they are, these cannot be called, and have no convention
/// for their arguments that a caller could follow.
void make_callable(llvm::Function& entry) {
  if (is_shader(entry) && !entry.hasFnAttribute("amdgpu-ieee"))
    entry.addFnAttr("amdgpu-ieee", "false");
  if (is_shader(entry) || llvm_ir::is_amdgpu_kernel(entry))
    entry.setCallingConv(llvm::CallingConv::C);
  entry.setLinkage(llvm::GlobalValue::InternalLinkage);
  entry.removeFnAttr(Attribute::OptimizeNone);
  entry.removeFnAttr(Attribute::NoInline);
  entry.addFnAttr(Attribute::AlwaysInline);
}

} // namespace

bool is_shader(const llvm::Function& function) {
  using namespace llvm::CallingConv;
  return !function.isDeclaration() &&
         llvm::is_contained({AMDGPU_VS, AMDGPU_HS, AMDGPU_GS, AMDGPU_PS, AMDGPU_CS, AMDGPU_ES, AMDGPU_LS,
                             AMDGPU_CS_Chain, AMDGPU_CS_ChainPreserve},
                            function.getCallingConv());
}

bool needs_wrapper(const llvm::Function& function) {
  const auto is_unpassable = [](const llvm::Argument& argument) {
    const llvm::Type* type = argument.getType();
    return type->isPointerTy() && (type->getPointerAddressSpace() == space::PRIVATE_ADDRESS ||
                                   type->getPointerAddressSpace() == space::BUFFER_FAT_POINTER);
  };
  return !llvm_ir::is_amdgpu_kernel(function) || (llvm::any_of(function.args(), is_unpassable) && function.use_empty());
}

Result<> can_wrap(const llvm::Function& function) {
  using namespace llvm::CallingConv;
  if (function.isVarArg() ||
      (!is_shader(function) && !llvm::is_contained({C, Fast, AMDGPU_Gfx, AMDGPU_KERNEL}, function.getCallingConv())))
    return error("Ravel cannot call a function of this convention, or with variable arguments");
  const auto refused = [](std::string_view what, const llvm::Type& type) {
    std::string text;
    llvm::raw_string_ostream(text) << type;
    return error("Ravel cannot {} of type {}", what, text);
  };
  for (const llvm::Argument& argument : function.args())
    if (llvm::Type* type = argument.getType();
        !can_move(type, false) ||
        (argument.hasInRegAttr() && type->isPointerTy() && type->getPointerAddressSpace() == space::PRIVATE_ADDRESS))
      return refused("pass an argument", *type);
  if (llvm::Type* type = function.getReturnType(); !type->isVoidTy() && !can_move(type, true))
    return refused("store a result", *type);
  return {};
}

llvm::Function& add_wrapper(llvm::Function& function) {
  const bool was_kernel = llvm_ir::is_amdgpu_kernel(function);
  // In LLVM 22 a caller and its callee may disagree on the registers for `inreg`, which is no fault of the function's.
  const bool is_inlined =
      was_kernel || is_shader(function) || llvm::any_of(function.args(), std::mem_fn(&llvm::Argument::hasInRegAttr));
  if (is_inlined)
    make_callable(function);
  // Only a caller could rely on this promise, which the evaluator cannot check.
  function.removeFnAttr(Attribute::Speculatable);
  llvm::Function& kernel = WrapperWriter(function, was_kernel).write();
  // Once the function is inlined, the kernel itself shows which values are uniform, so `inreg` can go.
  for (unsigned n = 0; is_inlined && n < function.arg_size(); ++n) {
    function.removeParamAttr(n, Attribute::InReg);
    for (llvm::User* user : function.users())
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(user))
        call->removeParamAttr(n, Attribute::InReg);
  }
  return kernel;
}

} // namespace ravel::amdgpu
