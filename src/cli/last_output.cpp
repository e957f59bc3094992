#include "cli/last_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/input.hpp"
#include "generated/counterpart.hpp"
#include "generated/previous.hpp"
#include "generated/secret_guard.hpp"
#include "manifest/edit.hpp"
#include "manifest/graft.hpp"
#include "manifest/parse.hpp"
#include "manifest/read.hpp"
#include "output/ledger.hpp"

namespace hookfilter {
namespace {

/// In input order.
std::vector<const Item*> written_items(const Plan& plan, Coverage coverage) {
  std::set<const Item*> items;
  for (const auto* steps : {&plan.steps, &plan.deferred}) {
    std::ranges::transform(*steps, std::inserter(items, items.end()), &Step::item);
  }
  for (const Omission& omission : plan.omitted) {
    if (coverage == Coverage::all_but_dropped && !omission.by_user()) {
      items.insert(omission.item);
    }
  }
  return {items.begin(), items.end()};
}

/// Only a value that is kept can have copies, so other runs need nothing but the Secrets.
Previous read_previous(const Request& request, std::span<const InputFile> files, bool keeps) {
  Previous previous(request.options.ns, request.inventory);
  for (const InputFile& file : files) {
    try {
      if (keeps || contains(file.bytes, "Secret")) {
        previous.add_file(file, keeps ? Previous::Extent::everything : Previous::Extent::secrets);
      }
    } catch (const Error& error) {
      throw Failure(fmt::format(
          "{}\nso the values of its Secrets cannot be compared, and nothing was written; repair "
          "the file, or replace it with --secrets overwrite",
          split(error.what(), '\n').front()));
    }
  }
  return previous;
}

/// Values are spelled as the last output has them, so that a file whose values stay does too.
Object with_stored_values(const Object& object, const Changes& changes,
                          const PreviousObject* previous) {
  const NodePtr root = parse(object.text).root;
  std::vector<Graft> grafts;
  Changes others;
  for (const Change& change : changes) {
    const bool replaces = previous != nullptr && change.value && node_at(root, change.path);
    const NodePtr stored = replaces ? counterpart(root, change.path, previous->root) : nullptr;
    if (stored && stored->text == change.value) {
      grafts.push_back(
          {change.path, stored, {std::string(Spellings(previous->object.text).of(*stored))}});
    } else {
      others.push_back(change);
    }
  }
  return with_text(object, edit(grafted(object, grafts), others).str());
}

}  // namespace

bool may_hold_secrets(const Options& options) {
  namespace fs = std::filesystem;
  const auto has_secret = [](const fs::path& path) {
    std::error_code error;
    return fs::is_regular_file(path, error) && contains(read_whole(path), "kind: Secret");
  };
  std::error_code no_directory;
  return options.sops || has_secret(options.output) ||
         (fs::exists(fs::path(options.output) / kLedgerName, no_directory) &&
          std::ranges::any_of(fs::recursive_directory_iterator(options.output, no_directory),
                              [&](const fs::path& path) {
                                return path.extension() == ".yaml" && has_secret(path);
                              }));
}

bool guard_last_output(Request& request, const Plan& plan, Coverage coverage,
                       std::span<const InputFile> files) {
  const Inventory& inventory = request.inventory;
  for (const InputFile& file : files) {
    if (is_encrypted(file, inventory)) {
      throw Failure(fmt::format(
          "{} is encrypted with SOPS, and would be replaced with clear text; nothing was written\n"
          "add --sops",
          file.name));
    }
  }
  const SecretChoices& choices = request.options.secrets;
  const bool keeps = choices.has(SecretPolicy::keep);
  const auto is_secret = [](const Item& item) { return item.object.is_secret(); };
  if (files.empty() || std::ranges::none_of(inventory.items, is_secret) ||
      (!keeps && !choices.has(SecretPolicy::ask))) {
    return false;
  }

  const Previous previous = read_previous(request, files, keeps);
  std::vector<Replacement> replacements;
  for (const Item* item : written_items(plan, coverage)) {
    const PreviousObject* stored = previous.find(*item, nullptr);
    replacements.push_back({item, stored == nullptr ? nullptr : stored->root, is_secret(*item)});
  }
  const SecretRuling ruling = guard_secrets(inventory, replacements, choices);
  if (!ruling.refusals.empty()) {
    request.warn(plan);  // The warnings name each generated value that could not be kept.
    throw Failure(join(ruling.refusals, "\n") + "\nnothing was written");
  }
  for (const std::string& warning : ruling.warnings) {
    request.log.warning(warning);
  }
  if (ruling.changes.empty()) {
    return false;
  }
  request.objects.clear();
  for (const Item& item : inventory.items) {
    const auto found = ruling.changes.find(&item);
    request.objects.push_back(
        found == ruling.changes.end()
            ? item.object
            : with_stored_values(item.object, found->second, previous.find(item, nullptr)));
  }
  return true;
}

}  // namespace hookfilter
