#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "plan/index.hpp"

namespace hookfilter {

/// What decides whether a task has to run again, as a text to hash.
class Fingerprints {
 public:
  explicit Fingerprints(const Plan& plan) : plan_(plan), index_(plan) {}

  /// The object itself, and the ConfigMaps that it uses. `parts` are the new names of the tasks
  /// that it mentions. `changes` are made first.
  [[nodiscard]] std::string of(const Step& step, std::vector<std::string> parts = {},
                               Changes changes = {});

  /// The object itself, and all that its release installs. It is the same in the plan of any event.
  [[nodiscard]] std::string with_release(const Step& step, Changes changes = {});

 private:
  [[nodiscard]] bool loses_sidecars(const Step& step) const;

  const Plan& plan_;
  StepIndex index_;
  std::unordered_map<const Item*, std::string> config_maps_;
  std::vector<std::string> releases_;  ///< The digest of each, once one is asked for.
};

/// `base` and a digest of `content`, in at most `limit` characters.
[[nodiscard]] std::string hashed_name(std::string_view base, std::string_view content,
                                      std::size_t limit);

/// A Job's name becomes a label of its Pods, which has at most 63 characters. An Indexed Job's Pods
/// have to fit a dash and their index in too.
[[nodiscard]] std::size_t longest_name(const Object& object);

}  // namespace hookfilter
