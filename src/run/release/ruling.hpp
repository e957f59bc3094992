#pragma once

#include <cstdint>
#include <string>

#include "run/ownership.hpp"
#include "run/release/contents.hpp"

// Whether one member of a release may be deleted, as far as it shows that by itself.
namespace hookfilter {

enum class Occasion : std::uint8_t { prune, remove };

/// A member, and what the cluster has under its name.
struct Observed {
  Member member;
  NodePtr live;  ///< With its managers; nullptr if there is none.
};

struct Ruling {
  enum class Action : std::uint8_t {
    forget,  ///< It is gone, or the release has it under another name.
    remove,
    keep,
    disown,  ///< It is no longer the release's.
  };

  Action action = Action::forget;
  std::string reason;
};

/// Whether deleting it destroys data, or its kind is not known to hold none.
[[nodiscard]] bool may_hold_data(const Member& member);

[[nodiscard]] Ruling ruling_on(const Observed& observed, Occasion occasion, const Owner& owner);

}  // namespace hookfilter
