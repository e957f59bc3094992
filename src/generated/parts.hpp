#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "generated/spellings.hpp"

// Cutting a text that differs between renders into what is fixed and what is not.
namespace hookfilter {

/// Names one text that differs between the renders, wherever it stands.
using TermId = std::size_t;

struct Part {
  enum class Kind : std::uint8_t {
    fixed,
    copy,    ///< A spelling of another term.
    digest,  ///< The same if that is a digest, which may be cut short.
    base64,  ///< It has parts of its own once it is decoded.
    pem,
    bcrypt,
    time,
    random,  ///< Nothing explains it.
  };

  Kind kind = Kind::fixed;
  Samples texts;  ///< As they stand in the whole. A fixed part has only one.
  TermId term = 0;

  [[nodiscard]] bool is_fixed() const { return kind == Kind::fixed; }
  /// As the first render has it.
  [[nodiscard]] const std::string& text() const { return texts.front(); }
};

/// Finds the spellings of terms by the place at which their samples start to differ.
class SpellingIndex {
 public:
  struct Spelling {
    TermId term = 0;
    std::size_t term_size = 0;
    Samples texts;
    std::size_t shared = 0;  ///< The length of the start that all of `texts` have.
    bool is_digest = false;
  };

  /// `value` must outlive this.
  void add(TermId term, const Samples& value);
  /// Those that may stand where the first render goes on with `rest`, and the others do not. None
  /// is of the term `self`.
  [[nodiscard]] std::vector<const Spelling*> at(std::string_view rest,
                                                std::optional<TermId> self) const;

 private:
  std::unordered_map<TermId, const Samples*> values_;
  std::unordered_multimap<std::string, TermId> terms_;  ///< By the key of each spelling.
  /// Few terms have a copy, so only the spellings of those that may are stored.
  mutable std::unordered_map<TermId, std::vector<Spelling>> spellings_;
};

[[nodiscard]] bool have_one_size(const Samples& texts);

/// Joined, the parts give each of `texts` byte for byte. None is a copy of the term `self`.
[[nodiscard]] std::vector<Part> parts_of(const Samples& texts, const SpellingIndex& index,
                                         std::optional<TermId> self = {});

/// Whether they show no more than that the whole is random.
[[nodiscard]] bool is_opaque(std::span<const Part> parts);

/// The length of the PEM block that `text` starts with, or 0. Its lines may be indented or escaped.
[[nodiscard]] std::size_t pem_size(std::string_view text);

/// What such a block has in place of a plain line break.
[[nodiscard]] std::string_view pem_line_break(std::string_view block);

/// How many bytes all of `texts` start with.
[[nodiscard]] std::size_t shared_start(std::span<const std::string_view> texts);

}  // namespace hookfilter
