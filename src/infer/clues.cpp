#include "infer/clues.hpp"

#include <re2/re2.h>

#include "infer/kubectl.hpp"
#include "model/words.hpp"

namespace hookfilter {
namespace {

std::string_view repository_of(std::string_view image) {
  image = image.substr(0, image.find('@'));
  const std::size_t colon = image.rfind(':');
  return colon != std::string_view::npos && image.find('/', colon) == std::string_view::npos
             ? image.substr(0, colon)
             : image;
}

bool has_init_argument(const Container& container) {
  const std::string_view line = container.command_line;
  const std::string_view rest = line.substr(std::min(line.find(' '), line.size()));
  return !container.is_init && (rest.starts_with(" init ") || rest.starts_with(" bootstrap "));
}

/// What a script prints, or has kubectl look at, says nothing about its own work.
bool runs_migration(const Container& container) {
  if (!speaks_of_migration(container.command_line)) {
    return false;
  }
  const ShellScript script(container.command_line);
  return std::ranges::any_of(script.commands(), [&](const ShellCommand& command) {
    return !command.prints() && !kubectl_call(command, container) &&
           std::ranges::any_of(command.words, speaks_of_migration);
  });
}

}  // namespace

bool starts_cron_job(const Object& task) {
  static const RE2 from(R"(create job .*--from[= ](cj|cronjob))");
  return std::ranges::any_of(task.spec.containers, [](const Container& container) {
    return RE2::PartialMatch(container.command_line, from);
  });
}

bool backs_up(const Object& task) {
  const auto says_so = [](std::string_view text) {
    return has_term(text, {"*backup", "*dump", "dumpall", "snapshot"});
  };
  return !migrates(task) &&
         (says_so(task.given_name()) ||
          std::ranges::any_of(task.spec.containers, says_so, &Container::command_line));
}

bool command_migrates(const Object& task) {
  return std::ranges::any_of(task.spec.containers, [](const Container& container) {
    return !container.is_init && (names_migration(container.name) || runs_migration(container));
  });
}

bool migrates(const Object& task) {
  return names_migration(task.given_name()) || command_migrates(task);
}

bool works_on_database(const Object& task) {
  return migrates(task) || speaks_of_database(task.given_name()) ||
         std::ranges::any_of(task.spec.containers, speaks_of_database, &Container::name);
}

bool share_an_image(const Object& a, const Object& b) {
  return std::ranges::any_of(a.spec.containers, [&](const Container& one) {
    return !one.is_init && std::ranges::any_of(b.spec.containers, [&](const Container& other) {
      return !other.is_init && repository_of(one.image) == repository_of(other.image);
    });
  });
}

bool keeps_state(const Object& workload) {
  return workload.traits.ready == Kind::Ready::stateful_set ||
         std::ranges::any_of(workload.spec.references, [](const Reference& reference) {
           return reference.target.kind == "PersistentVolumeClaim";
         });
}

bool initialises(const Object& task, const Object& server) {
  return (has_term(task.given_name(), {"init", "bootstrap"}) ||
          std::ranges::any_of(task.spec.containers, has_init_argument)) &&
         share_an_image(task, server);
}

bool is_named_as_store(const Object& object) {
  return speaks_of_store(object.name.substr(object.name.rfind('-') + 1));
}

}  // namespace hookfilter
