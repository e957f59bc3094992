// The commands that work from records alone: delete --release, and list.

#include <fmt/format.h>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/preparation.hpp"
#include "cli/question.hpp"
#include "cli/resume.hpp"
#include "run/release/listing.hpp"
#include "run/release/uninstall.hpp"

namespace hookfilter::commands {
namespace {

/// What an uninstall is about to do, a line for each object.
std::vector<std::string> agenda_of(const Uninstall& uninstall, const std::string& ns) {
  const auto label = [&](const Step* step) {
    const std::string& own = step->object().ns;
    return own.empty() || own == ns ? step->label() : step->label() + " in " + own;
  };
  std::vector<std::string> lines;
  for (const Step* task : uninstall.tasks()) {
    lines.push_back(fmt::format("to run: {} ({})", label(task), name_of(task->bundle())));
  }
  for (const Step* step : uninstall.outlook().doomed) {
    lines.push_back("to delete: " + label(step));
  }
  for (const auto& [reason, steps] : uninstall.outlook().kept) {
    for (const Step* step : steps) {
      lines.push_back(fmt::format("to keep: {} ({})", label(step), reason));
    }
  }
  return lines;
}

}  // namespace

int delete_release(const Invocation& invocation, Options options, Log& log) {
  if (!invocation.line.operands.empty()) {
    log.warning("delete --release works from the record, so it does not read " +
                join(invocation.line.operands, ", "));
  }
  const Question question(options);
  Remote remote(options, log);
  remote.announce("delete " + options.release);
  remote.read_record();
  if (!remote.lease().has_record()) {
    log.warning(
        fmt::format("the namespace {} has no record of a release {}, so nothing was deleted; `{} "
                    "list -A` shows "
                    "the releases",
                    options.ns, options.release, invocation.program));
    return 0;
  }
  const Roster roster(remote.lease().contents(), options.ns);
  Uninstall uninstall(roster, remote.lease(), remote.open(roster.inventory()), options.moves,
                      options.take_ownership);
  for (const std::string& warning : uninstall.warnings()) {
    log.warning(warning);
  }
  const std::vector<std::string> agenda = agenda_of(uninstall, options.ns);
  if (question.is_asked()) {
    question.ask(agenda, uninstall.outlook().doomed.size(), remote.connection());
    remote.restart_timer();
  } else if (!options.dry_run) {
    for (const std::string& line : agenda) {
      log.info(line);
    }
  }
  run_resumably(invocation, options, nullptr, remote, [&] { uninstall.run(); });
  report_remains(uninstall.outlook(), log);
  log.info(options.dry_run ? "dry run: nothing was changed" : "delete " + remote.finished());
  return 0;
}

int list(const Invocation& invocation, Options options, Log& log) {
  if (!invocation.line.operands.empty()) {
    throw Error(fmt::format("list takes no input, but got '{}'", invocation.line.operands.front()));
  }
  Remote remote(options, log);
  std::vector<Record> records;
  for (const NodePtr& secret :
       remote.store().secrets_in(options.all_namespaces ? "" : options.ns)) {
    try {
      records.push_back(record_in(*secret));
    } catch (const Error& error) {
      log.warning(error.what());
    }
  }
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  print(options.format == Format::json ? releases_as_json(records, now)
                                       : releases_as_text(records, now));
  return 0;
}

}  // namespace hookfilter::commands
