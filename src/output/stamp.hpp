#pragma once

#include <string_view>

#include "output/target_entry.hpp"

namespace hookfilter {

/// An Output under construction, which records only the changes that change something.
class Stamp {
 public:
  /// Starts from the repairs of `step`.
  explicit Stamp(const Step& step) : output_{&step, step.repairs} {}

  Stamp& set(std::string_view key, std::string_view value);
  /// Sets an annotation unless the chart's author has.
  Stamp& set_default(std::string_view key, std::string_view value);
  Stamp& remove(std::string_view key);
  Stamp& remove_helm_hooks();

  /// Writes the annotations that a later run reads back, and removes those of Helm's that mean
  /// anything. An ordinary object of main is left as it is. `wave` replaces the step's.
  Stamp& flatten(const TargetOptions& options, std::optional<Wave> wave = std::nullopt);

  /// The finished output. Removals come last, so a map that is refilled stays where it was.
  [[nodiscard]] Output done();

 private:
  [[nodiscard]] const Object& object() const { return output_.step->object(); }

  Output output_;
};

}  // namespace hookfilter
