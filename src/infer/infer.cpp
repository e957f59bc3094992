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

  Dependencies found;
  for (const auto source :
       {sources::references, sources::permissions, sources::calls, sources::waits,
        sources::admission, sources::definitions, sources::names, read_hints}) {
    source(inventory, found);
  }
  sources::commands(inventory, texts, found);
  inventory.dependencies = std::move(found);
}

}  // namespace hookfilter
