#include "cli/generated.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <thread>

#include "base/text.hpp"
#include "cli/input.hpp"
#include "generated/keep.hpp"

namespace hookfilter {
namespace {

constexpr std::size_t kMostNamed = 6;

void render_again(Request& request, const TakePiece& take) {
  if (!request.helm) {
    throw Error(
        "--keep-generated auto works only with a chart; here, give it a second "
        "render, as in --keep-generated <(helm template ...)");
  }
  // A time that the chart writes shows as generated only if the two renders have different ones.
  std::this_thread::sleep_until(
      std::chrono::ceil<std::chrono::seconds>(std::chrono::system_clock::now()));
  cut(request.helm->render(request.view), take);
}

void read_second_file(Request& request, const TakePiece& take) {
  const std::string& path = request.options.keep_generated;
  std::vector<std::string> inputs = request.invocation.line.operands;
  if (inputs.empty() || holds(inputs, "-")) {
    inputs.emplace_back("/dev/stdin");
  }
  const auto is_path = [&](const std::string& other) {
    std::error_code unlike;
    return std::filesystem::equivalent(path == "-" ? "/dev/stdin" : path, other, unlike);
  };
  if (!request.helm && std::ranges::any_of(inputs, is_path)) {
    throw Error(
        fmt::format("--keep-generated: {} is the input itself; render the chart twice", path));
  }
  if (is_path(request.options.output)) {
    throw Error(fmt::format(
        "--keep-generated: {} is the output; give it a second render of the chart", path));
  }
  read_inputs({&path, 1}, take);
}

std::string label_of(const Settled& settled) {
  return fmt::format("{} ({})", settled.item->object.label(), settled.value->field);
}

template <class Predicate>
std::vector<std::string> labels_if(const Keeping& keeping, Predicate predicate) {
  std::vector<std::string> labels;
  for (const Settled& settled : keeping.values) {
    if (predicate(settled)) {
      labels.push_back(label_of(settled));
    }
  }
  return labels;
}

void report_fates(const Keeping& keeping, Log& log) {
  constexpr std::array kFates{
      "kept", "new, because its object or something that it uses has changed", "rotated", "new",
      "new, because its previous value could not be found"};
  for (const Settled& settled : keeping.values) {
    log.detail(fmt::format("generated: {}: {}", label_of(settled),
                           kFates.at(static_cast<std::size_t>(settled.fate))));
  }
  const auto kept =
      static_cast<std::size_t>(std::ranges::count(keeping.values, Fate::kept, &Settled::fate));
  log.info(fmt::format(
      "kept {}{}", count_of(kept, "generated value"),
      kept == keeping.values.size() ? "" : fmt::format("; {} new", keeping.values.size() - kept)));
}

/// About values that are new although nobody has asked for that.
std::vector<std::string> warnings_of(const Keeping& keeping) {
  std::vector<std::string> warnings;
  const auto replaced =
      labels_if(keeping, [](const Settled& one) { return one.fate == Fate::replaced; });
  if (!replaced.empty()) {
    warnings.push_back(fmt::format(
        "the text around the generated part of {} has changed too much to find the previous "
        "value, so it gets a new one; if that is what you want, name it with --rotate",
        some_of(replaced, kMostNamed)));
  }
  const auto added = labels_if(
      keeping, [](const Settled& one) { return one.fate == Fate::added && !one.item->is_task(); });
  if (!added.empty() && std::ranges::count(keeping.values, Fate::kept, &Settled::fate) > 0) {
    warnings.push_back(fmt::format(
        "new generated values arrive beside kept ones: {}; a new certificate may not match a kept "
        "CA, so --rotate what belongs together",
        some_of(added, kMostNamed)));
  }
  return warnings;
}

/// About kept values that may have been made from one that has changed.
void caution(const Keeping& keeping, Log& log) {
  const auto certificates = [&](Fate fate) {
    return labels_if(
        keeping, [&](const Settled& one) { return one.fate == fate && has_pem(one.value->text); });
  };
  if (const auto kept = certificates(Fate::kept);
      !kept.empty() && !certificates(Fate::rotated).empty()) {
    log.warning(
        fmt::format("a certificate or a key is rotated, but these are kept: {}; if they "
                    "belong together, --rotate them too",
                    some_of(kept, kMostNamed)));
  }
  const auto hashes = labels_if(keeping, [](const Settled& one) {
    return one.fate == Fate::kept && contains(one.value->text, "$2a$");
  });
  if (keeping.changes_secret && !hashes.empty()) {
    log.warning(
        fmt::format("a Secret has changed, but these password hashes are kept: {}; if you have "
                    "changed the password behind one, --rotate that hash",
                    some_of(hashes, kMostNamed)));
  }
}

}  // namespace

std::vector<GeneratedObject> find_generated(Request& request) {
  const std::string& source = request.options.keep_generated;
  const auto produce = [&](const TakePiece& take) {
    (source == "auto" ? render_again : read_second_file)(request, take);
  };
  Manifests second = read_manifests(produce, request.options.threads);
  std::erase_if(second.objects, is_appendix);
  return compare_renders(request.objects, second.objects,
                         source == "auto" ? "Helm's second output" : source);
}

void keep_generated(Request& request, const Plan& trial, const Previous& previous) {
  Keeping keeping = keep_values(request.generated, trial, previous, request.options.rotations);
  report_fates(keeping, request.log);
  caution(keeping, request.log);
  std::ranges::move(warnings_of(keeping), std::back_inserter(request.warnings));
  for (std::size_t i = 0; i < keeping.objects.size(); ++i) {
    request.objects[request.generated[i].index] = std::move(keeping.objects[i]);
  }
  request.options.secrets.generated =
      std::ranges::count(keeping.values, Fate::replaced, &Settled::fate) == 0
          ? GeneratedValues::kept
          : GeneratedValues::partly_lost;
}

void keep_from_files(Request& request, const Plan& trial, std::span<const InputFile> files) {
  Previous previous(request.options.ns, request.inventory);
  for (const InputFile& file : files) {
    previous.add_file(file);
  }
  keep_generated(request, trial, previous);
}

}  // namespace hookfilter
