#pragma once

// What a list of known issues holds. docs/known-issues.md describes each key.

#include "oracles/outcome.h"
#include "oracles/release.h"
#include "oracles/triage/traits.h"
#include "support/files.h"

namespace ravel::triage {

/// How a failure looks. That picks the issues to try, and proves nothing.
struct Pattern {
  std::vector<std::string> oracles;
  std::vector<oracles::Kind> kinds;
  /// The failure's blame must be one of these. If there are none, it may be any pass.
  std::vector<std::string> blame;
  /// A part of the message, or the whole of it with other numbers and names.
  std::string message;
  /// A part of what the tool printed.
  std::string detail;
  ir::Settings settings;

  bool concerns(const ir::OracleChoice& choice) const;
  bool fits(const ir::OracleChoice& choice, const oracles::Outcome& outcome) const;
};

/// One way in which a cause shows, with what it takes to prove that a failure is this symptom.
struct Symptom {
  Pattern pattern;
  /// If set, only this project has the symptom.
  std::string project;
  /// A case that lacks any of these traits is not worth trying.
  Traits traits;
  /// The name of one of the oracle's cures.
  std::string cure;
  /// A cure that only changes settings.
  ir::Settings cure_settings;
  /// Whether the pattern's message is evidence enough, in whatever wording it stands.
  bool by_message = false;
  std::vector<Path> reproducers;
  /// Cases that are near the reproducers, and pass.
  std::vector<Path> twins;
  /// The `failure_digest` of each failure that the user accepted, unreduced, with this symptom.
  std::set<std::string> accepted;
  /// The first release that does not have the symptom.
  std::optional<oracles::Release> fixed_in;
  /// Most generated cases leave out these shapes, if the pattern concerns their oracle and settings.
  ir::ShapeSet avoid;
  /// Whether most generated cases get the cure before they are checked.
  bool cure_first = false;

  bool has_cure() const { return !cure.empty() || !cure_settings.empty(); }
  bool is_fixed_in(const oracles::Release& release) const;
};

/// Where an entry stands in its list, in lines from 1.
struct Lines {
  uint32_t first = 0;
  uint32_t last = 0;
};

/// One bug.
struct KnownIssue {
  std::string id;
  std::string summary;
  std::string versions;
  std::string upstream;
  /// Any other notes for people, by their headings.
  std::map<std::string, std::string> about;
  std::vector<Symptom> symptoms;
  Lines lines;
};

/// Says that some conformance tests fail, and nothing about any other case.
struct Expectation {
  std::string id;
  std::string summary;
  std::string versions;
  Pattern pattern;
  /// If set, the whole `symptom` of the failure.
  std::string symptom;
  /// Each test's `output_digest`. Format 1 has none, so it is empty there.
  std::map<std::string, std::string> tests;
  Lines lines;

  bool covers(const std::string& test, const ir::OracleChoice& choice, const oracles::Outcome& outcome) const;
};

/// A digest that tells one wrong output of a test from another.
std::string output_digest(const oracles::Outcome& outcome);

/// A digest of one input, whose bytes are given, together with its wrong output.
std::string failure_digest(std::string_view input, const oracles::Outcome& outcome);

struct KnownList {
  std::vector<KnownIssue> issues;
  std::vector<Expectation> expectations;

  bool has(std::string_view id) const;
  /// Adds the entries whose ids are not taken.
  void add(KnownList other);
};

} // namespace ravel::triage
