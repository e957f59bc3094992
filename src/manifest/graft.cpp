#include "manifest/graft.hpp"

#include "manifest/edit.hpp"
#include "manifest/emit.hpp"
#include "manifest/parse.hpp"
#include "manifest/read.hpp"

namespace hookfilter {
namespace {

bool has_scalar(const NodePtr& root, const Graft& graft) {
  const NodePtr node = node_at(root, graft.path);
  return node && same_values(*node, *graft.scalar);
}

/// Changes `text` and its tree `root`, unless no spelling fits.
void respell(std::string& text, NodePtr& root, const Graft& graft) {
  const NodePtr node = node_at(root, graft.path);
  if (!node) {
    return;
  }
  std::vector<std::string> spellings = graft.spellings;
  spellings.push_back(quote(graft.scalar->text));
  for (const std::string& spelling : spellings) {
    std::string proposal = text;
    proposal.replace(byte_offset(text, node->begin), spelling_of(*node, text).size(), spelling);
    try {
      if (NodePtr parsed = parse(proposal).root; has_scalar(parsed, graft)) {
        text = std::move(proposal);
        root = std::move(parsed);
        return;
      }
    } catch (const SyntaxError&) {
      continue;
    }
  }
}

}  // namespace

NodePtr with_node(const NodePtr& root, std::span<const std::string> path, const NodePtr& node) {
  return path.empty() ? node
                      : with_child(*root, path.front(),
                                   with_node(child_of(*root, path.front()), path.subspan(1), node));
}

std::string_view spelling_of(const Node& node, std::string_view text) {
  const std::size_t begin = byte_offset(text, node.begin);
  return text.substr(begin, byte_offset(text, node.end) - begin);
}

Object grafted(const Object& object, std::span<const Graft> grafts) {
  std::string text(object.text);
  NodePtr root = parse(text).root;
  NodePtr wanted = root;
  for (const Graft& graft : grafts) {
    wanted = with_node(wanted, graft.path, graft.scalar);
    if (!has_scalar(root, graft)) {  // An alias has changed with its anchor.
      respell(text, root, graft);
    }
  }
  if (!same_values(*root, *wanted)) {
    text = rewrite(object.text, *wanted);
  }
  return with_text(object, std::move(text));
}

}  // namespace hookfilter
