#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/process.hpp"
#include "cli/log.hpp"
#include "cluster/connection.hpp"
#include "manifest/pieces.hpp"
#include "run/release/record.hpp"

namespace hookfilter {

/// What a chart gets to see of its release.
struct RenderView {
  bool is_upgrade = false;
  std::string ns;                       ///< Empty leaves it to Helm.
  const Connection* cluster = nullptr;  ///< Without one, Helm stays offline.
};

/// The user's own Helm, 3 or 4, and one chart. Throws an Error with Helm's message if Helm fails.
class Helm {
 public:
  /// `arguments` are those of `helm template`. A file of values that can be read only once, such as
  /// stdin, is read now. Their confidential values are blanked in `log` from now on.
  Helm(std::vector<std::string> arguments, const Options& options, Log& log);

  /// What `helm template` prints, CRDs included, in `count` runs side by side.
  [[nodiscard]] std::vector<InputFile> render(const RenderView& view, std::size_t count);

  /// The values for the chart that may be passwords: those that are set on the command line, and
  /// those under a key that says so in a file.
  [[nodiscard]] std::vector<std::string> passwords() const;

  /// The name and the version of `chart`, which the arguments name.
  [[nodiscard]] ChartId identify(const std::string& chart);

 private:
  [[nodiscard]] Command template_command(const RenderView& view);
  [[nodiscard]] CommandResult run(Command command) const;
  [[nodiscard]] CommandResult run_template(Command command, const RenderView& view) const;
  /// The stdout of a command that has to succeed.
  std::string output_of(CommandResult result, std::string_view verb);

  Log& log_;
  std::string program_;
  std::vector<std::string> arguments_;
  std::map<std::size_t, std::string> streams_;  ///< The bytes of a file, by its argument's index.
  std::optional<bool> is_helm3_;
};

}  // namespace hookfilter
