#include "output/report/preview.hpp"

#include <fmt/format.h>

#include <array>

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
  return fmt::format("{}: {}; {} to run\n", name_of(preview.event), join(parts, ", "),
                     count_of(preview.tasks.size(), "task"));
}

Json names_of(const Step& step, const Preview& preview) {
  return {{"apiVersion", step.object().api_version},
          {"kind", step.object().kind},
          {"namespace", namespace_of(step, preview)},
          {"name", step.name()}};
}

}  // namespace

std::string preview_as_text(const Preview& preview, Palette palette) {
  const auto label = [&](const Step& step) {
    const std::string ns = namespace_of(step, preview);
    return printable(ns.empty() || ns == preview.ns ? step.label() : step.label() + " in " + ns);
  };
  std::string text;
  for (const Effect& effect : preview.effects) {
    const auto& [verb, colour] = look_of(effect);
    text +=
        fmt::format("{} {}{}\n", palette(colour, verb), palette(Colour::bold, label(*effect.step)),
                    effect.reason.empty() ? "" : printable(" (" + effect.reason + ")"));
    for (const Difference& field : effect.fields) {
      text += lines_of(field, palette);
    }
  }
  for (const Step* task : preview.tasks) {
    text += fmt::format("{} {} ({})\n", palette(Colour::cyan, "run"),
                        palette(Colour::bold, label(*task)), name_of(task->bundle()));
  }
  return text + (text.empty() ? "" : "\n") + totals(preview);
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
    object["fields"] = Json::array();
    for (const auto& [path, before, after] : effect.fields) {
      object["fields"].push_back({{"path", path},
                                  {"before", before ? json_of(*before) : Json()},
                                  {"after", after ? json_of(*after) : Json()}});
    }
  }
  for (const Step* task : preview.tasks) {
    json["tasks"].emplace_back(names_of(*task, preview))["bundle"] = name_of(task->bundle());
  }
  return dump(json);
}

}  // namespace hookfilter
