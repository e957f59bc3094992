#include "output/writer.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/output.hpp"

namespace hookfilter {
namespace {

using Action = FileChange::Action;

/// Its files have no extension, so that a directory scan skips what a kill leaves behind.
constexpr std::string_view kStaging = ".hookfilter-staging";

std::string staged(std::size_t index) { return fmt::format("{}/{}", kStaging, index); }

Ledger read_ledger(const Directory& directory) {
  const std::string name(kLedgerName);
  if (directory.look(name) == Directory::Found::other) {
    throw Error(fmt::format("{} is a link or a folder; move it away", directory.name_of(name)));
  }
  const auto text = directory.read(name);
  return text ? parse_ledger(*text, directory.name_of(name)) : Ledger{};
}

/// Whether a tree of `owner` takes the place of one of `other`.
bool replaces(const std::string& owner, const std::string& other) {
  return owner.empty() || other.empty() || owner == other;
}

std::set<std::string> paths_replaced_by(const std::string& owner, const Ledger& ledger) {
  std::set<std::string> replaced;
  for (const auto& [other, paths] : ledger) {
    if (replaces(owner, other)) {
      replaced.insert(paths.begin(), paths.end());
    }
  }
  return replaced;
}

Action action_for(const Directory& directory, const File& file, bool is_listed) {
  switch (directory.look(file.path)) {
    case Directory::Found::nothing:
      return Action::create;
    case Directory::Found::other:
      throw Error(fmt::format(
          "cannot write {}: a link or something else that hookfilter did not write is in the way",
          directory.name_of(file.path)));
    case Directory::Found::file:
      break;
  }
  if (!is_listed && !file.is_merged) {
    throw Error(fmt::format(
        "{} exists, and hookfilter did not write it; move it away or choose another directory",
        directory.name_of(file.path)));
  }
  const bool is_exposed = file.holds_secrets && !directory.is_private(file.path);
  return !is_exposed && directory.read(file.path) == file.content ? Action::keep : Action::replace;
}

/// Removes the numbered files of this run or of a killed one.
void clear_staging(Directory& directory) {
  if (directory.look(staged(0)) == Directory::Found::other) {
    throw Error(fmt::format("{} is in the way", directory.name_of(std::string(kStaging))));
  }
  std::error_code missing;
  for (const auto& entry :
       std::filesystem::directory_iterator(directory.name_of(std::string(kStaging)), missing)) {
    const std::string name = entry.path().filename();
    if (name.find_first_not_of("0123456789") == std::string::npos) {
      directory.remove(fmt::format("{}/{}", kStaging, name));
    }
  }
  directory.remove_empty_folders_of(staged(0));
}

bool is_written(const FileChange& change) {
  return change.action == Action::create || change.action == Action::replace;
}

/// Does all that takes disk space. File i is staged as i, and the two ledgers follow.
void stage(Directory& directory, const Update& update) {
  const std::size_t count = update.changes.size();
  directory.make_folders_for(staged(0));
  for (std::size_t i = 0; i < count; ++i) {
    if (const FileChange& change = update.changes[i]; is_written(change)) {
      directory.write(staged(i), change.file->content,
                      change.file->holds_secrets ? S_IRUSR | S_IWUSR : DEFFILEMODE);
    }
  }
  directory.write(staged(count), ledger_text(update.during), DEFFILEMODE);
  directory.write(staged(count + 1), ledger_text(update.after), DEFFILEMODE);
  for (const FileChange& change : update.changes) {
    if (change.action == Action::create) {
      directory.make_folders_for(change.path);
    }
  }
}

}  // namespace

std::set<std::string> owned_paths(const Directory& directory, const std::string& owner) {
  return paths_replaced_by(owner, read_ledger(directory));
}

Update prepare_update(const Directory& directory, const Tree& tree) {
  Update update{.during = read_ledger(directory)};
  std::set<std::string> ours = paths_replaced_by(tree.owner, update.during);
  update.after = update.during;
  std::erase_if(update.after, [&](const auto& entry) { return replaces(tree.owner, entry.first); });
  for (const File& file : tree.files) {
    update.changes.push_back(
        {file.path, action_for(directory, file, ours.erase(file.path) > 0), &file});
    for (Ledger* ledger : {&update.during, &update.after}) {
      if (!file.is_shared) {
        (*ledger)[tree.owner].insert(file.path);
        continue;
      }
      for (auto& [owner, paths] : *ledger) {
        paths.erase(file.path);
      }
    }
  }
  for (const std::string& path : ours) {
    if (directory.look(path) == Directory::Found::file) {
      update.changes.push_back({path, Action::remove});
    }
  }
  std::ranges::sort(update.changes, {}, &FileChange::path);
  return update;
}

void carry_out(Directory& directory, const Update& update) {
  const SignalsDeferred deferred;  // The staged files hold Secrets too.
  clear_staging(directory);
  try {
    stage(directory, update);
  } catch (...) {
    clear_staging(directory);
    for (const FileChange& change : update.changes) {
      if (change.action == Action::create) {
        directory.remove_empty_folders_of(change.path);
      }
    }
    throw;
  }

  const std::size_t count = update.changes.size();
  directory.rename(staged(count), std::string(kLedgerName));
  for (std::size_t i = 0; i < count; ++i) {
    if (is_written(update.changes[i])) {
      directory.rename(staged(i), update.changes[i].path);
    }
  }
  for (const FileChange& change : update.changes) {
    if (change.action == Action::remove) {
      directory.remove(change.path);
    }
  }
  directory.rename(staged(count + 1), std::string(kLedgerName));
  clear_staging(directory);
}

}  // namespace hookfilter
