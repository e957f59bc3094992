// Which Services of its own chart a workload calls.

#include <algorithm>
#include <array>
#include <set>

#include "plan/clues.hpp"
#include "plan/services.hpp"
#include "plan/words.hpp"

namespace hookfilter {
namespace {

/// The registered or usual ports of databases, caches, queues and directories.
constexpr std::array kStorePorts{389,  1433, 1521, 2181, 2379, 3306, 4222,  5432,  5672,  6379,
                                 6432, 7687, 8123, 9042, 9092, 9200, 11211, 26257, 26379, 27017};

bool speaks_of_host(std::string_view text) {
  return has_term(text, {"*host", "*hosts", "hostname", "server", "servers", "addr", "address",
                         "endpoint", "endpoints", "seeds", "brokers", "service", "url", "uri"});
}

bool speaks_of_store(std::string_view text) {
  return has_term(text, {"db", "database", "*sql", "cache", "queue", "broker", "storage"}) ||
         contains(lower(text), "s3_");
}

bool names_client(std::string_view text) {
  return has_term(text, {"curl", "wget", "nc", "ncat", "netcat", "telnet", "grpcurl", "dockerize",
                         "isready", "ping", "nslookup"}) ||
         contains(text, "wait-for") || contains(text, "wait_for");
}

/// Whether the command that ends with `start`, the beginning of a line, opens a connection.
bool connects(std::string_view start) {
  for (const std::string_view separator : {"&&", "|", ";", " -- "}) {
    if (const std::size_t at = start.rfind(separator); at != std::string_view::npos) {
      start.remove_prefix(at + separator.size());
    }
  }
  return !trim(start).starts_with('#') && !has_term(start, {"echo", "kubectl"}) &&
         names_client(start);
}

/// A word of a text that may be a host name.
struct Host {
  std::string_view name;
  bool is_address = false;  ///< It has a scheme, a port or a domain, or follows a word like `host`.
  bool is_contacted = false;  ///< A command opens a connection to it.
  bool is_web = false;
};

Host host_in(std::string_view text, std::string_view word) {
  const std::string_view line = line_around(text, word);
  const std::string_view before =
      line.substr(0, static_cast<std::size_t>(word.data() - line.data()));
  const std::string_view after = line.substr(before.size() + word.size());
  const std::string_view lead = before.substr(0, before.find_last_not_of(" \"'=:[") + 1);
  const std::string_view previous = lead.substr(lead.find_last_of(" \t;") + 1);
  const bool has_port = after.size() > 2 && after[0] == ':' &&
                        (after[1] == '$' || (is_digit(after[1]) && is_digit(after[2])));
  const bool is_address = before.ends_with("//") || before.ends_with('@') || has_port ||
                          contains(word, ".") || previous == "-h" ||
                          (lead.size() < before.size() && speaks_of_host(previous));
  // A bare name is as often the program's own, so it counts only beside the client or a port.
  const bool is_operand = names_client(previous) || after.starts_with('/') ||
                          (after.size() > 1 && after[0] == ' ' && is_digit(after[1]));
  return {.name = word,
          .is_address = is_address,
          .is_contacted = (is_address || is_operand) && connects(before),
          .is_web = before.ends_with("http://") || before.ends_with("https://")};
}

std::string_view repository_of(std::string_view image) {
  image = image.substr(0, image.find('@'));
  const std::size_t colon = image.rfind(':');
  return colon != std::string_view::npos && image.find('/', colon) == std::string_view::npos
             ? image.substr(0, colon)
             : image;
}

bool keeps_state(const Object& workload) {
  return workload.traits.ready == Kind::Ready::stateful_set ||
         std::ranges::any_of(workload.spec.references, [](const Reference& reference) {
           return reference.target.kind == "PersistentVolumeClaim";
         });
}

/// The variables that a workload's commands pass to something that opens a connection, and those
/// that tell an init container which hosts to wait for.
std::set<std::string_view> contacted_variables(std::span<const Passage> passages) {
  std::set<std::string_view> names;
  for (const Passage& passage : passages) {
    const std::string_view text = passage.is_run() ? passage.text : "";
    for (std::size_t at = text.find('$'); at != std::string_view::npos;
         at = text.find('$', at + 1)) {
      std::string_view rest = text.substr(at + 1);
      rest.remove_prefix(rest.starts_with('{') || rest.starts_with('(') ? 1 : 0);
      const std::string_view name(rest.begin(), std::ranges::find_if(rest, [](char c) {
                                    return !is_alphanumeric(c) && c != '_';
                                  }));
      if (const std::string_view line = line_around(text, name);
          !names.contains(name) && connects({line.data(), name.data()})) {
        names.insert(name);
      }
    }
    if (passage.is_of_init_container() && speaks_of_waiting(passage.name) &&
        speaks_of_host(passage.name)) {
      names.insert(passage.name);
    }
  }
  return names;
}

class CallFinder {
 public:
  explicit CallFinder(Inventory& inventory) : inventory_(inventory), services_(inventory) {}

  void find(Passages& passages) {
    for (Item& item : inventory_.items) {
      if (services_.empty() || !item.object.spec.is_workload()) {
        continue;
      }
      const std::vector<Passage> all = passages.of(item);
      const std::set<std::string_view> contacted = contacted_variables(all);
      for (const Passage& passage : all) {
        for (Host host : hosts_in(item, passage)) {
          host.is_contacted =
              passage.is_run() ? host.is_contacted : contacted.contains(passage.name);
          read(item, passage, host);
        }
      }
      for (const std::string_view name : item.lacks) {
        if (const Item* maker = services_.likely_maker(item, name)) {
          item.calls.push_back({.service = maker});
        }
      }
    }
  }

 private:
  /// Many workloads can share one text, so it is read once, and only its first hosts count.
  const std::vector<Host>& hosts_in(const Item& reader, const Passage& passage) {
    constexpr std::size_t kMost = 256;
    const auto entry = hosts_.try_emplace(passage.text.data());
    std::vector<Host>& found = entry.first->second;
    for_each_name(entry.second ? passage.text : "", [&](std::string_view word) {
      if (found.size() < kMost && (services_.at_host(reader, word) != nullptr ||
                                   services_.likely_maker(reader, word) != nullptr)) {
        const Host host = host_in(passage.text, word);
        if (host.is_address || host.is_contacted || passage.form == Passage::Form::variable) {
          found.push_back(host);
        }
      }
    });
    return found;
  }

  std::span<const Item* const> backends_of(const Item& service) {
    std::vector<const Item*>& backends = inventory_.items[inventory_.index_of(&service)].backends;
    if (service.object.is_service() && followed_.insert(&service).second) {
      backends = services_.backends_of(service);
    }
    return backends;
  }

  /// `backend` is one of the Service's, or nullptr.
  static bool is_store(const Item& caller, const Item& service, const Item* backend,
                       const Passage& passage, const Host& host) {
    const Object& object = service.object;
    if (!object.is_service() || object.spec.leads_outside ||
        std::ranges::find_first_of(object.spec.ports, kStorePorts) != object.spec.ports.end() ||
        speaks_of_store(object.name.substr(object.name.rfind('-') + 1)) ||
        (passage.form == Passage::Form::variable && speaks_of_store(passage.name))) {
      return true;
    }
    return backend != nullptr && keeps_state(backend->object) && !host.is_web &&
           !share_an_image(caller.object, backend->object);
  }

  void read(Item& caller, const Passage& passage, const Host& host) {
    const bool is_variable = passage.form == Passage::Form::variable;
    if (!host.is_address && !host.is_contacted && !(is_variable && speaks_of_host(passage.name))) {
      return;
    }
    Call call{.service = services_.at_host(caller, host.name)};
    if (call.service != nullptr) {
      const std::span<const Item* const> backends = backends_of(*call.service);
      const Item* backend = backends.empty() ? nullptr : backends.front();
      // An address in a workload's own variables is meant for it, unless it merely tells the
      // application where it will be found.
      const bool is_told = is_variable && passage.source == nullptr && backend != nullptr &&
                           !share_an_image(caller.object, backend->object) &&
                           !works_on_database(caller.object);
      call.is_to_store = is_store(caller, *call.service, backend, passage, host);
      call.certainty = host.is_contacted             ? Call::Certainty::command
                       : call.is_to_store || is_told ? Call::Certainty::setting
                                                     : Call::Certainty::mention;
    } else if (call.service = services_.likely_maker(caller, host.name); call.service == nullptr) {
      return;
    }
    const auto known = std::ranges::find(caller.calls, call.service, &Call::service);
    if (known == caller.calls.end() || known->certainty < call.certainty) {
      call.place = passage.place();
      (known == caller.calls.end() ? caller.calls.emplace_back() : *known) = std::move(call);
    }
  }

  Inventory& inventory_;
  Services services_;
  std::set<const Item*> followed_;
  std::unordered_map<const char*, std::vector<Host>> hosts_;
};

}  // namespace

void find_calls(Inventory& inventory, Passages& passages) { CallFinder(inventory).find(passages); }

bool command_migrates(const Object& task) {
  return std::ranges::any_of(task.spec.containers, [](const Container& container) {
    return !container.is_init &&
           (names_migration(container.name) || speaks_of_migration(container.command_line));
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

}  // namespace hookfilter
