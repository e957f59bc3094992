// The command that writes a directory.

#include <fmt/format.h>
#include <re2/re2.h>

#include <array>
#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/generated.hpp"
#include "cli/last_output.hpp"
#include "cli/sops.hpp"
#include "output/report/report.hpp"
#include "output/static_chart.hpp"
#include "output/writer.hpp"

namespace hookfilter::commands {
namespace {

using Action = FileChange::Action;

/// Where Flux finds the directory: as given, or where it is from here, the likely root of a
/// checkout.
std::string source_path(const Options& options) {
  const std::string& given = options.layout_options.source_path;
  std::filesystem::path path =
      std::filesystem::path(given.empty() ? options.output : given).lexically_normal();
  const bool leaves_root = !path.empty() && *path.begin() == "..";
  if (leaves_root && !given.empty()) {
    throw Error("--path: it must stay inside the source");
  }
  path = given.empty() && (leaves_root || path.is_absolute()) ? "." : path.relative_path();
  const std::string text = path.has_filename() ? path : path.parent_path();
  return text.empty() || text == "." ? "." : "./" + text;
}

/// The files as an indented tree, with what happened to each unless all are new.
std::string tree_text(const std::string& root, const Update& update) {
  constexpr std::array kRemarks{"  (unchanged)", "", "  (changed)", "  (removed)"};
  std::string text = printable(root) + (root.ends_with('/') ? "\n" : "/\n");
  std::vector<std::string_view> open;
  for (const FileChange& change : update.changes) {
    const std::vector<std::string_view> parts = hookfilter::split(change.path, '/');
    const auto shared =
        static_cast<std::size_t>(std::ranges::mismatch(open, parts).in1 - open.begin());
    for (std::size_t depth = shared; depth < parts.size(); ++depth) {
      text += fmt::format(
          "{:{}}{}{}\n", "", 2 * (depth + 1), parts[depth],
          depth + 1 < parts.size() ? "/" : kRemarks.at(static_cast<std::size_t>(change.action)));
    }
    open.assign(parts.begin(), parts.end() - 1);
  }
  return text;
}

std::string dry_run_text(const Directory& directory, const Update& update) {
  constexpr std::array kVerbs{"keep", "create", "replace", "remove"};
  std::string text;
  for (const FileChange& change : update.changes) {
    if (change.action != Action::keep) {
      text += fmt::format("would {} {}\n", kVerbs.at(static_cast<std::size_t>(change.action)),
                          printable(directory.name_of(change.path)));
    }
  }
  return text.empty() ? "nothing would change\n" : text;
}

/// The target that the layout is for; or, if it takes any stream, the target.
const TargetEntry& target_of(const Layout& layout, const Request& request) {
  const TargetEntry& target = request.target();
  if (layout.target.empty()) {
    if (!target.command.empty()) {
      throw Error(fmt::format("--target {} needs `{}`", target.name, target.command));
    }
    return target;
  }
  const TargetEntry& own = target_named(layout.target);
  const bool is_plain_enough = target.is_generic && !own.command.empty();
  if (request.options.target != nullptr && &target != &own && !is_plain_enough) {
    throw Error(fmt::format("--layout {} is for one target, so it takes no --target {}",
                            layout.name, target.name));
  }
  return own;
}

/// The manifests among `paths`. The other files are lists and settings for the target.
std::vector<InputFile> manifests_in(const Directory& directory, const LayoutRequest& request,
                                    const std::set<std::string>& paths) {
  const RE2 manifest(R"(\d0-[^/]*\.yaml|hooks/.*\.hook|.*-[\da-f]{8}(\.\d+)?\.yaml)");
  std::vector<InputFile> files;
  for (const std::string& path : paths) {
    if (auto text = RE2::FullMatch(path, manifest) ? request.existing(path) : std::nullopt) {
      files.push_back({directory.name_of(path), manifests_of(path, *std::move(text))});
    }
  }
  return files;
}

/// A plan for the input as it came. A directory has the hooks of other events too.
Plan trial_plan(const LayoutRequest& request) {
  PlanOptions planning = request.planning;
  planning.target.defers = {Event::install, Event::upgrade};
  return make_plan(request.inventory, planning);
}

}  // namespace

int split(Request& request) {
  Options& options = request.options;
  const Layout& layout = *options.layout;
  const TargetEntry& target = target_of(layout, request);
  if (layout.serves_every_event && options.event) {
    request.log.info(fmt::format(
        "--layout {} serves both install and upgrade, whatever --event says", layout.name));
  }
  const Target described = target.describe(options.target_options);
  const Event event = layout.serves_every_event || described.picks_hooks()
                          ? Event::install
                          : options.event.value_or(target.default_event);
  options.layout_options.source_path = source_path(options);

  if (options.sops && !layout.can_be_encrypted) {
    throw Error(fmt::format("--sops: nothing could decrypt the layout {}", layout.name));
  }
  options.layout_options.is_encrypted = options.sops;

  Directory directory(options.output);
  Sops sops(request.inventory);
  const auto existing = [&](const std::string& path) {
    const std::optional<std::string> text = directory.read(path);
    return text && options.sops ? sops.open({directory.name_of(path), *text}) : text;
  };
  LayoutRequest layout_request{.inventory = request.take_inventory(described),
                               .planning = request.planning(event, described),
                               .target = target,
                               .target_options = options.target_options,
                               .options = options.layout_options,
                               .default_namespace = options.ns,
                               .threads = options.threads,
                               .existing = existing};
  Tree tree;
  Update update;
  const auto prepare = [&] {
    const std::set<std::string> paths =
        owned_paths(directory, layout.owner(options.layout_options));
    for (const std::string& path : paths) {
      layout_request.old_stems.insert(std::filesystem::path(path).stem());
    }
    const std::vector<InputFile> previous = manifests_in(directory, layout_request, paths);
    if (request.keeps_generated() &&
        keep_from_files(request, trial_plan(layout_request), previous)) {
      request.take_inventory(described);
    }
    tree = layout.build(layout_request);
    const Coverage coverage = layout.has_every_hook ? Coverage::all_but_dropped : Coverage::planned;
    if (guard_last_output(request, tree.plan, coverage, previous)) {
      request.take_inventory(described);
      tree = layout.build(layout_request);
    }
    for (File& file : tree.files) {
      if (options.sops && file.holds_secrets) {
        file.content =
            sops.seal({directory.name_of(file.path), file.content}, &layout != &kBundlesLayout);
      }
    }
    update = prepare_update(directory, tree);
    request.review(tree.plan);
  };
  prepare();  // Before the directory is created, so that a run that is refused leaves none.
  if (!options.dry_run) {
    if (directory.create()) {
      request.log.info(
          fmt::format("another run has just written to {}; starting again", options.output));
      prepare();
    }
    carry_out(directory, update);
  }
  print(options.dry_run ? dry_run_text(directory, update) : tree_text(options.output, update));
  request.log.info(summary(tree.plan));
  return 0;
}

}  // namespace hookfilter::commands
