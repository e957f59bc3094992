#include "manifest/read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <thread>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "manifest/change.hpp"
#include "manifest/emit.hpp"
#include "manifest/helm_report.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {
namespace {

/// The offset of the line of a key of `root`, if the key starts that line.
std::optional<std::size_t> line_of(const Entry& entry, const Node& root, std::string_view text) {
  const Mark mark = entry.key->begin;
  const std::size_t offset = byte_offset(text, mark) - mark.column;
  const bool starts_line =
      text.substr(0, offset).ends_with('\n') && trim(text.substr(offset, mark.column)).empty();
  return starts_line && mark.column == root.begin.column ? std::optional(offset) : std::nullopt;
}

std::string_view metadata_text(std::string_view text, const Document& document) {
  const Node& root = *document.root;
  if (document.has_anchors || document.has_merge_keys || !document.overridden.empty() ||
      root.style == Node::Style::flow) {
    return text;
  }
  const Entry* metadata = root.find("metadata");
  const bool is_last = metadata == &root.entries.back();
  const std::size_t end =
      is_last ? text.size() : line_of(*std::next(metadata), root, text).value_or(text.size());
  return text.substr(0, end).substr(line_of(*metadata, root, text).value_or(0));
}

bool is_resource_list(const Node& root) {
  return root["kind"].string() == "ResourceList" &&
         root["apiVersion"].string().starts_with("config.kubernetes.io/");
}

bool is_list(const Node& root) {
  const std::string_view kind = root["kind"].string();
  if (kind == "List" || is_resource_list(root)) {
    return root["items"].is_sequence() || root["items"].is_null();
  }
  return kind.ends_with("List") && root["items"].is_sequence();
}

/// An item with what it takes from its list: its type if the API server left that out, and the
/// list's hook annotations, because to Helm a list is one hook.
NodePtr inherit(const Node& list, NodePtr item) {
  if (!item->is_mapping()) {
    return item;
  }
  if (item->find("kind") == nullptr && item->find("apiVersion") == nullptr) {
    const std::string_view kind = list["kind"].string();
    item = changed(item, Changes{{{"apiVersion"}, std::string(list["apiVersion"].string())},
                                 {{"kind"}, std::string(kind.substr(0, kind.rfind("List")))}});
  }
  const Node& metadata = (*item)["metadata"];
  if (!metadata.is_mapping() || metadata["annotations"].is_sequence()) {
    return item;  // It is about to be refused.
  }
  for (const Entry& entry : list["metadata"]["annotations"].entries) {
    const std::string& key = entry.key->text;
    if (key.starts_with("helm.sh/") || key == kHelmFilenameKey) {
      item = changed(item, set_annotation(key, entry.value->string()));
    }
  }
  return item;
}

Object locate(Object object, const Node& root, const Piece& piece) {
  object.location = piece.location(root.begin.line);
  if (const auto source = object.annotation(kHelmFilenameKey)) {
    object.location.source = *source;
  }
  return object;
}

void expand(const Node& list, const Piece& piece, Manifests& out) {
  for (const NodePtr& written : list["items"].items) {
    const NodePtr item = inherit(list, written);
    if (is_list(*item)) {
      expand(*item, piece, out);
      continue;
    }
    Object object = locate(describe(*item), *item, piece);
    const std::string_view source = piece.chunk.source;
    const bool name_source = !source.empty() && printable(source) == source;
    object.storage = std::make_shared<const std::string>(
        (name_source ? fmt::format("# Source: {}\n", source) : "") + emit(*item));
    object.text = *object.storage;
    object.metadata_text = object.text;
    out.objects.push_back(std::move(object));
  }
}

Manifests objects_in(const Piece& piece, const Document& document) {
  const std::string_view text = piece.chunk.text;
  Manifests out;
  const Node& root = *document.root;
  if (root.is_null()) {
    return out;
  }
  if (is_list(root)) {
    const NodePtr list = document.is_whole ? document.root : parse(text).root;
    expand(*list, piece, out);
    if (is_resource_list(root)) {
      out.function = {piece.location(0), std::make_shared<const Node>(root["functionConfig"])};
    }
    return out;
  }

  Object& object = out.objects.emplace_back(locate(describe(root), root, piece));
  object.storage = piece.storage;
  object.text = text;
  object.metadata_text = metadata_text(text, document);
  if (!document.overridden.empty()) {
    object.repeated_key = document.overridden.front().key->text;
  }
  return out;
}

/// What `read` returns. A fault that it finds is located in `piece`.
template <class Read>
auto within(const Piece& piece, Read read) {
  try {
    return read();
  } catch (const SyntaxError& error) {
    const std::string_view text = piece.chunk.text;
    piece.fail(as_helm_report(text).value_or(as_split_list(text, error).value_or(error)));
  }
}

/// A document whose aliases stand for more nodes than it has bytes. Reading it costs more than its
/// size suggests, so that waits until the whole input is known to be within the limit.
struct Inflated {
  Piece piece;
  Document document;
};

struct Part {
  Manifests manifests;
  std::unique_ptr<Inflated> inflated;
};

Part read_piece(const Piece& piece) {
  return within(piece, [&] {
    Document document = parse(piece.chunk.text, Detail::without_bulk);
    return document.alias_nodes > piece.chunk.text.size()
               ? Part{.inflated = std::make_unique<Inflated>(Inflated{piece, std::move(document)})}
               : Part{.manifests = objects_in(piece, document)};
  });
}

void read_inflated(std::vector<Part>& parts) {
  std::size_t alias_nodes = 0;
  for (const Part& part : parts) {
    alias_nodes += part.inflated ? part.inflated->document.alias_nodes : 0;
    if (alias_nodes > kMaxAliasNodes) {
      part.inflated->piece.fail(SyntaxError(
          part.inflated->document.root->begin.line,
          "alias expansion exceeds the limit of a million nodes, with the documents before it"));
    }
  }
  for (Part& part : parts) {
    if (const auto inflated = std::move(part.inflated)) {
      part.manifests =
          within(inflated->piece, [&] { return objects_in(inflated->piece, inflated->document); });
    }
  }
}

template <class T>
void move_to(std::vector<T>& to, std::vector<T>& from) {
  std::ranges::move(from, std::back_inserter(to));
  from = std::vector<T>();
}

unsigned threads_worth(std::size_t bytes) {
  constexpr std::size_t kBytesWorthAThread = std::size_t{64} << 10U;
  if (bytes < kBytesWorthAThread) {
    return 1;
  }
  static const std::size_t cores = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
  return static_cast<unsigned>(std::min(cores, 1 + bytes / kBytesWorthAThread));
}

Manifests joined(std::vector<Part> parts) {
  read_inflated(parts);
  Manifests all;
  all.objects.reserve(parts.size());
  for (auto& [part, inflated] : parts) {
    if (all.function ? !part.objects.empty() || part.function
                     : part.function && !all.objects.empty()) {
      throw Error(fmt::format("{}: a ResourceList must be the only document of the input",
                              (part.function ? part.function : all.function)->location.str()));
    }
    if (part.function) {
      all.function = part.function;
    }
    move_to(all.objects, part.objects);
  }
  return all;
}

}  // namespace

Manifests read_manifests(const std::function<void(const TakePiece&)>& produce, unsigned threads) {
  ParallelMap<Piece, Part> parser(read_piece);
  std::size_t bytes = 0;
  std::size_t pieces = 0;
  const auto thread_count = [&] { return threads == 0 ? threads_worth(bytes) : threads; };
  produce([&](Piece piece) {
    bytes += piece.chunk.text.size();
    parser.add(std::move(piece));
    parser.use_threads(std::min<std::size_t>(thread_count(), ++pieces + 1));
  });
  Manifests all = joined(parser.finish());
  all.threads = thread_count();
  return all;
}

Manifests read_manifests(InputFile file) {
  return read_manifests([&](const TakePiece& take) { cut(std::move(file), take); }, 1);
}

Object with_text(const Object& object, std::string text) {
  Object result = read_manifests({object.location.file, std::move(text)}).objects.at(0);
  result.location = object.location;
  return result;
}

std::pair<NodePtr, Location> read_document(InputFile file) {
  std::pair result{std::make_shared<const Node>(), Location{.file = file.name, .line = 1}};
  cut(std::move(file), [&](const Piece& piece) {
    try {
      const NodePtr root = parse(piece.chunk.text).root;
      if (root->is_null()) {
        return;
      }
      if (!result.first->is_null()) {
        throw SyntaxError(root->begin.line, "expected one document, but a second starts here");
      }
      result = {root, piece.location(0)};
    } catch (const SyntaxError& error) {
      piece.fail(error);
    }
  });
  return result;
}

}  // namespace hookfilter
