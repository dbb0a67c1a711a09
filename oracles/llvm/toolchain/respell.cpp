#include "oracles/llvm/toolchain/respell.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/raw_ostream.h>

#include <optional>

namespace ravel::llvm_ir {
namespace {

using llvm::APFloat;
using llvm::StringRef;

/// Attributes that only steer passes, or that allow the flushing of denormals, which the evaluator allows anyway.
constexpr StringRef dropped_attributes[] = {"flatten", "noipa", "nooutline", "prefalign", "denormal_fpenv"};

const llvm::fltSemantics* float_type(StringRef word) {
  return llvm::StringSwitch<const llvm::fltSemantics*>(word)
      .Case("half", &APFloat::IEEEhalf())
      .Case("bfloat", &APFloat::BFloat())
      .Case("float", &APFloat::IEEEsingle())
      .Case("double", &APFloat::IEEEdouble())
      .Case("x86_fp80", &APFloat::x87DoubleExtended())
      .Case("fp128", &APFloat::IEEEquad())
      .Case("ppc_fp128", &APFloat::PPCDoubleDouble())
      .Default(nullptr);
}

/// The value of a literal in the LangRef's syntax of release 23. `payload` is what follows a NaN in brackets.
std::optional<APFloat> float_value(const llvm::fltSemantics& type, StringRef word, StringRef payload) {
  llvm::APInt bits;
  if (word.consume_front("f0x")) {
    const unsigned width = APFloat::getSizeInBits(type);
    if (word.size() * 4 != width || word.getAsInteger(16, bits))
      return std::nullopt;
    return APFloat(type, bits.zextOrTrunc(width));
  }
  const bool negative = word.starts_with("-");
  const StringRef name = negative || word.starts_with("+") ? word.drop_front() : "";
  if (name == "inf")
    return APFloat::getInf(type, negative);
  if (name == "qnan")
    return APFloat::getQNaN(type, negative);
  if ((name == "nan" || name == "snan") && !payload.trim("()").getAsInteger(0, bits))
    return name == "nan" ? APFloat::getQNaN(type, negative, &bits) : APFloat::getSNaN(type, negative, &bits);
  if (!word.contains('.') || !llvm::isDigit((name.empty() ? word : name).front()))
    return std::nullopt;
  APFloat value(type);
  auto converted = value.convertFromString(word, APFloat::rmNearestTiesToEven);
  if (converted)
    return value;
  llvm::consumeError(converted.takeError());
  return std::nullopt;
}

class Respeller {
public:
  explicit Respeller(StringRef text) : rest_(text) {}

  std::string run() && {
    while (!rest_.empty()) {
      const char first = rest_.front();
      if (first == ';')
        out_ += take(rest_.find('\n'));
      else if (first == '"')
        string();
      else if (StringRef("%@!$#^").contains(first))
        out_ += take(rest_.find_if_not(is_in_word, 1));
      else if (is_in_word(first))
        word(take(rest_.find_if_not(is_in_word)));
      else
        out_ += take(1);
    }
    return std::move(out_);
  }

private:
  static bool is_in_word(char c) { return llvm::isAlnum(c) || StringRef("_.$+-\\").contains(c); }

  StringRef take(size_t length) {
    const StringRef taken = rest_.take_front(length);
    rest_ = rest_.drop_front(taken.size());
    return taken;
  }

  /// The brackets that come next, with what they hold. The result is empty if there are none.
  StringRef next_brackets() const { return rest_.starts_with("(") ? rest_.take_front(rest_.find(')') + 1) : ""; }

  /// In the new syntax, `module asm` stands once before all its lines.
  void string() {
    if (in_module_asm_)
      out_ += "module asm ";
    const size_t close = rest_.find('"', 1);
    out_ += take(close == StringRef::npos ? close : close + 1);
    in_module_asm_ &= rest_.ltrim().starts_with("\"");
  }

  /// Release 23 allows fast-math flags on a conversion from an integer, and its expansion of a division has them. They
  /// are dropped only where no infinity can result, since they would make that poison.
  void drop_flags_of_conversion() {
    static const llvm::Regex flagged("^(( (fast|nnan|ninf|nsz|arcp|contract|afn|reassoc))+)( nneg)? (<[0-9]+ x )?"
                                     "i(1|8|16|32|64)>? .* to (<[0-9]+ x )?(float|double)");
    if (llvm::SmallVector<StringRef> groups; flagged.match(rest_.take_front(rest_.find('\n')), &groups))
      take(groups[1].size());
  }

  void word(StringRef text) {
    if (text == "target_mem" && rest_.starts_with(": ")) {
      const StringRef access = rest_.take_front(rest_.find_first_of(",)"));
      out_ += ("target_mem0" + access + ", target_mem1").str();
    } else if (rest_.starts_with(":")) {
      out_ += text;
    } else if (text == "module" && rest_.consume_front(" asm")) {
      take(next_brackets().size());
      in_module_asm_ = true;
    } else if (llvm::is_contained(dropped_attributes, text)) {
      take(next_brackets().size());
      // A stand-in takes the dropped attribute's place, since a group of attributes may not be empty.
      out_ += R"("ravel-dropped")";
    } else if (text == "uitofp" || text == "sitofp") {
      out_ += text;
      drop_flags_of_conversion();
    } else if (text == "dead_on_return") {
      // Without its count of bytes, the attribute covers the whole object.
      take(next_brackets().size());
      out_ += text;
    } else if (const auto value = type_ ? float_value(*type_, text, next_brackets()) : std::nullopt) {
      take(text.ends_with("nan") ? next_brackets().size() : 0);
      llvm::raw_string_ostream out(out_);
      llvm::ConstantFP::get(context_, *value)->printAsOperand(out, /*PrintType=*/false);
    } else {
      if (const llvm::fltSemantics* type = float_type(text))
        type_ = type;
      out_ += text;
    }
  }

  StringRef rest_;
  std::string out_;
  /// The last float type that was named. Wherever a literal can stand, that is its type.
  const llvm::fltSemantics* type_ = nullptr;
  bool in_module_asm_ = false;
  llvm::LLVMContext context_;
};

} // namespace

std::string respell_for_linked(std::string_view text) { return Respeller(text).run(); }

} // namespace ravel::llvm_ir
