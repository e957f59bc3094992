#include "output/static_chart.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "manifest/emit.hpp"
#include "manifest/parse.hpp"
#include "output/files.hpp"

namespace hookfilter {
namespace {

constexpr std::size_t kLargestChartFile = std::size_t{5} << 20U;
constexpr std::string_view kOpenAction = "{{";
constexpr std::string_view kOpenActionAsText = R"({{ "{{" }})";
/// Helm erases this from whatever a template renders.
constexpr std::string_view kNoValue = "<no value>";

/// Helm would also cut a document at any line that starts with three dashes.
bool is_mangled(std::string_view text) {
  return contains(text, kNoValue) || contains(text, "\n---");
}

NodePtr with_mangled_text_quoted(const NodePtr& node) {
  Node copy = *node;
  if (contains(copy.text, kNoValue) || copy.text.starts_with("---")) {
    copy.style = Node::Style::double_quoted;
  }
  for (NodePtr& item : copy.items) {
    item = with_mangled_text_quoted(item);
  }
  for (Entry& entry : copy.entries) {
    entry = {with_mangled_text_quoted(entry.key), with_mangled_text_quoted(entry.value)};
  }
  return std::make_shared<const Node>(std::move(copy));
}

/// A template that renders the values of `stream`, which is one document after its marker.
std::string as_template(std::string_view stream) {
  std::string text(stream.substr(stream.find('\n') + 1));
  if (is_mangled(text)) {
    text = replace_all(rewrite(text, *with_mangled_text_quoted(parse(text).root)), kNoValue,
                       R"(\x3Cno value>)");
  }
  // Helm 3 trims each document and Helm 4 adds a blank line. Comments keep either from reaching an
  // indented first line, or a block scalar at the end.
  return fmt::format("{}{}# end\n", text.starts_with('#') ? "" : "# start\n",
                     replace_all(text, kOpenAction, kOpenActionAsText));
}

}  // namespace

void add_static_chart(std::vector<File>& files, const std::string& directory,
                      const std::string& name, std::span<const Output> templates,
                      std::span<const Output> crds, const LayoutRequest& request) {
  const std::string prefix = directory.empty() ? "" : directory + "/";
  std::vector<std::string> digests;
  const auto add = [&](const std::string& folder, std::span<const Output> outputs) {
    std::vector<File> added = object_files(prefix + folder, outputs, request);
    for (std::size_t i = 0; i < added.size(); ++i) {
      File& file = files.emplace_back(std::move(added[i]));
      if (folder == "templates") {
        file.content = as_template(file.content);
      }
      if (file.content.size() > kLargestChartFile) {
        const Object& object = outputs[i].step->object();
        throw Error(fmt::format("{}: {} is larger than the 5 MiB that Helm allows a chart's file",
                                object.location.str(), object.label()));
      }
      digests.push_back(digest(file.content));
    }
  };
  add("templates", templates);
  add("crds", crds);
  std::ranges::sort(digests);
  files.push_back({prefix + "Chart.yaml",
                   emit(*yaml::mapping(
                       {{"apiVersion", yaml::word("v2")},
                        {"name", yaml::word(name)},
                        {"description", yaml::string("Rendered manifests, written by hookfilter")},
                        {"version", yaml::string("1.0.0+" + digest(join(digests, "")))}}))});
}

std::string manifests_of(std::string_view path, std::string content) {
  return contains(path, "templates/") ? replace_all(content, kOpenActionAsText, kOpenAction)
                                      : std::move(content);
}

}  // namespace hookfilter
