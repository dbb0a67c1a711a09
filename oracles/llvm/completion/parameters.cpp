#include "oracles/llvm/completion/parameters.h"

#include "oracles/llvm/evaluator/queries.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace ravel::llvm_ir {
namespace {

namespace space = llvm::AMDGPUAS;

/// Beyond this many new parameters of one type, operands share them. Each pointer into LDS takes up some of that small
/// memory.
constexpr size_t max_of_one_type = 24;
constexpr size_t max_local_pointers = 4;

bool points_into(const llvm::Type* type, std::initializer_list<unsigned> spaces) {
  return type->isPointerTy() && llvm::is_contained(spaces, type->getPointerAddressSpace());
}

bool is_resource(const llvm::Type* type) {
  return points_into(type, {space::BUFFER_FAT_POINTER, space::BUFFER_RESOURCE, space::BUFFER_STRIDED_POINTER});
}

bool can_be_passed(const llvm::Type* type, Use use) {
  if (!type->isPointerTy())
    return !type->isScalableTy() && (type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy()) &&
           (!type->isVectorTy() || type->getScalarSizeInBits() % 8 == 0);
  if (use == Use::Functions)
    return !is_resource(type);
  return points_into(type, {space::FLAT_ADDRESS, space::GLOBAL_ADDRESS, space::LOCAL_ADDRESS, space::CONSTANT_ADDRESS,
                            space::PRIVATE_ADDRESS, space::BUFFER_FAT_POINTER, space::BUFFER_RESOURCE});
}

bool is_address(const llvm::Use& operand) {
  const llvm::User* user = operand.getUser();
  if (llvm::isa<llvm::LoadInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst, llvm::GetElementPtrInst>(user))
    return operand.getOperandNo() == 0 && operand->getType()->isPointerTy();
  return llvm::isa<llvm::StoreInst>(user) && operand.getOperandNo() == 1;
}

bool is_condition(const llvm::Use& operand) {
  const auto* user = llvm::cast<llvm::Instruction>(operand.getUser());
  return user->isTerminator() && user->getNumSuccessors() > 1 && operand->getType()->isIntegerTy(1);
}

/// Whether the search is to choose an operand's value. An address that belongs to no object is as undefined as `undef`,
/// and a condition that is a constant expression is about such an address.
bool is_to_be_chosen(const llvm::Use& operand) {
  const llvm::User* user = operand.getUser();
  if (!llvm::isa<llvm::Constant>(operand))
    return false;
  if (is_address(operand)) {
    const llvm::Value* base = llvm::getUnderlyingObject(operand);
    return llvm::isa<llvm::UndefValue, llvm::ConstantPointerNull>(base) ||
           llvm::Operator::getOpcode(base) == llvm::Instruction::IntToPtr;
  }
  if (!llvm::isa<llvm::UndefValue>(operand))
    return operand->getType()->isIntegerTy(1) && llvm::isa<llvm::ConstantExpr>(operand);
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(user))
    return call->isArgOperand(&operand) && !call->isLifetimeStartOrEnd() &&
           !call->paramHasAttr(call->getArgOperandNo(&operand), llvm::Attribute::ImmArg);
  // Compilers deliberately start from poison when they build vectors and aggregates.
  const bool is_filler =
      llvm::isa<llvm::ShuffleVectorInst>(user) ||
      (llvm::isa<llvm::InsertElementInst, llvm::InsertValueInst>(user) && operand.getOperandNo() == 0);
  return !is_filler && !llvm::isa<llvm::AllocaInst, llvm::FreezeInst>(user);
}

/// Whether a load takes a pointer from made-up memory, which holds no address that leads anywhere.
bool loads_pointer_from_outside(const llvm::Instruction& instruction) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  if (!load || !points_into(load->getType(), {space::FLAT_ADDRESS, space::GLOBAL_ADDRESS, space::LOCAL_ADDRESS,
                                              space::CONSTANT_ADDRESS}))
    return false;
  const llvm::Value* base = llvm::getUnderlyingObject(load->getPointerOperand());
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(base);
  const auto* argument = llvm::dyn_cast<llvm::Argument>(base);
  return !llvm::isa<llvm::AllocaInst>(base) && !(variable && variable->isConstant() && variable->hasInitializer()) &&
         !(argument && argument->hasByRefAttr());
}

bool can_take_more(const llvm::Function& function) {
  const auto is_plain_call = [&](const llvm::Use& use) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(use.getUser());
    return call && call->isCallee(&use) && call->getFunctionType() == function.getFunctionType();
  };
  return !function.isVarArg() && llvm::none_of(function, std::mem_fn(&llvm::BasicBlock::hasAddressTaken)) &&
         (is_amdgpu_kernel(function) || llvm::all_of(function.uses(), is_plain_call));
}

/// Gives values to the operands of one function. Each new parameter is a placeholder until `finish`.
class Chooser {
public:
  Chooser(llvm::Function& function, Use use) : function_(function), use_(use), builder_(function.getContext()) {}

  void choose(llvm::Use& operand, bool in_cycle) {
    auto* user = llvm::cast<llvm::Instruction>(operand.getUser());
    llvm::Type* type = operand->getType();
    if (in_cycle && is_condition(operand))
      operand.set(next_bit(*user));
    else if (use_ == Use::Kernels && points_into(type, {space::PRIVATE_ADDRESS}))
      give(operand, private_array());
    else if (needs_place_for_each_lane(operand))
      operand.set(place_of_lane(llvm::cast<llvm::StoreInst>(*user)));
    else
      give(operand, parameter(type));
  }

  /// Replaces the load of a pointer with the load of a word. The pointer is null if the word is zero, and else one of a
  /// few places in a new buffer.
  void choose_pointer(llvm::LoadInst& load) {
    llvm::Value* buffer = parameter(load.getType());
    builder_.SetInsertPoint(&load);
    llvm::Value* word =
        builder_.CreateAlignedLoad(builder_.getInt32Ty(), load.getPointerOperand(), load.getAlign(), load.isVolatile());
    llvm::Value* place =
        builder_.CreateGEP(llvm::ArrayType::get(builder_.getInt8Ty(), 256), buffer, builder_.CreateAnd(word, 7));
    llvm::Value* pointer =
        builder_.CreateSelect(builder_.CreateIsNull(word), llvm::Constant::getNullValue(load.getType()), place);
    pointer->takeName(&load);
    load.replaceAllUsesWith(pointer);
    load.eraseFromParent();
  }

  void finish() {
    if (!streams_.empty()) {
      llvm::DominatorTree dominators(function_);
      llvm::PromoteMemToReg(streams_, dominators);
    }
    std::vector<llvm::Type*> types = function_.getFunctionType()->params();
    for (const llvm::Instruction* placeholder : placeholders_)
      types.push_back(placeholder->getType());
    llvm::Function* wider = llvm::Function::Create(llvm::FunctionType::get(function_.getReturnType(), types, false),
                                                   function_.getLinkage(), function_.getAddressSpace());
    function_.getParent()->getFunctionList().insert(function_.getIterator(), wider);
    wider->copyAttributesFrom(&function_);
    wider->copyMetadata(&function_, 0);
    wider->takeName(&function_);
    wider->splice(wider->begin(), &function_);
    for (llvm::Argument& argument : function_.args()) {
      argument.replaceAllUsesWith(wider->getArg(argument.getArgNo()));
      wider->getArg(argument.getArgNo())->takeName(&argument);
    }
    for (unsigned n = 0; llvm::Instruction* placeholder : placeholders_) {
      llvm::Argument* argument = wider->getArg(function_.arg_size() + n++);
      argument->setName("chosen." + llvm::Twine(n));
      placeholder->replaceAllUsesWith(argument);
      placeholder->eraseFromParent();
    }
    for (llvm::User* user : llvm::to_vector(function_.users()))
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(user); call && call->getCalledFunction() == &function_)
        widen(*call, *wider);
    function_.replaceAllUsesWith(wider);
    function_.eraseFromParent();
  }

private:
  /// A phi must have one value for all the edges from a block.
  static void give(llvm::Use& operand, llvm::Value* value) {
    if (llvm::isa<llvm::PHINode>(operand.getUser()))
      operand.getUser()->replaceUsesOfWith(operand.get(), value);
    else
      operand.set(value);
  }

  void start_at_entry() { builder_.SetInsertPoint(&function_.front(), function_.front().begin()); }

  llvm::Instruction* parameter(llvm::Type* type) {
    auto& [made, asked] = by_type_[type];
    if (made.size() < (points_into(type, {space::LOCAL_ADDRESS}) ? max_local_pointers : max_of_one_type)) {
      start_at_entry();
      made.push_back(builder_.Insert(new llvm::FreezeInst(llvm::PoisonValue::get(type))));
      placeholders_.push_back(made.back());
    }
    return made[asked++ % made.size()];
  }

  /// A condition with one value in every iteration would end a loop at once or never. So the branch takes a parameter's
  /// bits in turn, and after that always its sign bit.
  llvm::Value* next_bit(llvm::Instruction& branch) {
    llvm::Instruction* bits = parameter(builder_.getInt32Ty());
    start_at_entry();
    streams_.push_back(builder_.CreateAlloca(bits->getType()));
    builder_.SetInsertPoint(bits->getNextNode());
    builder_.CreateStore(bits, streams_.back());
    builder_.SetInsertPoint(&branch);
    llvm::Value* left = builder_.CreateLoad(bits->getType(), streams_.back());
    builder_.CreateStore(builder_.CreateAShr(left, 1), streams_.back());
    return builder_.CreateTrunc(left, builder_.getInt1Ty());
  }

  llvm::Value* private_array() {
    constexpr uint32_t words[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    llvm::Constant* contents = llvm::ConstantDataVector::get(builder_.getContext(), words);
    start_at_entry();
    llvm::AllocaInst* array = builder_.CreateAlloca(contents->getType(), unsigned{space::PRIVATE_ADDRESS});
    builder_.CreateStore(contents, array);
    return array;
  }

  /// Whether each lane needs an address of its own. Lanes that stored to one place would race, so that only a launch of
  /// one lane could be checked.
  bool needs_place_for_each_lane(const llvm::Use& operand) const {
    return use_ == Use::Kernels && is_amdgpu_kernel(function_) &&
           !function_.hasFnAttribute("amdgpu-no-workitem-id-x") && llvm::isa<llvm::StoreInst>(operand.getUser()) &&
           is_address(operand) && points_into(operand->getType(), {space::FLAT_ADDRESS, space::GLOBAL_ADDRESS});
  }

  llvm::Value* place_of_lane(llvm::StoreInst& store) {
    llvm::Value* buffer = parameter(store.getPointerOperandType());
    const llvm::DataLayout& layout = function_.getParent()->getDataLayout();
    const uint64_t size = layout.getTypeAllocSize(store.getValueOperand()->getType()).getKnownMinValue();
    builder_.SetInsertPoint(&store);
    llvm::Value* lane = builder_.CreateIntrinsic(builder_.getInt32Ty(), llvm::Intrinsic::amdgcn_workitem_id_x, {});
    return builder_.CreateGEP(llvm::ArrayType::get(builder_.getInt8Ty(), llvm::alignTo(size, store.getAlign())), buffer,
                              lane);
  }

  void widen(llvm::CallInst& call, llvm::Function& callee) {
    std::vector<llvm::Value*> arguments(call.arg_begin(), call.arg_end());
    while (arguments.size() < callee.arg_size())
      arguments.push_back(llvm::PoisonValue::get(callee.getArg(arguments.size())->getType()));
    builder_.SetInsertPoint(&call);
    llvm::CallInst* wider = builder_.CreateCall(&callee, arguments);
    wider->setCallingConv(call.getCallingConv());
    wider->setAttributes(call.getAttributes());
    wider->takeName(&call);
    call.replaceAllUsesWith(wider);
    call.eraseFromParent();
  }

  struct OfType {
    std::vector<llvm::Instruction*> made;
    size_t asked = 0;
  };

  llvm::Function& function_;
  Use use_;
  llvm::IRBuilder<> builder_;
  std::vector<llvm::Instruction*> placeholders_;
  llvm::DenseMap<llvm::Type*, OfType> by_type_;
  std::vector<llvm::AllocaInst*> streams_;
};

} // namespace

bool add_parameters(llvm::Function& function, Use use) {
  if (!can_take_more(function))
    return false;
  llvm::DenseMap<const llvm::BasicBlock*, bool> in_cycle;
  for (auto component = llvm::scc_begin(&function); !component.isAtEnd(); ++component)
    for (const llvm::BasicBlock* block : *component)
      in_cycle[block] = component.hasCycle();
  std::vector<llvm::Use*> operands;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    for (llvm::Use& operand : instruction.operands())
      if (in_cycle.contains(instruction.getParent()) && is_to_be_chosen(operand) &&
          can_be_passed(operand->getType(), use))
        operands.push_back(&operand);
  std::vector<llvm::LoadInst*> loads;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (loads_pointer_from_outside(instruction))
      loads.push_back(llvm::cast<llvm::LoadInst>(&instruction));
  if (operands.empty() && loads.empty())
    return false;

  Chooser chooser(function, use);
  for (llvm::Use* operand : operands)
    if (llvm::isa<llvm::Constant>(*operand))
      chooser.choose(*operand, in_cycle[llvm::cast<llvm::Instruction>(operand->getUser())->getParent()]);
  for (llvm::LoadInst* load : loads)
    chooser.choose_pointer(*load);
  chooser.finish();
  return true;
}

} // namespace ravel::llvm_ir
