#include "manifest/object.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "kinds/custom.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {
namespace {

/// A field that says what an object is. A template in one is never meant as text.
std::string identifier(const Node& parent, std::string_view key) {
  const Node& node = parent[key];
  if (!node.is_scalar()) {
    throw SyntaxError(node.begin.line, fmt::format("`{}` must be a string", key));
  }
  if (contains(node.text, "{{")) {
    throw SyntaxError(node.begin.line,
                      fmt::format("`{}` holds an unrendered {{{{ }}}} template", key));
  }
  return std::string(node.string());
}

const Node& optional_mapping(const Node& parent, std::string_view key) {
  const Node& node = parent[key];
  if (!node.is_mapping() && !node.is_null()) {
    throw SyntaxError(node.begin.line, fmt::format("`{}` must be a mapping", key));
  }
  return node;
}

}  // namespace

std::string Location::str() const {
  return source.empty() ? fmt::format("{}:{}", file, line)
                        : fmt::format("{}:{} ({})", file, line, source);
}

std::string_view Object::group() const {
  const std::size_t slash = api_version.find('/');
  return slash == std::string::npos ? "" : std::string_view(api_version).substr(0, slash);
}

std::optional<std::string_view> Object::annotation(std::string_view key) const {
  for (const auto& [candidate, value] : annotations) {
    if (candidate == key) {
      return value;
    }
  }
  return std::nullopt;
}

bool Object::is_kept() const {
  return lower(trim(annotation(kResourcePolicyKey).value_or(""))) == "keep";
}

bool Object::runs_to_completion() const {
  return is_job() || is_pod() || (traits.custom != nullptr && traits.custom->is_task);
}

bool Object::is_of_unknown_kind() const {
  return traits.custom == nullptr && !spec.is_workload() && !is_usually_installed(group());
}

bool may_share_namespace(const Object& a, const Object& b, std::string_view ns) {
  return a.namespace_or(ns) == b.namespace_or(ns) || a.namespace_or(ns).empty() ||
         b.namespace_or(ns).empty();
}

Object describe(const Node& root) {
  const auto require = [&](bool holds, const char* cause) {
    if (!holds) {
      throw SyntaxError(root.begin.line, fmt::format("not a Kubernetes object: {}", cause));
    }
  };
  require(root.is_mapping(), "expected a mapping with `apiVersion` and `kind`");
  Object object;
  object.kind = identifier(root, "kind");
  object.api_version = identifier(root, "apiVersion");
  require(!object.kind.empty() || !object.api_version.empty(), "it has no `kind` or `apiVersion`");
  require(!object.kind.empty(), "it has no `kind`");
  require(!object.api_version.empty(), "it has no `apiVersion`");

  const Node& metadata = optional_mapping(root, "metadata");
  object.ns = identifier(metadata, "namespace");
  object.name = identifier(metadata, "name");
  object.generate_name = identifier(metadata, "generateName");
  require(!object.given_name().empty(), "it has no `metadata.name`");

  const Node& annotations = optional_mapping(metadata, "annotations");
  for (const Entry& entry : annotations.entries) {
    const std::string& key = entry.key->text;
    object.annotations.emplace_back(key, key.starts_with("helm.sh/hook")
                                             ? identifier(annotations, key)
                                             : std::string(entry.value->string()));
  }
  object.traits = kind_of(object.group(), object.kind);
  object.spec = read_spec(object.traits, root);
  return object;
}

void describe_again(Object& object, const CustomKind& row) {
  object.traits = described_by(object.traits, row);
  object.spec = read_spec(object.traits, *parse(object.text).root);
}

}  // namespace hookfilter
