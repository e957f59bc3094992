#include "infer/infer.hpp"

#include "infer/clues.hpp"
#include "infer/sources.hpp"

namespace hookfilter {
namespace {

void read_hints(const Inventory& inventory, Dependencies& found) {
  for (const Item& item : inventory.items) {
    for (const Identity needed : item.needs) {
      found.add({.user = {&item},
                 .needed = {inventory.item_of(needed)},
                 .reason = Reason::needs,
                 .strength = Strength::user,
                 .gate = Gate::start,
                 .rule = "unmet-need"});
    }
  }
}

}  // namespace

void infer(Inventory& inventory) {
  ContainerTexts texts;
  find_waits(inventory, texts);
  find_calls(inventory, texts);
  find_handling(inventory, texts);

  Dependencies found;
  for (const auto source :
       {sources::references, sources::permissions, sources::calls, sources::waits,
        sources::admission, sources::commands, sources::groundwork, read_hints}) {
    source(inventory, found);
  }
  sources::definitions(inventory, texts, found);
  sources::names(inventory, texts, found);
  // What a pre task takes for granted counts as if the chart had named it in `needs`.
  for (const Dependency& one : found.all) {
    if (one.reason == Reason::presumes && one.strength > Strength::habit &&
        one.user.item->usual_phase() == Phase::pre) {
      inventory.items[inventory.index_of(one.needed.item)].is_needed = true;
    }
  }
  inventory.dependencies = std::move(found);
}

}  // namespace hookfilter
