#include "cli/generated.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <map>
#include <thread>

#include "base/text.hpp"
#include "cli/input.hpp"
#include "generated/changes.hpp"
#include "generated/keep.hpp"
#include "generated/succession.hpp"
#include "manifest/parse.hpp"
#include "manifest/secret.hpp"

namespace hookfilter {
namespace {

constexpr std::size_t kMostNamed = 6;

/// Each further render may show a character that tells two encodings apart.
constexpr std::size_t kMostRenders = 16;

/// Whether the render has today's date, or the time as a count of seconds.
bool mentions_now(std::span<const Object> objects) {
  const std::time_t now = std::time(nullptr);
  const RE2 pattern(fmt::format(R"({0:%Y[-/.]?%m[-/.]?%d}|{1:%Y[-/.]?%m[-/.]?%d}|\b{2}\d\d\d\d)",
                                fmt::localtime(now), fmt::gmtime(now), now / 10'000));
  return std::ranges::any_of(objects, [&](const Object& object) {
    const auto has_it = [&](std::string_view text) { return RE2::PartialMatch(text, pattern); };
    return has_it(object.text) ||
           (object.is_secret() &&
            std::ranges::any_of(secret_values(*parse(object.text).root), has_it));
  });
}

void read_second_file(const Request& request, const TakePiece& take) {
  const std::string& path = request.options.keep_generated;
  std::vector<std::string> inputs = request.invocation.line.operands;
  if (inputs.empty() || holds(inputs, "-")) {
    inputs.emplace_back("/dev/stdin");
  }
  const auto is_path = [&](const std::string& other) {
    std::error_code unlike;
    return std::filesystem::equivalent(path == "-" ? "/dev/stdin" : path, other, unlike);
  };
  if (std::ranges::any_of(inputs, is_path)) {
    throw Error(
        fmt::format("--keep-generated: {} is the input itself; render the chart twice", path));
  }
  if (is_path(request.options.output)) {
    throw Error(fmt::format(
        "--keep-generated: {} is the output; give it a second render of the chart", path));
  }
  read_inputs({&path, 1}, take);
}

/// With a chart, we make the other renders ourselves.
bool has_second_file(const Request& request) {
  return !request.helm && request.options.keep_generated != "auto";
}

void provide_second_render(Request& request) {
  if (has_second_file(request)) {
    if (!request.other_renders.empty()) {
      return;  // A pipe can be read only once.
    }
    const auto produce = [&](const TakePiece& take) { read_second_file(request, take); };
    request.other_renders = {read_manifests(produce, request.options.threads).objects};
    std::erase_if(request.other_renders.front(), is_appendix);
  } else if (!request.helm) {
    throw Error(
        "--keep-generated auto works only with a chart; in a pipe, give it a second render, as in "
        "--keep-generated <(helm template ...)");
  } else if (mentions_now(request.objects)) {
    // A time shows as generated only if the renders have different ones.
    std::this_thread::sleep_until(
        std::chrono::ceil<std::chrono::seconds>(std::chrono::system_clock::now()));
    request.render_again(1);
  } else if (request.other_renders.empty()) {
    request.render_again(1);
  }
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

/// The argument of `--rotate` that names this value.
std::string rotation_of(const Settled& settled, std::span<const GeneratedObject> generated) {
  static const RE2 plain_key(R"([-.\w]+)");
  const Object& object = settled.item->object;
  const auto owner = std::ranges::find_if(generated, [&](const GeneratedObject& one) {
    return one.object.text.data() == object.text.data();
  });
  const bool has_random_name = owner != generated.end() && owner->name() != nullptr;
  const std::string& key = settled.value->key;
  return shell_word(fmt::format(
      "{}/{}{}", object.kind,
      has_random_name ? object.name.substr(0, object.name.rfind('-') + 1) + ".*" : object.name,
      RE2::FullMatch(key, plain_key) ? "/" + key : ""));
}

void refuse_doubts(const Keeping& keeping, std::span<const GeneratedObject> generated) {
  constexpr std::array kWhy{
      "",
      "the text around it has changed, so its previous value cannot be found",
      "it is a copy of a kept value, and the renders do not show how it is escaped",
      "the chart gives another key the same value, but their previous values differ",
      "it may be a digest of what you rotate; if it is not, keep it with --secrets "
      "Secret/NAME/KEY=keep",
      "its certificate has to be renewed, but this object is never updated, so delete it in the "
      "cluster"};
  std::vector<std::string> lines;
  std::set<std::string> flags;
  for (const Settled& one : keeping.values) {
    if (one.doubt != Doubt::none) {
      if (lines.size() < kMostNamed) {
        lines.push_back(fmt::format("cannot keep {}: {}", label_of(one),
                                    kWhy.at(static_cast<std::size_t>(one.doubt))));
      }
      flags.insert("--rotate " + rotation_of(one, generated));
    }
  }
  if (!lines.empty()) {
    throw Failure(fmt::format("{}\nnothing was written; to get new values, add {}",
                              join(lines, "\n"),
                              join(std::vector(flags.begin(), flags.end()), " ")));
  }
}

void refuse_exposure(const Keeping& keeping) {
  const auto exposed = labels_if(keeping, [](const Settled& one) { return one.is_exposed; });
  if (!exposed.empty()) {
    throw Failure(fmt::format(
        "a generated secret would stand in the clear in {}, which --sops does not encrypt\n"
        "nothing was written; have the chart read it from a Secret there, or drop that object with "
        "--move",
        some_of(exposed, kMostNamed)));
  }
}

void report_fates(const Keeping& keeping, bool had_output, Request& request) {
  constexpr std::array kFates{"kept", "new, because what it stands for has changed", "new",
                              "renewed", "rotated"};
  std::map<std::string, std::vector<std::string>> renewed;
  for (const Settled& settled : keeping.values) {
    request.log.detail(fmt::format("generated: {}: {}", label_of(settled),
                                   kFates.at(static_cast<std::size_t>(settled.fate))));
    if (settled.fate == Fate::renewed) {
      renewed[settled.cause].push_back(label_of(settled));
    }
  }
  for (const auto& [cause, labels] : renewed) {
    request.log.info(
        fmt::format("renewed a certificate, since {}: {}", cause, some_of(labels, kMostNamed)));
  }
  const auto kept =
      static_cast<std::size_t>(std::ranges::count(keeping.values, Fate::kept, &Settled::fate));
  request.log.info(fmt::format(
      "kept {}{}", count_of(kept, "generated value"),
      kept == keeping.values.size() ? "" : fmt::format("; {} new", keeping.values.size() - kept)));
  // A cluster does not keep tasks and their support from one run to the next.
  const auto added = labels_if(keeping, [&](const Settled& one) {
    return one.fate == Fate::added && !one.item->is_task() &&
           (one.item->role != Role::support || !request.options.runs_on_cluster());
  });
  if (had_output && !added.empty()) {
    request.warnings.push_back(fmt::format(
        "these generated values are new, since they had no previous one: {}; restore the last "
        "output if it has lost them, or accept them with --rotate",
        some_of(added, kMostNamed)));
  }
}

/// Whether the render differs from the last output at all. If not, it has nothing generated.
bool may_have_generated(const Request& request, const Plan& trial,
                        std::span<const InputFile> files) {
  try {
    Previous previous(request.options.ns, request.inventory);
    for (const InputFile& file : files) {
      previous.add_file(file);
    }
    const std::set<const Item*> omitted = left_out_of(trial);
    return std::ranges::any_of(request.inventory.items, [&](const Item& item) {
      const PreviousObject* before = previous.find(item, nullptr);
      return before == nullptr ? !omitted.contains(&item)
                               : !is_contained_in(parse(item.object.text).root, *before);
    });
  } catch (const Error&) {
    return true;  // That matters only if there are values to keep.
  }
}

}  // namespace

bool keep_generated(Request& request, const Plan& trial, const ReadPrevious& read) {
  Options& options = request.options;
  provide_second_render(request);
  const bool can_render = !has_second_file(request);
  const KeepOptions keep_options{
      options.rotations, options.secrets,
      request.helm ? request.helm->passwords() : std::vector<std::string>()};
  for (;; request.render_again(request.other_renders.size() + 1)) {
    const std::vector<GeneratedObject> generated =
        compare_renders(request.objects, request.other_renders,
                        can_render ? "Helm's next output" : options.keep_generated);
    // A file that equals the input may be a copy of it, which shows nothing.
    options.secrets.keeps_generated = can_render || !generated.empty();
    if (generated.empty() && options.rotations.empty()) {
      return false;
    }
    Previous previous(options.ns, request.inventory);
    read(generated, previous);
    Keeping keeping = keep_values(generated, trial, previous, keep_options);
    const std::size_t renders = request.other_renders.size() + 1;
    if (can_render && std::ranges::any_of(keeping.values, [&](const Settled& one) {
          return one.doubt != Doubt::none &&
                 renders < (one.doubt == Doubt::encoding ? kMostRenders : 4);
        })) {
      continue;
    }
    refuse_doubts(keeping, generated);
    if (options.sops) {
      refuse_exposure(keeping);
    }
    report_fates(keeping, previous.exists(), request);
    for (std::size_t i = 0; i < keeping.objects.size(); ++i) {
      request.objects[generated[i].index] = std::move(keeping.objects[i]);
    }
    return true;
  }
}

bool keep_from_files(Request& request, const Plan& trial, std::span<const InputFile> files) {
  const Options& options = request.options;
  const auto is_closed = [&](const InputFile& file) {
    return is_encrypted(file, request.inventory);
  };
  if (options.keep_generated.empty() && std::ranges::any_of(files, is_closed)) {
    return false;  // The guard on the last output refuses it.
  }
  const bool is_asked =
      !options.keep_generated.empty() || !options.rotations.empty() || options.sops;
  // A first output has nothing to keep, but has to note the random names that the second will need.
  const bool can_matter = files.empty()
                              ? std::ranges::any_of(request.inventory.items, may_lose_its_name)
                              : may_have_generated(request, trial, files);
  if (!is_asked && !can_matter) {
    return false;
  }
  return keep_generated(request, trial, [&](auto /*generated*/, Previous& previous) {
    for (const InputFile& file : files) {
      previous.add_file(file);
    }
  });
}

}  // namespace hookfilter
