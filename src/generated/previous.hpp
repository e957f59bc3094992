#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "generated/renders.hpp"
#include "manifest/pieces.hpp"
#include "model/inventory.hpp"

namespace hookfilter {

/// To make room for a hash, a rule may cut a name, but to no less than this.
constexpr std::size_t kShortestCut = 48;

/// On a task whose generated name a rule may cut short: the whole of that name.
constexpr std::string_view kRenderedNameKey = "hookfilter/rendered-name";

/// An object as the last run wrote it, or as the cluster has it.
struct PreviousObject {
  Object object;  ///< Without a text if it is from the cluster.
  NodePtr root;
  std::set<std::string> foreign_keys;  ///< Those of its data that someone else has added.
  std::string written;  ///< When a run last changed it in the cluster, as RFC 3339; or empty.

  [[nodiscard]] bool is_live() const { return object.text.empty(); }
};

/// All that the last run has left.
class Previous {
 public:
  enum class Extent : std::uint8_t { everything, secrets };

  /// `ns` is that of objects that name none, or empty if it is unknown. `input` is the new render.
  Previous(std::string ns, const Inventory& input);

  /// Adds the objects of an earlier output. Throws an Error if it is encrypted, or is not
  /// manifests.
  void add_file(InputFile file, Extent extent = Extent::everything);
  void add(PreviousObject previous);

  /// What `item` was, or nullptr. `name` is its name if that is generated. Throws an Error if a
  /// Secret has been sealed since.
  [[nodiscard]] const PreviousObject* find(const Item& item, const GeneratedValue* name) const;

  /// Whether there was a last output, even an empty one.
  [[nodiscard]] bool exists() const { return has_files_ || !objects_.empty(); }
  /// A file that ends in the middle of a line, as none that we write does; empty if there is none.
  [[nodiscard]] const std::string& cut_file() const { return cut_file_; }

 private:
  bool has_files_ = false;
  std::string cut_file_;
  const Inventory& input_;
  std::string ns_;
  std::set<std::string> fixed_names_;  ///< The labels in the input. None is a former random name.
  /// By kind, and then by name.
  std::map<std::string, std::multimap<std::string, PreviousObject>> objects_;
};

/// Whether someone has encrypted an earlier output with SOPS. What `input` itself has in that form
/// does not count.
[[nodiscard]] bool is_encrypted(const InputFile& file, const Inventory& input);

/// What the generated `name` was when `previous` was rendered; empty if it cannot have been that.
[[nodiscard]] std::string former_name(const GeneratedValue& name, const Object& previous);

}  // namespace hookfilter
