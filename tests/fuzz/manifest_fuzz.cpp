// Fuzzes splitting, reading and editing. The oracle: the output is one valid stream, and it parses
// to the input's values apart from the intended edits.

#include <yaml.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "manifest/edit.hpp"
#include "manifest/emit.hpp"
#include "manifest/json.hpp"
#include "manifest/parse.hpp"
#include "manifest/read.hpp"

namespace {

using namespace hookfilter;

void require(bool holds, const char* promise, std::string_view text) {
  if (!holds) {
    std::fprintf(stderr, "broken: %s\n%.*s\n", promise, static_cast<int>(text.size()), text.data());
    std::abort();
  }
}

/// How many documents libyaml sees in the stream as a whole, or -1 if it refuses it.
int count_documents(const std::string& stream) {
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  yaml_parser_set_input_string(&parser, reinterpret_cast<const yaml_char_t*>(stream.c_str()),
                               stream.size());
  int count = 0;
  for (bool ended = false; !ended;) {
    yaml_event_t event;
    if (yaml_parser_parse(&parser, &event) == 0) {
      count = -1;
      break;
    }
    count += event.type == YAML_DOCUMENT_START_EVENT ? 1 : 0;
    ended = event.type == YAML_STREAM_END_EVENT;
    yaml_event_delete(&event);
  }
  yaml_parser_delete(&parser);
  return count;
}

/// The kinds of edit that the targets and the rules make; `choice` picks some.
Changes changes_for(const Object& object, std::size_t choice) {
  Changes changes;
  if ((choice & 1U) != 0) {
    changes.push_back(set_annotation("hookfilter/wave", "-1"));
  }
  for (const auto& [key, value] : object.annotations) {
    if ((choice & 2U) != 0 && (key.starts_with("helm") || (choice & 4U) != 0)) {
      changes.push_back(remove_annotation(key));
    }
  }
  if ((choice & 8U) != 0) {
    changes.push_back({{"metadata", "name"}, "a \"new\" name"});
    changes.push_back({{"metadata", "generateName"}, std::nullopt});
  }
  if ((choice & 16U) != 0) {
    changes.push_back({{"spec", "ttlSecondsAfterFinished"}, std::nullopt});
  }
  return changes;
}

void check(const std::vector<Object>& objects, std::size_t choice) {
  std::vector<Text> texts;
  std::vector<NodePtr> wanted;
  for (const Object& object : objects) {
    const Changes changes = changes_for(object, choice);
    texts.push_back(edit(object, changes));
    wanted.push_back(changed(parse(object.text).root, changes));
  }
  const std::string stream = stream_text(texts);
  // libyaml alone refuses the two spellings that only kubectl takes, in the input as in the output.
  const auto is_strict = [](const Object& object) {
    return count_documents(std::string(object.text)) >= 0;
  };
  require(count_documents(stream) == static_cast<int>(objects.size()) ||
              !std::ranges::all_of(objects, is_strict),
          "one valid stream", stream);
  const Manifests again = read_manifests({"output", stream});
  require(again.objects.size() == objects.size(), "every object comes out", stream);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    require(same_values(*parse(again.objects[i].text).root, *wanted[i]), "only the edits differ",
            stream);
    // An edit can turn flow style into JSON, whose escapes and tabs a second pass respells.
    const std::string text = texts[i].str();
    require(again.objects[i].text == text || !json_objects(text).empty(),
            "a second pass sees the same bytes", stream);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::vector<Object> objects;
  try {
    objects =
        read_manifests({"input", std::string(reinterpret_cast<const char*>(data), size)}).objects;
  } catch (const Error&) {
    return 0;
  }
  for (const std::size_t choice : {std::size_t{0}, std::size_t{3}, std::size_t{6}, size}) {
    check(objects, choice);
  }
  for (const Object& object : objects) {
    const NodePtr root = parse(object.text).root;
    const std::string rewritten = emit(*root);
    require(same_values(*parse(rewritten).root, *root), "a rewrite keeps every value", rewritten);
  }
  return 0;
}
