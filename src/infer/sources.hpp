#pragma once

#include "model/container_text.hpp"
#include "model/inventory.hpp"

/// The sources of evidence, each in the file of its name. None reads what another has found.
namespace hookfilter::sources {

/// What a manifest names in its fields.
void references(const Inventory& inventory, Dependencies& found);

/// What RBAC grants: the bindings of an account, what a Pod may read, and who operates a kind.
void permissions(const Inventory& inventory, Dependencies& found);

/// The Services that a Pod connects to.
void calls(const Inventory& inventory, Dependencies& found);

/// The Jobs and tasks that a Pod waits for.
void waits(const Inventory& inventory, Dependencies& found);

/// The objects that a command gives to kubectl.
void commands(const Inventory& inventory, Dependencies& found);

/// The webhooks and APIServices that have to accept an object.
void admission(const Inventory& inventory, Dependencies& found);

/// What creates a CRD at run time.
void definitions(const Inventory& inventory, ContainerTexts& texts, Dependencies& found);

/// What a pre task is likely to take for granted.
void groundwork(const Inventory& inventory, Dependencies& found);

/// What the names of post tasks suggest.
void names(const Inventory& inventory, ContainerTexts& texts, Dependencies& found);

}  // namespace hookfilter::sources
