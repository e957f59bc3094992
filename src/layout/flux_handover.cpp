#include "layout/flux_handover.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "consumer/forms.hpp"
#include "layout/files.hpp"
#include "manifest/parse.hpp"
#include "manifest/read.hpp"

namespace hookfilter {
namespace {

std::vector<Object> objects_at(const LayoutRequest& request, const std::string& path) {
  return read_manifests({path, request.existing(path).value_or("")}).objects;
}

bool is_protected(const Object& object) {
  return lower(object.annotation(forms::kFluxPruneKey).value_or("")) == "disabled";
}

}  // namespace

FluxHandover::FluxHandover(const LayoutRequest& request)
    : request_(request), paths_(written_paths(request, "")) {
  if (!holds(paths_, kFluxChainName)) {
    paths_.clear();  // Another layout wrote them.
    return;
  }
  for (const Object& link : objects_at(request, std::string(kFluxChainName))) {
    const std::string path = (*old_links_.emplace_back(parse(link.text).root))["spec"]["path"].text;
    const std::string directory = path.substr(path.rfind('/') + 1);
    positions_.try_emplace(directory, positions_.size());
    staying_.insert(directory);
  }
  // A directory without objects was emptied by an earlier run, and stays. Others are decided later.
  for (const std::string& path : paths_) {
    const std::vector<std::string_view> parts = split(path, '/');
    if (parts.size() == 2 && parts[1] != "kustomization.yaml") {
      owners_.try_emplace(std::string(parts[1]), parts[0]);
      staying_.erase(std::string(parts[0]));
    }
  }
}

void FluxHandover::place(const Step& step, const std::string& directory) {
  filled_.insert(directory);
  const auto owner = owners_.find(file_stem(step, request_) + ".yaml");
  if (owner == owners_.end() || owner->second == directory) {
    return;
  }
  const std::string& former = owner->second;
  std::string path = fmt::format("{}/{}", former, owner->first);
  if (std::ranges::all_of(objects_at(request_, path), is_protected)) {
    return;
  }
  const bool has_waited = positions_.contains(directory) && positions_.contains(former) &&
                          positions_.at(directory) < positions_.at(former);
  // Support that is pruned is simply created again, so it is no reason to stop.
  const bool matters = step.is_lasting() || step.is_task();
  if (!has_waited || filled_.contains(former)) {
    at_risk_.insert(std::move(path));
    if (matters) {
      unsafe_.push_back({&step, former, directory});
    }
  } else if (matters) {
    staying_.insert(former);
  }
}

std::vector<std::string> FluxHandover::former_owners() const {
  std::vector<std::string> directories;
  std::ranges::copy_if(staying_, std::back_inserter(directories), [&](const std::string& name) {
    return !filled_.contains(name) && holds(paths_, name + "/kustomization.yaml") &&
           request_.existing(name + "/kustomization.yaml");
  });
  return directories;
}

void FluxHandover::refuse_unsafe_moves() const {
  if (unsafe_.empty()) {
    return;
  }
  const UnsafeMove& first = unsafe_.front();
  std::vector<std::string> others;
  std::transform(unsafe_.begin() + 1, unsafe_.end(), std::back_inserter(others),
                 [](const UnsafeMove& move) { return move.step->object().label(); });
  throw Failure(fmt::format(
      "{}: {} would move from the Kustomization of {} to that of {}, and the first could prune it "
      "on the way{}; nothing was written\n"
      "1. run this command with --protect-moves, which only turns pruning off for what moves\n"
      "2. commit that, and wait until Flux has applied it\n"
      "3. run this command again, without the flag",
      first.step->object().location.str(), first.step->object().label(), first.from, first.to,
      others.empty() ? "" : fmt::format(" (likewise {})", some_of(others, 8))));
}

std::vector<File> FluxHandover::with_moves_protected() const {
  std::vector<File> files;
  for (const std::string& path : paths_) {
    std::optional<std::string> content = request_.existing(path);
    if (content && at_risk_.contains(path)) {
      const std::vector<Object> objects = objects_at(request_, path);
      std::vector<Text> texts;
      std::ranges::transform(objects, std::back_inserter(texts), [](const Object& object) {
        return edit(object, {set_annotation(forms::kFluxPruneKey, "disabled")});
      });
      content = stream_text(texts);
    }
    if (content) {
      files.push_back({path, *std::move(content), contains(path, "/secret-")});
    }
  }
  return files;
}

}  // namespace hookfilter
