#pragma once

#include "plan/passages.hpp"

// Manifests never say outright what a container waits for or calls. These read it from commands,
// variables and mounted files, and only within the chart and the namespace that a name implies.
namespace hookfilter {

/// Fills in the `waits` and the `creates` of each workload.
void find_waits(Inventory& inventory, Passages& passages);

/// Fills in the `calls` of each workload, and the `backends` of each Service that is called.
void find_calls(Inventory& inventory, Passages& passages);

/// Whether the name or the command of one of a task's containers speaks of a migration. Init
/// containers do not count, since those usually wait for another task's migration.
[[nodiscard]] bool command_migrates(const Object& task);

/// Whether that holds, or the task's own name speaks of a migration.
[[nodiscard]] bool migrates(const Object& task);

/// Whether it migrates, or is named after a database.
[[nodiscard]] bool works_on_database(const Object& task);

/// Whether the two run an image of the same repository.
[[nodiscard]] bool share_an_image(const Object& a, const Object& b);

}  // namespace hookfilter
