#include "cli/kind_row.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/config.hpp"
#include "cli/values.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {
namespace {

using Texts = std::vector<std::string>;

/// What the strings under one key have to look like.
struct Syntax {
  std::string expression;
  std::string_view example;
};

/// One string or a list of them.
Texts texts_of(const Node& row, std::string_view key, const Syntax& syntax) {
  const RE2 expression(syntax.expression);
  Texts texts;
  for (const Node* node : nodes_at(row, key)) {
    if (!node->is_scalar() || !RE2::FullMatch(node->text, expression)) {
      throw Error(fmt::format("{} must look like '{}'{}", key, syntax.example,
                              node->is_scalar() ? fmt::format(", unlike '{}'", node->text) : ""));
    }
    texts.push_back(node->text);
  }
  return texts;
}

std::string text_of(const Node& row, std::string_view key, const Syntax& syntax, bool is_required) {
  const Texts texts = texts_of(row, key, syntax);
  if (texts.size() > 1 || (is_required && texts.empty())) {
    throw Error(fmt::format("a row needs one {}, such as '{}'", key, syntax.example));
  }
  return texts.empty() ? "" : texts.front();
}

// These end up in CEL, so they may hold no quote.
std::vector<Sign> signs_of(const Node& row, std::string_view key) {
  std::vector<Sign> signs;
  for (const std::string& text :
       texts_of(row, key, {R"(\w+(\.\w+)*=[\w ./-]+)", "status.phase=Succeeded' or 'Ready=True"})) {
    signs.push_back({text.substr(0, text.find('=')), text.substr(text.find('=') + 1)});
  }
  return signs;
}

bool is_set(const Node& row, std::string_view key) {
  return !row[key].is_null() && switch_value(row[key].text, key) == "true";
}

}  // namespace

CustomKind parse_kind_row(std::string_view text) {
  const NodePtr root = parse(text).root;
  const Node& row = *root;
  if (!row.is_mapping()) {
    throw Error("expected a mapping, such as {group: example.com, kind: Backup, task: true}");
  }
  const Texts known{"group",    "kind", "scope", "holds-data", "pods",   "containers",
                    "provides", "uses", "task",  "done",       "failed", "pod-metadata"};
  for (const Entry& entry : row.entries) {
    if (!holds(known, entry.key->text)) {
      throw Error(fmt::format("unknown key '{}'; did you mean '{}'?", entry.key->text,
                              nearest(entry.key->text, known)));
    }
  }
  const std::string path = R"([\w*-]+(\.[\w*-]+)*)";
  const Syntax paths{path, "spec.template.spec"};
  const Syntax names{fmt::format(R"(\w+(\.[\w.-]+)?/([\w.:-]|\{{{0}(\|{0})*\}})+)", path),
                     "Secret/{spec.secretName}"};
  CustomKind kind{
      .group = text_of(row, "group", {R"([a-z\d-]+(\.[a-z\d-]+)+)", "example.com"}, true),
      .name = text_of(row, "kind", {R"(\w+)", "Backup"}, true),
      .pods = texts_of(row, "pods", paths),
      .containers = texts_of(row, "containers", paths),
      .pod_metadata =
          text_of(row, "pod-metadata", {R"(\w+(\.\w+)*)", "spec.template.metadata"}, false),
      .uses = texts_of(row, "uses", names),
      .provides = texts_of(row, "provides", names),
      .is_task = is_set(row, "task"),
      .done = signs_of(row, "done"),
      .failed = signs_of(row, "failed")};
  if (built_in_group(kind.name) == kind.group) {
    throw Error(fmt::format("{} is a built-in kind, whose row cannot change", kind.name));
  }
  if (!row["scope"].is_null() &&
      values::choice(lower(row["scope"].text), Texts{"namespaced", "cluster"}) == 1) {
    kind.scope = Kind::Scope::cluster;
  }
  kind.nature = is_set(row, "holds-data") ? Kind::Nature::database : Kind::Nature::active;
  kind.is_disposable = !row["holds-data"].is_null() && !is_set(row, "holds-data");
  if (kind.is_task && kind.done.empty()) {
    kind.done = any_task().done;
    kind.failed = kind.failed.empty() ? any_task().failed : kind.failed;
  }
  return kind;
}

}  // namespace hookfilter
