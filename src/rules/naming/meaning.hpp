#pragma once

#include <cstdint>
#include <string_view>

namespace hookfilter {

/// What a word means that equals the name of a task.
enum class Meaning : std::uint8_t { other, doubtful, task };

/// Such a word in free text: a command, a variable, a script or a setting.
struct Occurrence {
  std::string_view before;  ///< The text up to it. For an argument, the whole command up to it.
  std::string_view after;
  std::string_view key;  ///< The name of the variable or the field that holds it.
  bool is_whole_value = false;
  /// The name has several words, no other object has it, and it is no command of the task's own.
  bool is_distinct = false;
  bool is_in_task_itself = false;
  bool has_volatile_suffix = false;  ///< It ends in what may be a date or a random part.

  // What is known of its container; or, outside one, of its whole text.
  bool is_near_jobs = false;      ///< That speaks of Jobs.
  bool is_near_waiting = false;   ///< That speaks of waiting, or runs kubectl.
  bool may_watch = false;         ///< It is an init container, or its RBAC lets it read Jobs.
  bool is_passed_as_job = false;  ///< A command has the variable where a Job's name belongs.
};

[[nodiscard]] Meaning meaning_of(const Occurrence& word);

/// Whether `command` has `variable` where the name of a Job belongs.
[[nodiscard]] bool passes_as_job(std::string_view command, std::string_view variable);

}  // namespace hookfilter
