#include "cluster/connection.hpp"

#include <fmt/format.h>

#include <array>

#include "base/file.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "manifest/read.hpp"

namespace hookfilter {
namespace {

constexpr std::array kHelmOverrides{
    std::pair{"HELM_KUBEAPISERVER", "--kube-apiserver"},
    std::pair{"HELM_KUBETOKEN", "--kube-token"},
    std::pair{"HELM_KUBEASUSER", "--kube-as-user"},
    std::pair{"HELM_KUBEASGROUPS", "--kube-as-group"},
    std::pair{"HELM_KUBECAFILE", "--kube-ca-file"},
    std::pair{"HELM_KUBETLS_SERVER_NAME", "--kube-tls-server-name"},
    std::pair{"HELM_KUBEINSECURE_SKIP_TLS_VERIFY", "--kube-insecure-skip-tls-verify"},
};

const Node& first_of(const Node& list) {
  return list.items.empty() ? list["none"] : *list.items.front();
}

/// In a Pod without a kubeconfig, kubectl uses the Pod's ServiceAccount.
Connection in_cluster(Connection connection) {
  connection.server = "the cluster of this Pod";
  if (connection.ns.empty()) {
    connection.ns = trim(
        read_file("/var/run/secrets/kubernetes.io/serviceaccount/namespace", 4096).value_or(""));
  }
  return connection;
}

}  // namespace

std::vector<std::string> Connection::command() const {
  std::vector<std::string> words{program};
  if (!kubeconfig.empty()) {
    words.push_back("--kubeconfig=" + kubeconfig);
  }
  if (!context.empty()) {
    words.push_back("--context=" + context);
  }
  return words;
}

Connection from_environment(Connection connection) {
  for (const auto& [variable, flag] : kHelmOverrides) {
    if (const std::string value = environment(variable); !value.empty() && value != "false") {
      throw Error(
          fmt::format("{} (Helm's {}) is set, but kubectl would ignore it and might reach "
                      "another cluster; put it in a kubeconfig context instead",
                      variable, flag));
    }
  }
  if (const std::string context = environment("HELM_KUBECONTEXT"); !context.empty()) {
    if (!connection.context.empty() && connection.context != context) {
      throw Error(fmt::format(
          "--context names '{}' but HELM_KUBECONTEXT (Helm's --kube-context) names '{}'",
          connection.context, context));
    }
    connection.context = context;
  }
  if (const std::string program = environment("KUBECTL"); !program.empty()) {
    connection.program = program;
  }
  return connection;
}

Connection pinned(Connection connection) {
  std::vector<std::string> words = connection.command();
  words.insert(words.end(), {"config", "view", "--minify", "--output=json"});
  // A kuberc could add flags that change what is printed.
  const CommandResult result =
      run_command({.arguments = words, .input = "", .environment = {"KUBERC=off"}});
  if (result.status != 0) {
    if (connection.command().size() == 1 && !environment("KUBERNETES_SERVICE_HOST").empty()) {
      return in_cluster(std::move(connection));
    }
    throw Error(fmt::format("kubectl has no context to use: {}", trim(result.err)));
  }
  const NodePtr config = read_document({"the output of `kubectl config view`", result.out}).first;
  const Node& context = first_of((*config)["contexts"]);
  if (connection.context.empty()) {
    connection.context = context["name"].string();
  }
  if (connection.ns.empty()) {
    connection.ns = context["context"]["namespace"].string();
  }
  connection.ns = connection.ns.empty() ? "default" : connection.ns;
  connection.server = first_of((*config)["clusters"])["cluster"]["server"].string();
  const Node& plugin = first_of((*config)["users"])["user"]["exec"];
  connection.has_credential_plugin = plugin.is_mapping();
  connection.plugin_may_prompt = plugin.is_mapping() && plugin["interactiveMode"].text != "Never";
  return connection;
}

}  // namespace hookfilter
