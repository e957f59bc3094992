#include "targets/flux/handover.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "manifest/read.hpp"
#include "output/files.hpp"
#include "targets/flux/flux.hpp"

namespace hookfilter {
namespace {

std::vector<Object> objects_at(const LayoutRequest& request, const std::string& path) {
  return read_manifests({path, request.existing(path).value_or("")}).objects;
}

bool is_protected(const Object& object) {
  return lower(object.annotation(flux::kPruneKey).value_or("")) == "disabled";
}

std::string folder_of(const Node& link) {
  const std::string& path = link["spec"]["path"].text;
  return path.substr(path.rfind('/') + 1);
}

std::string wave_in(std::string_view folder) {
  return std::string(folder.substr(0, folder.find_first_of("_.")));
}

std::string wave_of(const Node& link) { return wave_in(folder_of(link)); }

/// Takes back the annotations that would not have their usual effect on a task that exists already.
void spare_existing_task(Output& output, const Object& old) {
  const Step& step = *output.step;
  const std::optional<Change> limits = old.is_job() ? flux::limits_stamp(old) : std::nullopt;
  std::erase_if(output.changes, [&](const Change& change) {
    if (step.lifetime == Lifetime::create_once) {
      // It would never reach the cluster, and a later run would then trust it.
      return change.path.back() == flux::kPruneKey && !is_protected(old);
    }
    // It would run the Job again, though nothing has changed.
    return limits && change.path == limits->path && change.value == limits->value &&
           !contains(old.text, keys::kChecksum);
  });
}

bool is_renamed(const Node& link, const LayoutOptions& options) {
  return link["metadata"]["name"].text != kustomization_name(options, wave_of(link)) ||
         link["metadata"]["namespace"].text != options.flux_namespace;
}

bool deletes_its_objects(const Node& link) {
  const std::string_view policy = link["spec"]["deletionPolicy"].string();
  return policy.empty() || policy == "MirrorPrune" ? link["spec"]["prune"].is_true()
                                                   : policy != "Orphan";
}

[[noreturn]] void refuse_handover(std::string_view danger, std::string_view by_hand = "") {
  throw Failure(fmt::format(
      "{}; nothing was written\n"
      "1. run this command with --protect-moves, which only turns pruning off for what moves{}\n"
      "2. commit that, and wait until Flux has applied it\n"
      "3. run this command again, without the flag",
      danger, by_hand));
}

}  // namespace

std::string kustomization_name(const LayoutOptions& options, const std::string& wave) {
  return label_value(options.name + "-" + wave);
}

FluxHandover::FluxHandover(const LayoutRequest& request)
    : request_(request), paths_(written_paths(request, "")) {
  if (!holds(paths_, kFluxChainName)) {
    paths_.clear();  // Another layout wrote them.
    return;
  }
  for (const Object& link : objects_at(request, std::string(kFluxChainName))) {
    const Node& root = *old_links_.emplace_back(parse(link.text).root);
    const std::string wave = wave_of(root);
    if (const std::string folder = folder_of(root); !contains(folder, ".")) {
      folders_.try_emplace(wave, folder);
    }
    // A Kustomization of another name has never waited for one of ours.
    if (!is_renamed(root, request.options)) {
      positions_.try_emplace(wave, positions_.size());
    }
    staying_.insert(wave);
  }
  // A wave without objects was emptied by an earlier run, and stays. Others are decided later.
  for (const std::string& path : paths_) {
    const std::vector<std::string_view> parts = split(path, '/');
    if (parts.size() == 2 && parts[1] != "kustomization.yaml") {
      const std::string wave = wave_in(parts[0]);
      owners_.try_emplace(std::string(parts[1]), wave);
      folders_.try_emplace(wave, parts[0]);
      staying_.erase(wave);
    }
  }
  staying_.erase(std::string(kLastWave));
}

bool FluxHandover::has_waited(const std::string& later, const std::string& earlier) const {
  return has(earlier) && has(later) && positions_.at(earlier) < positions_.at(later);
}

std::string FluxHandover::old_folder(const std::string& wave) const {
  const auto found = folders_.find(wave);
  return found == folders_.end() ? wave : found->second;
}

std::string FluxHandover::folder(const std::string& wave, const std::string& previous) const {
  std::string old = old_folder(wave);
  if (!has(wave) || previous.empty() || has_waited(wave, previous)) {
    return old;
  }
  return fmt::format("{}_{}", wave,
                     parse_integer<std::uint32_t>(old.substr(old.find('_') + 1)).value_or(1) + 1);
}

void FluxHandover::place(Output& output, const std::string& wave) {
  const Step& step = *output.step;
  const Object& object = step.object();
  filled_.insert(wave);
  const auto owner = owners_.find(*placed_.insert(file_stem(step, request_) + ".yaml").first);
  const bool has_data = object.may_hold_data() || object.spec.deletes_claims;
  if (owner == owners_.end() ||
      (owner->second == wave && !has_data && !object.runs_to_completion())) {
    return;
  }
  const std::string& former = owner->second;
  std::string path = fmt::format("{}/{}", old_folder(former), owner->first);
  const std::vector<Object> before = objects_at(request_, path);
  const bool was_protected = std::ranges::all_of(before, is_protected);
  if (object.runs_to_completion() && !before.empty()) {
    spare_existing_task(output, before.front());
  }
  if (has_data && !before.empty() && (was_protected || former != wave) &&
      !object.annotation(flux::kPruneKey)) {
    output.changes.push_back(set_annotation(flux::kPruneKey, "disabled"));
  }
  if (was_protected || former == wave) {
    return;
  }
  // Support that is pruned is simply created again, so it is no reason to stop.
  const bool matters = step.is_lasting() || step.is_task();
  if (!has_waited(former, wave) || step.lifetime == Lifetime::create_once ||
      filled_.contains(former)) {
    at_risk_.insert(std::move(path));
    if (matters) {
      unsafe_.push_back({&step, former, wave});
    }
  } else if (matters) {
    staying_.insert(former);
  }
}

std::vector<std::string> FluxHandover::former_owners() const {
  std::vector<std::string> waves;
  std::ranges::copy_if(staying_, std::back_inserter(waves), [&](const std::string& name) {
    const std::string file = old_folder(name) + "/kustomization.yaml";
    return !filled_.contains(name) && holds(paths_, file) && request_.existing(file);
  });
  return waves;
}

std::optional<std::string> FluxHandover::leftovers() const {
  const std::set<std::string> rendered = rendered_labels(request_);
  std::vector<std::string> labels;
  for (const auto& [file, wave] : owners_) {
    if (placed_.contains(file)) {
      continue;
    }
    for (const Object& object :
         objects_at(request_, fmt::format("{}/{}", old_folder(wave), file))) {
      if (is_protected(object) && !object.is_kept() && !object.runs_to_completion() &&
          !rendered.contains(object.label())) {
        labels.push_back(object.label());
      }
    }
  }
  if (labels.empty()) {
    return std::nullopt;
  }
  return fmt::format(
      "the chart no longer has {}, which Flux will not prune\n"
      "Delete what you no longer need from the cluster.\n"
      "To get past --strict, delete the files of those objects from the directory.",
      some_of(labels, 12));
}

bool FluxHandover::is_unsafely_renamed(const Node& link) const {
  return is_renamed(link, request_.options) && deletes_its_objects(link);
}

void FluxHandover::refuse_unsafe_moves() const {
  for (const NodePtr& link : old_links_) {
    if (is_unsafely_renamed(*link)) {
      const Node& metadata = (*link)["metadata"];
      refuse_handover(fmt::format(
          "the Kustomization {}/{} would become {}/{}, and Flux would delete the old one with all "
          "its objects (is --name or --flux-namespace new?)",
          metadata["namespace"].text, metadata["name"].text, request_.options.flux_namespace,
          kustomization_name(request_.options, wave_of(*link))));
    }
  }
  if (unsafe_.empty()) {
    return;
  }
  const UnsafeMove& first = unsafe_.front();
  std::vector<std::string> others;
  std::transform(unsafe_.begin() + 1, unsafe_.end(), std::back_inserter(others),
                 [](const UnsafeMove& move) { return move.step->object().label(); });
  std::string by_hand;
  for (const UnsafeMove& move : unsafe_) {
    const Object& object = move.step->object();
    if (const std::string_view ns = object.namespace_or(request_.default_namespace);
        move.step->lifetime == Lifetime::create_once) {
      by_hand += fmt::format(
          "\n   Flux never updates {0}, so also run: kubectl annotate{1} {2} {3}=disabled",
          move.step->label(), ns.empty() ? "" : " -n " + shell_word(ns),
          shell_word(move.step->label()), flux::kPruneKey);
    }
  }
  const Object& object = first.step->object();
  const std::string danger = fmt::format(
      "{}: {} would move from the Kustomization of {} to that of {}, and the first could prune it "
      "on the way{}",
      object.location.str(), object.label(), first.from, first.to,
      others.empty() ? "" : fmt::format(" (likewise {})", some_of(others, 8)));
  refuse_handover(danger, by_hand);
}

// An annotation would not reach an object that is created once, so the owner has to let go.
std::string FluxHandover::chain_with_orphans() const {
  const std::vector<Object> links = objects_at(request_, std::string(kFluxChainName));
  std::vector<Text> texts;
  texts.reserve(links.size());
  for (std::size_t i = 0; i < links.size(); ++i) {
    texts.push_back(edit(links[i], is_unsafely_renamed(*old_links_[i])
                                       ? Changes{{{"spec", "deletionPolicy"}, "Orphan"}}
                                       : Changes{}));
  }
  return stream_text(texts);
}

std::vector<File> FluxHandover::with_moves_protected() const {
  std::vector<File> files;
  for (const std::string& path : paths_) {
    std::optional<std::string> content = request_.existing(path);
    if (content && at_risk_.contains(path)) {
      const std::vector<Object> objects = objects_at(request_, path);
      std::vector<Text> texts;
      std::ranges::transform(objects, std::back_inserter(texts), [](const Object& object) {
        return edit(object, {set_annotation(flux::kPruneKey, "disabled")});
      });
      content = stream_text(texts);
    } else if (content && path == kFluxChainName) {
      content = chain_with_orphans();
    }
    if (content) {
      files.push_back({path, *std::move(content), contains(path, "/secret-")});
    }
  }
  return files;
}

}  // namespace hookfilter
