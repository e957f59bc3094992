#include "cli/remote.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {

Remote::Remote(Options& options, Log& log)
    : options_(options),
      log_(log),
      connection_(connect(options)),
      narrator_(log, clock_, options.dry_run),
      server_(connection_, options.timeout),
      store_(server_),
      lease_(store_, {connection_.ns, options.release}, wall_clock_, options.dry_run),
      objects_(server_, lease_.owner(), redactor_, options.force_conflicts,
               [this](bool writes) { lease_.keep_alive(writes); }) {
  catch_interrupts();
}

Connection Remote::connect(Options& options) {
  options.connection.ns = options.ns;
  Connection connection = from_environment(options.connection);
  try {
    connection = pinned(connection);
  } catch (const Error& error) {
    do_without_cluster(error);  // Otherwise kubectl would try localhost, which nobody asked for.
  }
  options.ns = connection.ns;
  return connection;
}

void Remote::do_without_cluster(const std::exception& error) {
  if (!options_.dry_run) {
    throw;
  }
  log_.warning(fmt::format("assuming an empty cluster: {}", split(error.what(), '\n').back()));
  is_reachable_ = false;
}

void Remote::try_to(const std::function<void()>& reach) {
  try {
    if (is_reachable_) {
      reach();
    }
  } catch (const ClusterError& error) {
    do_without_cluster(error);
  }
}

void Remote::announce(std::string_view what) const {
  const auto or_none = [](const std::string& text) { return text.empty() ? "(none)" : text; };
  log_.announce(fmt::format("{}: context {} ({}), namespace {}", what, or_none(connection_.context),
                            or_none(connection_.server), or_none(connection_.ns)));
}

void Remote::read_record() {
  try_to([&] {
    if (options_.dry_run || options_.verb == Verb::diff) {
      lease_.read();
    } else {
      lease_.await_turn([&](const std::string& message) { log_.info(message); });
    }
  });
}

Session& Remote::open(const Inventory& inventory) {
  learn_secrets(inventory);
  return session_.emplace(RunContext{objects_, inventory, clock_, narrator_, options_.timeout},
                          options_.dry_run);
}

void Remote::learn_secrets(const Inventory& inventory) {
  for (const Item& item : inventory.items) {
    if (item.object.is_secret()) {
      redactor_.learn(*parse(item.object.text).root);
    }
  }
}

std::string Remote::finished() {
  return fmt::format("finished in {:.1f}s",
                     std::chrono::duration<double>(clock_.now() - start_).count());
}

}  // namespace hookfilter
