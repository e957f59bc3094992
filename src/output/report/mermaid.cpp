// A plan as a Mermaid flowchart: one box for each wave, from top to bottom.

#include <fmt/format.h>

#include "base/text.hpp"
#include "output/report/groups.hpp"
#include "output/report/report.hpp"

namespace hookfilter {
namespace {

/// Mermaid reads HTML, Markdown and its own syntax inside a label, so all of that becomes entities.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    const bool is_inert =
        is_alphanumeric(c) || contains(" ,-./()", {&c, 1}) || static_cast<unsigned char>(c) >= 0x80;
    result += is_inert ? std::string(1, c) : fmt::format("#{};", static_cast<int>(c));
  }
  return result;
}

std::string wave_node(std::string_view id, std::span<const Step> wave, bool verbose) {
  std::string label =
      fmt::format("<b>wave {}, {}</b>", wave.front().wave, name_of(wave.front().bundle()));
  for (const Row& row : rows_of(wave, verbose)) {
    const bool is_task = row.step != nullptr && row.step->is_task();
    label += fmt::format("<br/>{}{}", escaped(row.label), is_task ? " (task)" : "");
  }
  return fmt::format("  {}[\"{}\"]{}\n", id, label,
                     std::ranges::any_of(wave, &Step::is_task) ? ":::task" : "");
}

}  // namespace

std::string plan_as_mermaid(const Plan& plan, bool verbose) {
  std::string chart = "flowchart TD\n";
  std::size_t count = 0;
  for (const auto* steps : {&plan.steps, &plan.deferred}) {
    std::span<const Step> previous;
    for (const auto wave : waves_of(*steps)) {
      chart += wave_node(fmt::format("w{}", count), wave, verbose);
      if (!previous.empty() && previous.front().event == wave.front().event) {
        chart += fmt::format("  w{} -->{} w{}\n", count - 1,
                             std::ranges::any_of(previous, is_awaited) ? "|wait|" : "", count);
      }
      previous = wave;
      ++count;
    }
  }
  if (!plan.omitted.empty()) {
    std::string label = "<b>left out</b>";
    for (const auto& [reason, cause, labels] : omission_groups(plan)) {
      label += "<br/>" + escaped(fmt::format("{} ({})",
                                             some_of(labels, verbose ? labels.size() : 2), reason));
    }
    chart += fmt::format("  omitted[\"{}\"]:::omitted\n", label);
  }
  return chart +
         "  classDef default white-space:nowrap\n"
         "  classDef task stroke:#d97706,stroke-width:3px\n"
         "  classDef omitted stroke-dasharray:4 4,fill:none\n";
}

}  // namespace hookfilter
