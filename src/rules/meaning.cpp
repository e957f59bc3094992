#include "rules/meaning.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <string>

#include "plan/words.hpp"

namespace hookfilter {
namespace {

/// Programs whose next argument is a subcommand, such as `migrate`.
constexpr auto kRunners = std::to_array<std::string_view>(
    {"run", "rake", "rails", "make", "yarn", "npm", "npx", "pnpm", "mix", "flask", "artisan",
     "console", "manage.py", "django-admin"});

/// How much of a line can bear on one word.
constexpr std::size_t kReach = 200;

std::string_view last_line(std::string_view text) {
  text = text.substr(text.size() - std::min(text.size(), kReach));
  return text.substr(text.rfind('\n') + 1);
}

std::string_view previous_word(std::string_view before) {
  static const RE2 last(R"(([\w.-]+)[^\w.;|&-]*$)");
  re2::StringPiece word;
  return RE2::PartialMatch(last_line(before), last, &word) ? std::string_view(word) : "";
}

/// Whether it is a part of a longer name, of a path or of an image, such as `db:migrate`.
bool is_part(const Occurrence& word) {
  static const RE2 joined_before(R"([_/]$|\w:$)");
  static const RE2 joined_after(R"(^(_|/|:\w))");
  return RE2::PartialMatch(last_line(word.before), joined_before) ||
         RE2::PartialMatch(word.after.substr(0, 2), joined_after);
}

bool is_assigned(const Occurrence& word) {
  static const RE2 assignment(R"([=:]\s*["']?$)");
  return word.is_whole_value || RE2::PartialMatch(last_line(word.before), assignment);
}

}  // namespace

bool leads_to_job(std::string_view before) {
  static const RE2 lead(
      R"((?i)(?:(?:^|[^\w/.-])jobs?(?:\.v1)?(?:\.batch)?/|batch/v1/\S*/jobs/|job-name(?:=|%3D))"
      R"(|\bkubectl\b[^;|&]*\sjobs?(?:\.batch)?\s+(?:-n\s+\S+\s+|--\S+\s+)*)["'$({]*$)");
  return RE2::PartialMatch(last_line(before), lead);
}

bool follows_job_word(std::string_view before) {
  static const RE2 flags(R"((?:\s+(?:-n|--namespace)\s+\S+)?\s+["'$({]*$)");
  std::string line(last_line(before));
  RE2::Replace(&line, flags, " ");
  return !line.ends_with('/') && has_term(previous_word(line), {"job", "jobs"});
}

Meaning meaning_of(const Occurrence& word) {
  if (word.before.ends_with('_') || word.after.starts_with('_')) {
    return Meaning::other;
  }
  if (leads_to_job(word.before)) {
    return Meaning::task;
  }
  const std::string_view previous = previous_word(word.before);
  if (word.is_in_task_itself || holds(kRunners, previous)) {
    return Meaning::other;
  }
  const bool key_waits = speaks_of_waiting(word.key) || has_term(word.key, {"needs"});
  const bool is_watching = word.may_watch || word.is_near_waiting || key_waits;
  if (follows_job_word(word.before) || has_term(word.key, {"job", "jobs"}) ||
      word.is_passed_as_job) {
    return word.is_distinct || is_watching ? Meaning::task : Meaning::doubtful;
  }
  if (is_part(word)) {
    return Meaning::other;
  }
  const bool is_waited_for = speaks_of_waiting(previous) || key_waits;
  if (!word.is_distinct) {
    return is_waited_for || (is_assigned(word) && word.is_near_jobs) ? Meaning::doubtful
                                                                     : Meaning::other;
  }
  const bool is_operand = word.is_whole_value && (word.is_near_jobs || word.is_near_waiting);
  if (is_waited_for || is_operand || (is_assigned(word) && word.is_near_jobs) ||
      speaks_of_jobs(last_line(word.before)) ||
      speaks_of_jobs(first_line(word.after.substr(0, kReach)))) {
    return Meaning::task;
  }
  return is_watching || word.is_near_jobs ? Meaning::doubtful : Meaning::other;
}

}  // namespace hookfilter
