#include "output/report/preview.hpp"

#include <fmt/format.h>

#include <array>
#include <map>

#include "base/line_diff.hpp"
#include "base/text.hpp"
#include "manifest/emit.hpp"
#include "manifest/to_json.hpp"

namespace hookfilter {
namespace {

struct Look {
  std::string_view verb;
  Colour colour;
};

/// In the order of Effect::Kind.
constexpr std::array kLooks{Look{"create", Colour::green}, Look{"change", Colour::yellow},
                            Look{"replace", Colour::red}, Look{"prune", Colour::red},
                            Look{"keep", Colour::cyan}};

const Look& look_of(const Effect& effect) {
  return kLooks.at(static_cast<std::size_t>(effect.kind));
}

std::string namespace_of(const Step& step, const Preview& preview) {
  if (!step.item->is_namespaced) {
    return "";
  }
  return step.object().ns.empty() ? preview.ns : step.object().ns;
}

/// A text of several lines as it is, and any other value as YAML.
std::string shown(const Node& value) {
  return value.is_scalar() && contains(value.text, "\n") ? value.text
                                                         : std::string(trim(emit(value)));
}

std::string lines_of(const Difference& field, Palette palette) {
  using Side = DiffLine::Side;
  constexpr std::size_t kContext = 2;
  const std::string before = field.before ? shown(*field.before) : "";
  const std::string after = field.after ? shown(*field.after) : "";
  const auto cut = [](const NodePtr& value, std::string_view text) {
    return value ? split(text, '\n') : std::vector<std::string_view>();
  };
  // Two values that look alike are masked ones.
  const std::vector<DiffLine> lines =
      field.before && field.after && before == after
          ? std::vector<DiffLine>{{Side::before, "[secret]"}, {Side::after, "[secret]"}}
          : diff_lines(cut(field.before, before), cut(field.after, after));
  std::string text = fmt::format("  {}\n", printable(field.path));
  bool is_folded = false;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::size_t first = i - std::min(i, kContext);
    const bool is_near_change = std::ranges::any_of(
        std::span(lines).subspan(first, std::min(i + kContext + 1, lines.size()) - first),
        [](const DiffLine& line) { return line.side != Side::both; });
    const std::string line = printable(lines[i].text);
    if (lines[i].side == Side::before) {
      text += fmt::format("    {}\n", palette(Colour::red, "- " + line));
    } else if (lines[i].side == Side::after) {
      text += fmt::format("    {}\n", palette(Colour::green, "+ " + line));
    } else if (is_near_change || !is_folded) {
      text += fmt::format("      {}\n", is_near_change ? line : "...");
    }
    is_folded = !is_near_change;
  }
  return text;
}

std::string totals(const Preview& preview) {
  std::vector<std::string> parts;
  for (const Look& look : kLooks) {
    if (const auto count = std::ranges::count(preview.effects, &look,
                                              [](const Effect& one) { return &look_of(one); })) {
      parts.push_back(fmt::format("{} to {}", count, look.verb));
    }
  }
  parts.push_back(fmt::format("{} unchanged", preview.unchanged));
  const auto changed = std::ranges::count_if(preview.tasks, &DueTask::has_changed);
  return fmt::format("{}: {}; {} to run{}\n", name_of(preview.event), join(parts, ", "),
                     count_of(preview.tasks.size(), "task"),
                     changed == 0 ? "" : fmt::format(", {} of them changed", changed));
}

Json names_of(const Step& step, const Preview& preview) {
  return {{"apiVersion", step.object().api_version},
          {"kind", step.object().kind},
          {"namespace", namespace_of(step, preview)},
          {"name", step.name()}};
}

Json fields_as_json(std::span<const Difference> fields) {
  Json json = Json::array();
  for (const auto& [path, before, after] : fields) {
    json.push_back({{"path", path},
                    {"before", before ? json_of(*before) : Json()},
                    {"after", after ? json_of(*after) : Json()}});
  }
  return json;
}

constexpr std::size_t kFewestToShare = 3;

bool can_share(const Effect& effect) {
  return effect.kind == Effect::Kind::change && !effect.step->object().is_crd();
}

class PreviewText {
 public:
  PreviewText(const Preview& preview, bool verbose, Palette palette)
      : preview_(preview), verbose_(verbose), palette_(palette) {
    for (const Effect& effect : preview.effects) {
      for (const Difference& field : effect.fields) {
        if (!verbose && can_share(effect)) {
          sharers_[lines_of(field, palette)].push_back(label(*effect.step));
        }
      }
    }
    std::erase_if(sharers_, [](const auto& one) { return one.second.size() < kFewestToShare; });
  }

  [[nodiscard]] std::string str() const {
    std::string text = shared_changes();
    for (const Effect& effect : preview_.effects) {
      text += of_effect(effect);
    }
    for (const auto& [task, has_changed, fields] : preview_.tasks) {
      text +=
          heading({"run", Colour::cyan}, label(*task),
                  fmt::format("{}{}", name_of(task->bundle()), has_changed ? ", changed" : "")) +
          fields_text(fields, false);
    }
    return text + (text.empty() ? "" : "\n") + totals(preview_);
  }

 private:
  [[nodiscard]] std::string label(const Step& step) const {
    const std::string ns = namespace_of(step, preview_);
    return ns.empty() || ns == preview_.ns ? step.label() : step.label() + " in " + ns;
  }

  [[nodiscard]] std::string heading(const Look& look, std::string_view subject,
                                    std::string_view remark) const {
    return fmt::format("{} {}{}\n", palette_(look.colour, look.verb),
                       palette_(Colour::bold, printable(subject)),
                       remark.empty() ? "" : printable(fmt::format(" ({})", remark)));
  }

  /// Changes that the same objects share stand under one heading.
  [[nodiscard]] std::string shared_changes() const {
    std::map<std::vector<std::string>, std::string> by_objects;
    for (const auto& [lines, labels] : sharers_) {
      by_objects[labels] += lines;
    }
    std::string text;
    for (const auto& [labels, lines] : by_objects) {
      text += heading(look_of({}), count_of(labels.size(), "object"), some_of(labels, 3)) + lines;
    }
    return text;
  }

  [[nodiscard]] std::string fields_text(std::span<const Difference> fields,
                                        bool omits_shared) const {
    std::string text;
    for (const Difference& field : fields) {
      if (const std::string lines = lines_of(field, palette_);
          !omits_shared || !sharers_.contains(lines)) {
        text += lines;
      }
    }
    return text;
  }

  [[nodiscard]] std::string of_effect(const Effect& effect) const {
    const std::string subject = label(*effect.step);
    if (!verbose_ && effect.step->object().is_crd() && !effect.fields.empty()) {
      return heading(
          look_of(effect), subject,
          effect.kind == Effect::Kind::create
              ? "-v shows it"
              : fmt::format("{}; -v shows more", count_of(effect.fields.size(), "field")));
    }
    const std::string fields = fields_text(effect.fields, can_share(effect));
    return effect.kind == Effect::Kind::change && fields.empty()
               ? ""
               : heading(look_of(effect), subject, effect.reason) + fields;
  }

  const Preview& preview_;
  bool verbose_;
  Palette palette_;
  /// The labels of the objects that share a change, by its lines.
  std::map<std::string, std::vector<std::string>> sharers_;
};

}  // namespace

std::string preview_as_text(const Preview& preview, bool verbose, Palette palette) {
  return PreviewText(preview, verbose, palette).str();
}

std::string preview_as_json(const Preview& preview) {
  Json json{{"event", name_of(preview.event)},
            {"objects", Json::array()},
            {"unchanged", preview.unchanged},
            {"tasks", Json::array()}};
  for (const Effect& effect : preview.effects) {
    Json& object = json["objects"].emplace_back(names_of(*effect.step, preview));
    object["action"] = look_of(effect).verb;
    object["reason"] = effect.reason.empty() ? Json() : Json(effect.reason);
    object["fields"] = fields_as_json(effect.fields);
  }
  for (const auto& [step, has_changed, fields] : preview.tasks) {
    Json& task = json["tasks"].emplace_back(names_of(*step, preview));
    task["bundle"] = name_of(step->bundle());
    task["changed"] = has_changed;
    task["fields"] = fields_as_json(fields);
  }
  return dump(json);
}

}  // namespace hookfilter
