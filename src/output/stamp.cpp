#include "output/stamp.hpp"

#include <algorithm>

namespace hookfilter {

Stamp& Stamp::set(std::string_view key, std::string_view value) {
  if (object().annotation(key) != value) {
    output_.changes.push_back(set_annotation(key, value));
  }
  return *this;
}

Stamp& Stamp::set_default(std::string_view key, std::string_view value) {
  return object().annotation(key) ? *this : set(key, value);
}

Stamp& Stamp::remove(std::string_view key) {
  if (object().annotation(key)) {
    output_.changes.push_back(remove_annotation(key));
  }
  return *this;
}

Stamp& Stamp::remove_helm_hooks() {
  for (const auto& [key, value] : object().annotations) {
    if (key.starts_with(keys::kHelmHook)) {
      remove(key);
    }
  }
  return *this;
}

Stamp& Stamp::flatten(const TargetOptions& options, std::optional<Wave> wave) {
  const Step& step = *output_.step;
  const bool is_main = step.phase == Phase::main;
  if (!is_main || object().annotation(keys::kHelmHook)) {
    remove_helm_hooks();
  }
  if (!options.waves) {
    return remove(keys::kHook).remove(keys::kWave);
  }
  if (step.item->hook) {
    set(keys::kHook, name_of(step.bundle()));
  } else {
    remove(keys::kHook);  // It has been given the role ordinary.
  }
  if (!is_main) {
    set(options.wave_key, std::to_string(wave.value_or(step.wave)));
  }
  if (is_main || options.wave_key != keys::kWave) {
    remove(keys::kWave);
  }
  return *this;
}

Output Stamp::done() {
  remove(keys::kNeeds);  // The waves hold it now, and what it names may be renamed or left out.
  std::ranges::stable_partition(output_.changes,
                                [](const Change& c) { return c.value.has_value(); });
  return std::move(output_);
}

}  // namespace hookfilter
