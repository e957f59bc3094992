#include "output/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "base/text.hpp"
#include "manifest/emit.hpp"
#include "output/ledger.hpp"

namespace hookfilter {

// The name in the input counts, so a task that is named after its content keeps its file.
std::string file_stem(const Step& step, const LayoutRequest& request) {
  const Object& object = step.object();
  const std::string name(object.name.empty() ? step.name() : step.item->stable_name());
  const auto stem_in = [&](const std::string& ns) {
    return fmt::format("{}-{}", slug(object.kind + "-" + name, 72),
                       digest(fmt::format("{}/{}/{}/{}", object.group(), object.kind, ns, name)));
  };
  std::string stem = stem_in(object.ns);
  // It is still the same object when the chart starts or stops writing the default namespace.
  if (!request.old_stems.contains(stem) &&
      (object.ns.empty() || object.ns == request.default_namespace)) {
    if (std::string old = stem_in(object.ns.empty() ? request.default_namespace : "");
        request.old_stems.contains(old)) {
      return old;
    }
  }
  return stem;
}

std::string slug(std::string_view text, std::size_t limit) {
  std::string result;
  for (const char c : lower(text)) {
    if (is_alphanumeric(c)) {
      result += c;
    } else if (!result.empty() && !result.ends_with('-')) {
      result += '-';
    }
  }
  result.resize(std::min(result.size(), limit));
  return result.ends_with('-') ? result.substr(0, result.size() - 1) : result;
}

std::string label_value(const std::string& text) {
  constexpr std::size_t kLongest = 63;
  return slug(text, kLongest) == text ? text : slug(text, kLongest - 9) + "-" + digest(text);
}

std::vector<std::string> written_paths(const LayoutRequest& request, const std::string& owner) {
  const auto text = request.existing(std::string(kLedgerName));
  Ledger ledger = text ? parse_ledger(*text, kLedgerName) : Ledger{};
  return {ledger[owner].begin(), ledger[owner].end()};
}

File stream_file(std::string path, std::span<const Output> outputs, unsigned threads) {
  return {std::move(path), stream_text(render(outputs, threads)), holds_secrets(outputs)};
}

std::vector<File> object_files(const std::string& directory, std::span<const Output> outputs,
                               const LayoutRequest& request) {
  const std::vector<Text> texts = render(outputs, request.threads);
  std::vector<File> files;
  std::unordered_map<std::string, int> taken;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::string stem = file_stem(*outputs[i].step, request);
    const int count = ++taken[stem];  // Helm may get a hook and an ordinary object of one identity.
    files.push_back(
        {fmt::format("{}/{}{}.yaml", directory, stem, count == 1 ? "" : fmt::format(".{}", count)),
         stream_text({&texts[i], 1}), holds_secrets(outputs.subspan(i, 1))});
  }
  return files;
}

File kustomization_file(const std::string& directory, std::span<const File> resources,
                        std::string_view name) {
  const std::string prefix = directory.empty() ? "" : directory + "/";
  std::vector<NodePtr> names;
  for (const File& file : resources) {
    names.push_back(yaml::word(file.path.substr(prefix.size())));
  }
  return {prefix + std::string(name),
          emit(*yaml::mapping({{"apiVersion", yaml::word("kustomize.config.k8s.io/v1beta1")},
                               {"kind", yaml::word("Kustomization")},
                               {"resources", yaml::sequence(std::move(names))}}))};
}

std::set<std::string> rendered_labels(const LayoutRequest& request) {
  std::set<std::string> labels;
  for (const Item& item : request.inventory.items) {
    labels.insert(item.object.label());
  }
  return labels;
}

}  // namespace hookfilter
