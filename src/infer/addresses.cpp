// Which Services of the input a workload calls.

#include <algorithm>
#include <array>
#include <map>

#include "infer/clues.hpp"
#include "infer/resource_values.hpp"
#include "infer/services.hpp"
#include "model/words.hpp"

namespace hookfilter {
namespace {

/// The registered or usual ports of databases, caches, queues and directories.
constexpr std::array kStorePorts{389,  1433, 1521, 2181, 2379, 3306, 4222,  5432,  5672,  6379,
                                 6432, 7687, 8123, 9042, 9092, 9200, 11211, 26257, 26379, 27017};

bool speaks_of_host(std::string_view text) {
  return has_term(text, {"*host", "*hosts", "hostname", "server", "servers", "addr", "address",
                         "endpoint", "endpoints", "seeds", "brokers", "service", "url", "uri"});
}

bool names_client(std::string_view text) {
  return has_term(text, {"curl", "wget", "nc", "ncat", "netcat", "telnet", "grpcurl", "dockerize",
                         "isready", "ping", "nslookup"}) ||
         contains(text, "wait-for") || contains(text, "wait_for");
}

/// Whether a setting lists who may call, or whom to reach directly, as `ALLOWED_HOSTS` does.
bool lists_peers(std::string_view setting) {
  return has_term(setting, {"allow", "allowed", "allowlist", "whitelist", "cors", "origin",
                            "origins", "trusted", "csrf", "noproxy"}) ||
         (has_term(setting, {"no"}) && has_term(setting, {"proxy"}));
}

/// Whether `command` opens a connection to `host`, which is a part of its arguments.
bool connects(const ShellCommand* command, std::string_view host) {
  if (command == nullptr || command->prints() || command->program() == "kubectl") {
    return false;
  }
  constexpr std::size_t kMostWords = 16;
  const std::span words(command->words.data(), std::min(command->words.size(), kMostWords));
  return std::ranges::any_of(words, [&](std::string_view word) {
    return word.data() < host.data() &&
           names_client(word.substr(0, static_cast<std::size_t>(host.data() - word.data())));
  });
}

/// Whether `command` only asks if a host is up, and the script goes on without it if not.
bool probes(const ShellScript& script, const ShellCommand* command) {
  return command != nullptr && command->is_test && !script.may_insist() &&
         has_term(command->program(), {"isready", "nc", "ncat", "netcat", "ping", "nslookup"});
}

/// A word of a text that may be a host name.
struct Host {
  std::string_view name;
  bool is_address = false;  ///< It has a scheme, a port or a domain, or follows a word like `host`.
  bool is_contacted = false;  ///< A command opens a connection to it.
  bool is_probed = false;
  bool is_web = false;
};

/// `script` is nullptr if the text is not run.
std::optional<Host> host_in(std::string_view text, const ShellScript* script,
                            std::string_view word) {
  const std::string_view line = line_around(text, word);
  const std::string_view before =
      line.substr(0, static_cast<std::size_t>(word.data() - line.data()));
  const std::string_view after = line.substr(before.size() + word.size());
  const std::string_view lead = before.substr(0, before.find_last_not_of(" \"'=:[") + 1);
  const std::string_view previous = lead.substr(lead.find_last_of(" \t;") + 1);
  if (lists_peers(previous.substr(0, previous.find_first_of("=:")))) {
    return std::nullopt;
  }
  const ShellCommand* command = script == nullptr ? nullptr : script->command_with(word);
  const bool has_port = after.size() > 2 && after[0] == ':' &&
                        (after[1] == '$' || (is_digit(after[1]) && is_digit(after[2])));
  const bool is_address = before.ends_with("//") || before.ends_with('@') || has_port ||
                          contains(word, ".") || previous == "-h" ||
                          (lead.size() < before.size() && speaks_of_host(previous));
  // A bare name is as often the program's own, so it counts only beside the client or a port.
  const bool is_operand = names_client(previous) || after.starts_with('/') ||
                          (after.size() > 1 && after[0] == ' ' && is_digit(after[1]));
  return Host{.name = word,
              .is_address = is_address,
              .is_contacted = (is_address || is_operand) && connects(command, word),
              .is_probed = script != nullptr && probes(*script, command),
              .is_web = before.ends_with("http://") || before.ends_with("https://")};
}

/// The variables that a workload's commands pass to something that opens a connection, and those
/// that tell an init container which hosts to wait for. Each maps to whether a command probes it.
std::map<std::string_view, bool> contacted_variables(std::span<const ContainerText> pieces,
                                                     ContainerTexts& texts) {
  std::map<std::string_view, bool> is_probed;
  for (const ContainerText& piece : pieces) {
    const std::string_view text = piece.is_run() ? piece.text : "";
    for (std::size_t at = text.find('$'); at != std::string_view::npos;
         at = text.find('$', at + 1)) {
      std::string_view rest = text.substr(at + 1);
      rest.remove_prefix(rest.starts_with('{') || rest.starts_with('(') ? 1 : 0);
      const std::string_view name(rest.begin(), std::ranges::find_if(rest, [](char c) {
                                    return !is_alphanumeric(c) && c != '_';
                                  }));
      const ShellScript& script = texts.script_of(piece);
      if (const ShellCommand* command = script.command_with(name); connects(command, name)) {
        is_probed[name] |= probes(script, command);
      }
    }
    if (piece.is_of_init_container() && speaks_of_waiting(piece.name) &&
        speaks_of_host(piece.name)) {
      is_probed.try_emplace(piece.name);
    }
  }
  return is_probed;
}

class CallFinder {
 public:
  CallFinder(Inventory& inventory, ContainerTexts& texts)
      : inventory_(inventory), texts_(texts), services_(inventory), values_(inventory) {}

  void find() {
    for (Item& item : inventory_.items) {
      if (item.object.is_service()) {
        item.backends = services_.backends_of(item);
      } else if (item.object.traits.nature == Kind::Nature::database) {
        item.backends = values_.parts_of(item);
      }
    }
    for (Item& item : inventory_.items) {
      if (services_.empty() || !item.object.spec.is_workload()) {
        continue;
      }
      const std::vector<ContainerText> all = texts_.of(item);
      const std::map<std::string_view, bool> contacted = contacted_variables(all, texts_);
      for (const ContainerText& piece : all) {
        for (Host host : hosts_in(item, piece)) {
          if (const auto use = contacted.find(piece.name); !piece.is_run()) {
            host.is_contacted = use != contacted.end();
            host.is_probed = host.is_contacted && use->second;
          }
          read(item, piece, host);
        }
      }
      for (const std::string_view name : item.lacks) {
        const Item* writer = values_.likely_writer(item, name);
        if (const Item* maker = writer == nullptr ? services_.likely_maker(item, name) : writer) {
          item.calls.push_back({.service = maker});
        }
      }
    }
  }

 private:
  /// Many workloads can share one text, so it is read once, and only its first hosts count.
  const std::vector<Host>& hosts_in(const Item& reader, const ContainerText& piece) {
    constexpr std::size_t kMost = 256;
    const auto entry = hosts_.try_emplace(piece.text.data());
    std::vector<Host>& found = entry.first->second;
    for_each_name(entry.second ? piece.text : "", [&](std::string_view word) {
      if (found.size() < kMost && (services_.at_host(reader, word) != nullptr ||
                                   services_.likely_maker(reader, word) != nullptr)) {
        const std::optional<Host> host =
            host_in(piece.text, piece.is_run() ? &texts_.script_of(piece) : nullptr, word);
        if (host && (host->is_address || host->is_contacted ||
                     piece.form == ContainerText::Form::variable)) {
          found.push_back(*host);
        }
      }
    });
    return found;
  }

  /// `backend` is one of the Service's, or nullptr.
  static bool is_store(const Item& caller, const Item& service, const Item* backend,
                       const ContainerText& piece, const Host& host) {
    const Object& object = service.object;
    if ((!object.is_service() && !object.spec.is_workload()) || object.spec.leads_outside ||
        std::ranges::find_first_of(object.spec.ports, kStorePorts) != object.spec.ports.end() ||
        is_named_as_store(object) ||
        (piece.form == ContainerText::Form::variable && speaks_of_store(piece.name))) {
      return true;
    }
    return backend != nullptr && keeps_state(backend->object) && !host.is_web &&
           !share_an_image(caller.object, backend->object);
  }

  void read(Item& caller, const ContainerText& piece, const Host& host) {
    const bool is_variable = piece.form == ContainerText::Form::variable;
    if (!host.is_contacted && ((is_variable && lists_peers(piece.name)) ||
                               !(host.is_address || (is_variable && speaks_of_host(piece.name))))) {
      return;
    }
    Call call{.service = services_.at_host(caller, host.name)};
    if (call.service != nullptr) {
      const std::span<const Item* const> backends = call.service->backends;
      const Item* backend = backends.empty() ? nullptr : backends.front();
      // An address in a workload's own variables is meant for it, unless it merely tells the
      // application where it will be found.
      const bool is_told = is_variable && piece.source == nullptr && backend != nullptr &&
                           !share_an_image(caller.object, backend->object) &&
                           !works_on_database(caller.object);
      call.is_before_start = host.is_contacted && piece.is_of_init_container();
      call.is_to_store = is_store(caller, *call.service, backend, piece, host);
      call.certainty = host.is_contacted             ? Call::Certainty::command
                       : call.is_to_store || is_told ? Call::Certainty::setting
                                                     : Call::Certainty::mention;
      // Another chart counts only where the caller cannot do without it.
      if (!host.is_contacted && !call.is_to_store &&
          !may_be_one_chart(inventory_.scope_of(*call.service), inventory_.scope_of(caller))) {
        return;
      }
    } else if (call.service = services_.likely_maker(caller, host.name); call.service == nullptr) {
      return;
    }
    const auto known = std::ranges::find(caller.calls, call.service, &Call::service);
    call.is_optional = host.is_probed || (known != caller.calls.end() && known->is_optional);
    if (known == caller.calls.end() || std::pair(known->certainty, known->is_before_start) <
                                           std::pair(call.certainty, call.is_before_start)) {
      call.place = piece.place();
      (known == caller.calls.end() ? caller.calls.emplace_back() : *known) = std::move(call);
    } else {
      known->is_optional = call.is_optional;
    }
  }

  Inventory& inventory_;
  ContainerTexts& texts_;
  Services services_;
  ResourceValues values_;
  std::unordered_map<const char*, std::vector<Host>> hosts_;
};

}  // namespace

void find_calls(Inventory& inventory, ContainerTexts& texts) {
  CallFinder(inventory, texts).find();
}

}  // namespace hookfilter
