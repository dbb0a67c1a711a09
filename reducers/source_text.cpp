#include "reducers/source_text.h"

#include <algorithm>
#include <cctype>
#include <set>

namespace ravel::reducers {
namespace {

struct Token {
  std::string_view text;
  size_t start = 0;
  /// For an opening bracket, the number of the token that closes it. For any other token, its own.
  size_t last = 0;

  size_t end() const { return start + text.size(); }
  bool is_comment() const { return text.starts_with("//") || text.starts_with("/*"); }
  /// Whether the token is a comment, or a line for the preprocessor.
  bool stands_alone() const { return is_comment() || text[0] == '#'; }
};

bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.'; }
bool is_operator(char c) { return std::string_view("+-*/%&|^<>=!").contains(c); }

size_t token_length(std::string_view rest) {
  if (rest.starts_with("/*"))
    return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  if (rest.starts_with("//") || rest[0] == '#') {
    size_t end = rest.find('\n');
    while (end != std::string_view::npos &&
           (rest.substr(0, end).ends_with('\\') || rest.substr(0, end).ends_with("\\\r")))
      end = rest.find('\n', end + 1);
    return std::min(end, rest.size());
  }
  for (const auto continues : {is_word, is_operator})
    if (continues(rest[0]))
      return std::ranges::find_if_not(rest, continues) - rest.begin();
  return 1;
}

std::vector<Token> tokens_of(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  std::vector<Token> tokens;
  std::vector<size_t> open;
  for (size_t at = text.find_first_not_of(blanks); at != std::string_view::npos;
       at = text.find_first_not_of(blanks, tokens.back().end())) {
    const size_t number = tokens.size();
    tokens.push_back({text.substr(at, token_length(text.substr(at))), at, number});
    if (std::string_view("([{").contains(text[at])) {
      open.push_back(number);
    } else if (std::string_view(")]}").contains(text[at]) && !open.empty()) {
      tokens[open.back()].last = number;
      open.pop_back();
    }
  }
  return tokens;
}

/// A stretch of the text, and what takes its place.
struct Edit {
  size_t start;
  size_t end;
  std::string replacement;
};

class Edits {
public:
  explicit Edits(std::string_view text) : text_(text), tokens_(tokens_of(text)) {
    add_statements(0, tokens_.size());
    for (size_t n = 0; n < tokens_.size(); ++n) {
      if (tokens_[n].text == "{") {
        add_statements(n + 1, tokens_[n].last);
        add_without_braces(n);
      } else if (is_operator(tokens_[n].text[0]) && !tokens_[n].is_comment() && tokens_[n].text != "=" && n > 0) {
        add_operand(n);
      }
    }
    const auto removed = [](const Edit& edit) { return edit.end - edit.start - edit.replacement.size(); };
    // An edit that removes nothing would succeed for ever.
    std::erase_if(all, [&](const Edit& edit) { return removed(edit) == 0; });
    std::ranges::stable_sort(all, std::greater(), removed);
  }

  /// All the edits, with those that remove the most text first.
  std::vector<Edit> all;

private:
  /// Adds an edit that drops the tokens from `first` to `last`, with the white space before them.
  void drop(size_t first, size_t last) {
    all.push_back({first == 0 ? 0 : tokens_[first - 1].end(), tokens_[last].end()});
  }

  /// The last token of the statement that starts at `first`. An `else` starts a statement of its own, so that it can be
  /// dropped alone.
  size_t end_of_statement(size_t first, size_t limit) const {
    if (tokens_[first].stands_alone())
      return first;
    size_t n = first;
    for (; tokens_[n].last + 1 < limit; n = tokens_[n].last + 1) {
      const std::string_view next = tokens_[tokens_[n].last + 1].text;
      const bool ends_block = tokens_[n].text == "{" && next != ";" && tokens_[first].text != "do";
      if (ends_block || tokens_[n].text == ";")
        break;
    }
    return tokens_[n].last;
  }

  void add_statements(size_t first, size_t limit) {
    std::vector<size_t> starts;
    for (; first < limit; first = end_of_statement(first, limit) + 1) {
      starts.push_back(first);
      add_bodies(first, end_of_statement(first, limit));
    }
    starts.push_back(limit);
    for (size_t run = 1; run < starts.size(); run *= 2)
      for (size_t n = 0; n + run < starts.size(); n += std::max<size_t>(run / 2, 1))
        drop(starts[n], starts[n + run] - 1);
  }

  /// Puts what a statement controls in the statement's place.
  void add_bodies(size_t first, size_t last) {
    static const std::set<std::string_view> controls{"if", "else", "for", "while", "do", "{"};
    if (!controls.contains(tokens_[first].text))
      return;
    size_t body = first + (tokens_[first].text == "{" ? 0 : 1);
    if (body < last && tokens_[body].text == "(")
      body = tokens_[body].last + 1;
    if (body >= last)
      return;
    const bool is_block = tokens_[body].text == "{" && tokens_[body].last > body + 1;
    const size_t start = tokens_[is_block ? body + 1 : body].start;
    const size_t end = tokens_[is_block ? tokens_[body].last - 1 : last].end();
    std::string kept(text_.substr(start, end - start));
    // The lines move left by as much as the first one does.
    const std::string old_indent = indent_at(start);
    const std::string new_indent = indent_at(tokens_[first].start);
    if (new_indent.size() < old_indent.size())
      for (size_t at = kept.find(old_indent); at != std::string::npos; at = kept.find(old_indent, at + 1))
        kept.replace(at, old_indent.size(), new_indent);
    all.push_back({tokens_[first].start, tokens_[last].end(), std::move(kept)});
  }

  /// A block of one plain statement becomes that statement, on the line of what controls it.
  void add_without_braces(size_t open) {
    const size_t close = tokens_[open].last;
    if (close < open + 2 || tokens_[close - 1].text != ";" || end_of_statement(open + 1, close) != close - 1)
      return;
    const std::string_view only =
        text_.substr(tokens_[open + 1].start, tokens_[close - 1].end() - tokens_[open + 1].start);
    if (!only.contains('\n'))
      all.push_back({tokens_[open].start, tokens_[close].end(), std::string(only)});
  }

  /// A newline, and the white space with which the line at this position starts.
  std::string indent_at(size_t position) const {
    const size_t start = text_.rfind('\n', position) + 1;
    return "\n" + std::string(text_.substr(start, text_.find_first_not_of(" \t", start) - start));
  }

  /// Drops an operator with what follows it, or a word with the operator that follows it.
  void add_operand(size_t symbol) {
    size_t next = symbol + 1;
    while (next < tokens_.size() &&
           (is_word(tokens_[next].text[0]) || tokens_[next].text == "(" || tokens_[next].text == "["))
      next = tokens_[next].last + 1;
    if (next == symbol + 1)
      return;
    drop(symbol, next - 1);
    if (is_word(tokens_[symbol - 1].text[0]))
      all.push_back({tokens_[symbol - 1].start, tokens_[symbol + 1].start});
  }

  std::string_view text_;
  std::vector<Token> tokens_;
};

} // namespace

std::string reduce_source(std::string text, const TextJudge& judge, size_t batch) {
  std::vector<Edit> edits = Edits(text).all;
  // After a success the search goes on from the same place in the new list of edits. It ends once a whole round has had
  // no success.
  for (size_t next = 0, failures = 0; failures < edits.size();) {
    std::vector<std::string> candidates;
    for (size_t n = 0; n < std::min(batch, edits.size()); ++n) {
      const Edit& edit = edits[(next + n) % edits.size()];
      candidates.push_back(std::string(text).replace(edit.start, edit.end - edit.start, edit.replacement));
    }
    const std::vector<bool> kept = judge(candidates);
    if (kept.size() < candidates.size())
      break;
    const auto passed_over = static_cast<size_t>(std::ranges::find(kept, true) - kept.begin());
    next = (next + passed_over) % edits.size();
    failures += passed_over;
    if (passed_over < candidates.size()) {
      text = std::move(candidates[passed_over]);
      edits = Edits(text).all;
      failures = 0;
    }
  }
  return text.erase(0, text.find_first_not_of("\r\n"));
}

} // namespace ravel::reducers
