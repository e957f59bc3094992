#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/connection.hpp"
#include "generated/rotation.hpp"
#include "generated/secret_choices.hpp"
#include "kinds/custom.hpp"
#include "model/hints.hpp"
#include "output/layout.hpp"
#include "plan/move.hpp"
#include "targets/table.hpp"

namespace hookfilter {

/// What the user can ask for. `remove` is spelled `delete` outside the code, and `render` is
/// `template`.
enum class Verb : std::uint8_t {
  filter,
  plan,
  lint,
  split,
  diff,
  apply,
  remove,
  test,
  list,
  render,
  rules,
  completion
};

enum class Verbosity : std::uint8_t { quiet, normal, verbose };

enum class Format : std::uint8_t { text, json, mermaid, sarif };

/// What makes `lint` exit with 1.
enum class FailOn : std::uint8_t { error, warning, unrepaired };

/// A chart that hookfilter has Helm render.
struct ChartOptions {
  std::string reference;  ///< Empty if the input is manifests.
  std::string version;
  std::string release;
  std::vector<std::string> arguments;  ///< More words for Helm.
};

/// Everything that flags, a config file or a KRM function's config can say.
struct Options {
  Verb verb = Verb::filter;

  ChartOptions chart;
  std::optional<Event> event;
  std::optional<Phase> only;
  std::optional<Event> only_event;  ///< The event that the name of that bundle implies.
  const TargetEntry* target = nullptr;
  TargetOptions target_options;
  std::string ns;
  bool is_namespace_given = false;  ///< By the user. Helm sets HELM_NAMESPACE even if nobody asks.
  std::vector<Move> moves;
  std::vector<std::string> disabled;
  Hints hints;
  std::vector<CustomKind> kinds;
  bool no_sidecars = false;
  bool strict = false;
  bool allow_empty = false;
  std::string keep_generated;  ///< The second render, or "auto". Empty if there is none.
  std::vector<Rotation> rotations;
  bool sops = false;

  std::string output;
  Format format = Format::text;
  FailOn fail_on = FailOn::warning;
  std::string chart_dir;  ///< Empty if it is not known.
  Verbosity verbosity = Verbosity::normal;
  std::string log_file;
  unsigned threads = 0;  ///< 0 means one for each core.

  const Layout* layout = &kBundlesLayout;
  LayoutOptions layout_options;
  bool has_layout_name = false;  ///< The user has given it.
  bool dry_run = false;

  Connection connection;
  std::string release;  ///< Empty if the run keeps no record.
  bool create_namespace = false;
  bool precheck = true;
  bool prune = true;
  bool trust_render = false;
  bool allow_crd_loss = false;
  bool all_namespaces = false;
  SecretChoices secrets;
  std::chrono::milliseconds timeout = std::chrono::minutes(5);
  bool force_conflicts = false;
  bool take_ownership = false;
  bool yes = false;

  [[nodiscard]] bool runs_on_cluster() const;
  [[nodiscard]] bool writes_file() const;
  [[nodiscard]] bool writes_to_stdout() const { return output.empty() || output == "-"; }
};

/// A set of verbs.
using Verbs = unsigned;

[[nodiscard]] constexpr Verbs bit(Verb verb) { return 1U << static_cast<unsigned>(verb); }

/// The headings of the help, in order.
enum class Topic : std::uint8_t { input, output, overruling, secrets, layout, cluster, general };

/// One option. This table drives the flags, the config file, help, completion and the man page.
struct Option {
  std::string_view name;  ///< The long flag without its dashes, and the config key.
  char letter = 0;
  std::string_view value_name;  ///< Empty for a switch, whose value is "true" or "false".
  Verbs verbs = 0;
  Topic topic = Topic::general;
  std::string_view help;  ///< `-h` shows its first sentence.
  /// Throws an Error that does not name the option. nullptr if only the parser needs the option.
  void (*set)(Options&, std::string_view value) = nullptr;
  /// The values that it takes with a verb, if they can be listed.
  std::vector<std::string> (*choices)(Verb) = nullptr;
  bool repeats = false;        ///< Each value adds to the others; otherwise the last wins.
  bool takes_mapping = false;  ///< A value is YAML, which a config file can hold as it is.

  [[nodiscard]] bool is_switch() const { return value_name.empty(); }
  [[nodiscard]] bool serves(Verb verb) const { return (verbs & bit(verb)) != 0; }
};

[[nodiscard]] std::span<const Option> all_options();

/// One value for one option, and where it was given.
struct Setting {
  const Option* option = nullptr;
  std::string value;
  std::string origin;  ///< "--event", or "file:line: event".
};

using Settings = std::vector<Setting>;

/// Applies `settings` in order to the defaults. Throws an Error that names a bad one's origin.
[[nodiscard]] Options resolve(Verb verb, const Settings& settings);

}  // namespace hookfilter
