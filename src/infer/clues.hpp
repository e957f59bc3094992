#pragma once

#include "model/container_text.hpp"

// Manifests never say outright what a container waits for or calls. These read it from commands,
// variables and mounted files, in the namespace that a name implies. A name means an object of
// the same chart if there is one.
namespace hookfilter {

/// Fills in the `waits` and the `creates` of each workload.
void find_waits(Inventory& inventory, ContainerTexts& texts);

/// Fills in the `calls` of each workload, and the `backends` of each Service.
void find_calls(Inventory& inventory, ContainerTexts& texts);

/// Fills in what each workload `handles`.
void find_handling(Inventory& inventory, ContainerTexts& texts);

/// Whether the name or the command of one of a task's containers speaks of a migration. Init
/// containers do not count, since those usually wait for another task's migration.
[[nodiscard]] bool command_migrates(const Object& task);

/// Whether that holds, or the task's own name speaks of a migration.
[[nodiscard]] bool migrates(const Object& task);

/// Whether it migrates, or is named after a database.
[[nodiscard]] bool works_on_database(const Object& task);

/// Whether it has kubectl start the work of a CronJob.
[[nodiscard]] bool starts_cron_job(const Object& task);

/// Whether its name or its program says that it saves a copy of data.
[[nodiscard]] bool backs_up(const Object& task);

/// Whether the two run an image of the same repository.
[[nodiscard]] bool share_an_image(const Object& a, const Object& b);

/// Whether it is a StatefulSet, or mounts a claim.
[[nodiscard]] bool keeps_state(const Object& workload);

/// Whether its name ends in a word such as db or cache.
[[nodiscard]] bool is_named_as_store(const Object& object);

/// Whether `task` looks like the step that makes a new `server` usable: it runs the server's own
/// image, and its name or its first argument is init or bootstrap.
[[nodiscard]] bool initialises(const Object& task, const Object& server);

/// Adds a group of a Service and its backends, which each have to get as far as `until`.
[[nodiscard]] Party service_group(const Item& service, Until until, Dependencies& found);

}  // namespace hookfilter
