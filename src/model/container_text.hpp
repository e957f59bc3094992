#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "manifest/script.hpp"
#include "model/inventory.hpp"

namespace hookfilter {

/// A text that the Pods of a workload can read.
struct ContainerText {
  enum class Form : std::uint8_t {
    command,
    script,  ///< A mounted file that the command runs, itself or through another.
    variable,
    file,  ///< Any other mounted file.
  };

  Form form = Form::command;
  const Container* container = nullptr;  ///< nullptr for a file.
  std::string_view name;                 ///< Of the variable or the file.
  std::string_view text;                 ///< It may be a Secret's, so no message may quote it.
  const Item* source = nullptr;          ///< The ConfigMap or Secret that holds it, if one does.

  [[nodiscard]] bool is_run() const { return form == Form::command || form == Form::script; }
  [[nodiscard]] bool is_of_init_container() const {
    return container != nullptr && container->is_init;
  }
  /// Where it is, for a message: "the variable DB_HOST of container app".
  [[nodiscard]] std::string place() const;
};

/// Lists the texts of workloads, without their comments. They point into it, and it parses each
/// source once.
class ContainerTexts {
 public:
  [[nodiscard]] std::vector<ContainerText> of(const Item& workload);

  /// The commands of a text that is run.
  [[nodiscard]] const ShellScript& script_of(const ContainerText& text);

  /// The values of a ConfigMap or a Secret, by key.
  using Data = std::map<std::string, std::string, std::less<>>;
  [[nodiscard]] const Data& data_of(const Item& source);

 private:
  void add_environment(const Item& workload, const Container& container,
                       std::vector<ContainerText>& texts);
  void add_files(const Item& workload, std::span<const Item* const> sources,
                 std::vector<ContainerText>& texts);

  std::unordered_map<const Item*, Data> data_;
  std::unordered_map<const char*, ShellScript> scripts_;  ///< Many Pods can share one.
};

/// The line of `text` that holds `word`, which is a part of it. A very long one is cut to the
/// word's surroundings.
[[nodiscard]] std::string_view line_around(std::string_view text, std::string_view word);

}  // namespace hookfilter
