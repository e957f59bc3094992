#include "rules/naming/meaning.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <string>

#include "model/words.hpp"

namespace hookfilter {
namespace {

/// Programs whose next argument is a subcommand, such as `migrate`.
constexpr auto kRunners = std::to_array<std::string_view>(
    {"run", "rake", "rails", "make", "yarn", "npm", "npx", "pnpm", "mix", "flask", "artisan",
     "console", "manage.py", "django-admin"});

/// How much of a line can bear on one word.
constexpr std::size_t kReach = 200;
/// How far down a script the use of a variable is looked for.
constexpr std::size_t kScriptReach = 4000;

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

/// Whether it is a value in a label selector, such as `-l app=NAME` or `app in (NAME)`.
bool is_label_value(const Occurrence& word) {
  static const RE2 term(R"((?i)(?:[\w./-](?:!?==?|%3D)|\s(?:not)?in\s*\([\w\s,.-]*)\\?["']?$)");
  static const RE2 selector(
      R"((?i)(?:(?:^|\s)-l|selectors?|labels?)[\s=:]*(?:["'][^"']*|\S*)\\?["']?$)");
  const std::string_view line = last_line(word.before);
  return RE2::PartialMatch(line, term) &&
         (RE2::PartialMatch(line, selector) ||
          has_term(word.key, {"selector", "selectors", "label", "labels"}));
}

/// Whether kubectl takes it for the name of something other than a Job.
bool names_other_kind(const Occurrence& word) {
  static const RE2 lead(
      R"(\bkubectl\b[^;|&]*\s(?:-[cn]|--container|--namespace|cm|configmaps?|cronjobs?|deploy)"
      R"(|deployments?|po|pods?|pvc|sa|secrets?|generic|tls|services?|statefulsets?|sts|svc)"
      R"()[\s=]+["']?$)");
  return RE2::PartialMatch(last_line(word.before), lead);
}

/// The option, variable or field of which it is the value; empty if it is a plain operand.
std::string_view label_of(const Occurrence& word) {
  static const RE2 label(
      R"((?:([\w.-]+)\\?["']?\s*[=:]|(?:^|\s)(--?[a-zA-Z][\w-]*)\s)[\s\\"'\[]*$)");
  re2::StringPiece key;
  re2::StringPiece flag;
  RE2::PartialMatch(last_line(word.before), label, &key, &flag);
  const std::string_view found = key.empty() ? flag : key;
  return found.empty() || (found == "name" && !word.key.empty()) ? word.key : found;
}

/// Whether what a label stands for is a Job, as in `WAIT_FOR_JOB` and unlike in `JOB_QUEUE`.
bool is_label_of_job(std::string_view label) {
  static const RE2 ending(
      R"((?i)(?:jobs?(?:[-_.]?(?:names?|list|json|to[-_]?wait(?:[-_]?for)?))*[-_\d]*)$)");
  return has_term(label, {"job", "jobs", "jobname"}) && RE2::PartialMatch(label, ending);
}

/// The same for whatever is waited for, as in `DEPENDS_ON` and unlike in `WAIT_QUEUE`.
bool is_label_of_wait(std::string_view label) {
  static const RE2 ending(R"((?i)(?:wait|for|on|until|needs|depends|dependency|dependencies)$)");
  return (speaks_of_waiting(label) || has_term(label, {"needs"})) &&
         RE2::PartialMatch(label, ending);
}

/// Whether it stands in a comment, or in a message that is only printed.
bool is_prose(const Occurrence& word) {
  static const RE2 start(R"((?:^|[\s;&|(])(?:#|(?:echo|printf)\s[^;|&]*$))");
  const std::string_view rest = first_line(word.after.substr(0, kReach));
  return RE2::PartialMatch(last_line(word.before), start) &&
         rest.find_first_of(">|") == std::string_view::npos;
}

/// For a word that nothing marks as the name of a Job.
Meaning meaning_from_surroundings(const Occurrence& word, std::string_view label,
                                  bool is_watching) {
  const bool is_waited_for = speaks_of_waiting(previous_word(word.before)) ||
                             speaks_of_waiting(label) || has_term(label, {"needs"});
  if (!word.is_distinct) {
    return is_waited_for || (is_assigned(word) && word.is_near_jobs) ? Meaning::doubtful
                                                                     : Meaning::other;
  }
  const bool line_has_job = speaks_of_jobs(last_line(word.before)) ||
                            speaks_of_jobs(first_line(word.after.substr(0, kReach)));
  const bool is_operand = word.is_whole_value && (word.is_near_jobs || word.is_near_waiting);
  const bool is_sure = is_prose(word) ? is_waited_for || line_has_job
                       : label.empty()
                           ? is_waited_for || (is_watching && (is_operand || line_has_job))
                           : is_label_of_wait(label);
  if (is_sure) {
    return Meaning::task;
  }
  return is_watching || word.is_near_jobs || line_has_job ? Meaning::doubtful : Meaning::other;
}

/// Whether what follows `before` stands where kubectl or the API server takes the name of a Job.
bool leads_to_job(std::string_view before) {
  static const RE2 lead(
      R"((?i)(?:(?:^|[^\w/.-])jobs?(?:\.v1)?(?:\.batch)?/|batch/v1/\S*/jobs/|job-name(?:==?|%3D))"
      R"(|\bkubectl\b[^;|&]*\sjobs?(?:\.batch)?\s+(?:-n\s+\S+\s+|--\S+\s+)*)["'$({]*$)");
  return RE2::PartialMatch(last_line(before), lead);
}

/// Whether the word that ends `before`, flags aside, speaks of Jobs.
bool follows_job_word(std::string_view before) {
  static const RE2 flags(R"((?:\s+(?:-n|--namespace)\s+\S+)?\s+["'$({]*$)");
  std::string line(last_line(before));
  RE2::Replace(&line, flags, " ");
  return !line.ends_with('/') && has_term(previous_word(line), {"job", "jobs"});
}

}  // namespace

bool passes_as_job(std::string_view command, std::string_view variable) {
  std::size_t at = variable.empty() ? std::string_view::npos : command.find(variable);
  while (at != std::string_view::npos && !leads_to_job(command.substr(0, at)) &&
         !follows_job_word(command.substr(0, at))) {
    at = command.find(variable, at + 1);
  }
  return at != std::string_view::npos;
}

Meaning meaning_of(const Occurrence& word) {
  if (word.before.ends_with('_') || word.after.starts_with('_')) {
    return Meaning::other;
  }
  if (leads_to_job(word.before)) {
    return Meaning::task;
  }
  if (word.is_in_task_itself || holds(kRunners, previous_word(word.before)) ||
      names_other_kind(word)) {
    return Meaning::other;
  }
  if (is_label_value(word)) {
    // Labels keep their values, except that they lose a date or a random ending with the name.
    const bool may_follow_name =
        word.has_volatile_suffix || contains(last_line(word.before), "job-name");
    return may_follow_name ? Meaning::doubtful : Meaning::other;
  }
  const std::string_view label = label_of(word);
  const bool is_watching = word.may_watch || word.is_near_waiting || speaks_of_waiting(word.key) ||
                           has_term(word.key, {"needs"});
  const bool is_after_job = follows_job_word(word.before);
  if (is_label_of_job(label) || (label == word.key && is_after_job) || word.is_passed_as_job ||
      (label != word.key && passes_as_job(word.after.substr(0, kScriptReach), label))) {
    return word.is_distinct || is_watching ? Meaning::task : Meaning::doubtful;
  }
  if (is_after_job || has_term(word.key, {"job", "jobs"})) {
    return is_prose(word) && word.is_distinct ? Meaning::task : Meaning::doubtful;
  }
  return is_part(word) ? Meaning::other : meaning_from_surroundings(word, label, is_watching);
}

}  // namespace hookfilter
