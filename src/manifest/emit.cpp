#include "manifest/emit.hpp"

#include <fmt/format.h>
#include <yaml.h>

#include <new>
#include <stdexcept>

#include "manifest/encoding.hpp"

namespace hookfilter {
namespace {

const yaml_char_t* chars(const std::string& text) {
  return reinterpret_cast<const yaml_char_t*>(text.c_str());
}

const yaml_char_t* tag_of(const Node& node) { return node.tag.empty() ? nullptr : chars(node.tag); }

yaml_scalar_style_t style_for(const Node& node) {
  if (has_odd_break(node.text)) {
    return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
  }
  switch (node.style) {
    case Node::Style::single_quoted:
      return YAML_SINGLE_QUOTED_SCALAR_STYLE;
    case Node::Style::double_quoted:
      return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    case Node::Style::literal:
      return YAML_LITERAL_SCALAR_STYLE;
    case Node::Style::folded:
      return YAML_FOLDED_SCALAR_STYLE;
    default:
      return YAML_PLAIN_SCALAR_STYLE;
  }
}

class Emitter {
 public:
  Emitter() {
    if (yaml_emitter_initialize(&emitter_) == 0) {
      throw std::bad_alloc();
    }
    yaml_emitter_set_output(&emitter_, &Emitter::append, &out_);
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, -1);
  }
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;
  ~Emitter() { yaml_emitter_delete(&emitter_); }

  std::string document(const Node& root) {
    send(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    send(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 1));
    write(root);
    // This flushes. Ending the stream would add `...` after a block scalar with trailing breaks.
    send(yaml_document_end_event_initialize(&event_, 1));
    return std::move(out_);
  }

 private:
  static int append(void* out, unsigned char* bytes, std::size_t size) {
    static_cast<std::string*>(out)->append(reinterpret_cast<const char*>(bytes), size);
    return 1;
  }

  void send(int initialized) {
    if (initialized == 0 || yaml_emitter_emit(&emitter_, &event_) == 0) {
      throw std::runtime_error("libyaml cannot write a value that it has read");
    }
  }

  void write(const Node& node) {
    const int untagged = node.tag.empty() ? 1 : 0;
    if (node.is_scalar()) {
      send(yaml_scalar_event_initialize(&event_, nullptr, tag_of(node), chars(node.text),
                                        static_cast<int>(node.text.size()), untagged, untagged,
                                        style_for(node)));
    } else if (node.is_sequence()) {
      send(yaml_sequence_start_event_initialize(&event_, nullptr, tag_of(node), untagged,
                                                YAML_BLOCK_SEQUENCE_STYLE));
      for (const NodePtr& item : node.items) {
        write(*item);
      }
      send(yaml_sequence_end_event_initialize(&event_));
    } else {
      send(yaml_mapping_start_event_initialize(&event_, nullptr, tag_of(node), untagged,
                                               YAML_BLOCK_MAPPING_STYLE));
      for (const Entry& entry : node.entries) {
        write(*entry.key);
        write(*entry.value);
      }
      send(yaml_mapping_end_event_initialize(&event_));
    }
  }

  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
  std::string out_;
};

}  // namespace

std::string emit(const Node& node) { return Emitter().document(node); }

std::string quote(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\') {
      out += {'\\', c};
    } else if (byte < 0x20 || byte == 0x7f) {
      out += fmt::format("\\u{:04x}", byte);
    } else {
      out += c;
    }
  }
  return out + '"';
}

}  // namespace hookfilter
