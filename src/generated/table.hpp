#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "generated/history.hpp"

namespace hookfilter {

/// What has become of a source. Of a value's sources, the one that is listed last counts.
enum class Fate : std::uint8_t {
  kept,
  follows,  ///< A hash, a checksum or a random name is new, because what it stands for has changed.
  added,    ///< It had no value before.
  renewed,  ///< A certificate, or what belongs with it, could not stay.
  rotated,  ///< It is new on purpose.
  lost,     ///< It may have had a value, which cannot be found.
};

/// What may be the password of a hash: a term, or else a text that the chart does not generate.
struct Password {
  std::optional<TermId> term;
  std::string text;  ///< As the first render has it.
};

/// A value for each source, and the texts that a render with those values would have.
///
/// A source has either its former value or that of the first render. Every other text is built from
/// the sources by its explanation, so it is one that the chart could have made.
class SourceTable {
 public:
  /// The passwords to try for a hash, the likeliest first.
  using Passwords = std::function<std::vector<Password>(TermId hash)>;

  SourceTable(const Explanation& terms, History& history, Passwords passwords);

  /// Gives a source the value of the first render.
  void renew(TermId source, Fate fate);
  [[nodiscard]] Fate fate_of(TermId source);

  /// The text of a term in a place where `previous` stood. nullopt if two encodings fit all samples
  /// but differ for a kept value, and `previous` has neither.
  [[nodiscard]] std::optional<std::string> text_of(TermId id, std::string_view previous);

 private:
  /// Where a part is to be written.
  struct Context {
    std::string_view previous;  ///< What the whole text was.
    std::string_view before;    ///< What it has come to so far.
    std::string_view after;     ///< The fixed text that follows.
  };

  [[nodiscard]] const std::string& value_of(TermId source);
  [[nodiscard]] std::string hash_for(TermId hash);
  [[nodiscard]] std::optional<std::string> text_of(const Part& part, const Context& context);
  [[nodiscard]] std::optional<std::string> spelling_for(const Part& copy, const std::string& value,
                                                        const Context& context);

  const Explanation& terms_;
  History& history_;
  Passwords passwords_;
  std::map<TermId, Fate> renewed_;
  std::map<TermId, std::string> values_;
  std::map<TermId, std::optional<Password>> found_passwords_;
  std::map<Samples, std::map<Samples, bool>> spellings_;
};

}  // namespace hookfilter
