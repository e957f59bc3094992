#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "manifest/spec.hpp"

namespace hookfilter {

/// The annotation in which Helm 4 tells a post-renderer the template of an object.
constexpr std::string_view kHelmFilenameKey = "postrenderer.helm.sh/postrender-filename";

/// With the value `keep`, Helm deletes the object neither at an uninstall nor when it is dropped.
constexpr std::string_view kResourcePolicyKey = "helm.sh/resource-policy";

struct Location {
  std::string file;
  std::size_t line = 0;      ///< One-based, within the file.
  std::string source;        ///< The chart template that rendered it, if known.
  bool is_vendored = false;  ///< That file names a source of its own, outside the chart.

  /// "file:line", then " (source)" if that is known.
  [[nodiscard]] std::string str() const;
  /// The source if that is known, and else "file:line".
  [[nodiscard]] std::string brief() const { return source.empty() ? str() : source; }
};

/// One Kubernetes object: its text, and the few facts that planning needs.
struct Object {
  std::shared_ptr<const std::string> storage;  ///< Keeps `text` alive; most objects share it.
  std::string_view text;                       ///< One document without markers.
  /// A part of `text` that is a document of its own and holds all of `metadata`, so annotating a
  /// large object parses only a few lines again.
  std::string_view metadata_text;
  Location location;

  std::string api_version;
  std::string kind;
  std::string ns;    ///< As written, so possibly empty.
  std::string name;  ///< Empty if there is only a `generate_name`.
  std::string generate_name;
  std::vector<std::pair<std::string, std::string>> annotations;
  std::string repeated_key;  ///< The first key that one of its mappings has twice, if any.
  Kind traits;
  Spec spec;

  [[nodiscard]] std::string_view group() const;
  [[nodiscard]] std::optional<std::string_view> annotation(std::string_view key) const;

  /// The name, or else the prefix of the name to be generated.
  [[nodiscard]] const std::string& given_name() const {
    return name.empty() ? generate_name : name;
  }
  [[nodiscard]] std::string_view namespace_or(std::string_view usual) const {
    return ns.empty() ? usual : ns;
  }
  /// "Kind/name".
  [[nodiscard]] std::string label() const { return kind + "/" + given_name(); }

  [[nodiscard]] bool is(std::string_view api_group, std::string_view api_kind) const {
    return kind == api_kind && group() == api_group;
  }
  [[nodiscard]] bool is_job() const { return is("batch", "Job"); }
  [[nodiscard]] bool is_pod() const { return is("", "Pod"); }
  [[nodiscard]] bool is_secret() const { return is("", "Secret"); }
  [[nodiscard]] bool is_config_map() const { return is("", "ConfigMap"); }
  [[nodiscard]] bool holds_values() const { return is_config_map() || is_secret(); }
  [[nodiscard]] bool is_binding() const {
    return kind.ends_with("Binding") && group() == kRbacGroup;
  }
  [[nodiscard]] bool is_service() const { return is("", "Service"); }
  [[nodiscard]] bool is_webhook_configuration() const {
    return kind.ends_with("WebhookConfiguration") && group() == kAdmissionGroup;
  }
  [[nodiscard]] bool is_api_service() const { return is("apiregistration.k8s.io", "APIService"); }
  /// Whether the API server sends requests where it says, and fails them if nothing answers there.
  [[nodiscard]] bool is_admission_backend() const {
    return is_webhook_configuration() || is_api_service();
  }
  [[nodiscard]] bool is_custom_resource() const { return is_custom_group(group()); }
  [[nodiscard]] bool is_claim() const { return is("", "PersistentVolumeClaim"); }
  [[nodiscard]] bool is_namespace() const { return is("", "Namespace"); }
  [[nodiscard]] bool is_crd() const {
    return is("apiextensions.k8s.io", "CustomResourceDefinition");
  }
  /// Whether it belongs to the setup phase.
  [[nodiscard]] bool is_setup() const { return traits.nature == Kind::Nature::container; }
  /// Whether deleting it destroys more than applying it again can restore.
  [[nodiscard]] bool holds_data() const {
    return is_setup() || traits.nature == Kind::Nature::storage ||
           traits.nature == Kind::Nature::database;
  }
  /// Whether it holds data, or is of a kind of which that is not known.
  [[nodiscard]] bool may_hold_data() const { return !traits.is_disposable; }
  [[nodiscard]] bool is_active() const {
    return traits.nature == Kind::Nature::active || traits.nature == Kind::Nature::database;
  }
  /// Whether it is a Job, a Pod, or of a custom kind that ends as they do.
  [[nodiscard]] bool runs_to_completion() const;
  /// Whether nothing is known about what it needs or makes, not even that its kind is common.
  [[nodiscard]] bool is_of_unknown_kind() const;
  /// Whether it works only once what it names works too. That is all but a mere link, such as a
  /// binding or a claim.
  [[nodiscard]] bool is_user() const { return spec.is_workload() || traits.custom != nullptr; }
  /// Whether a task might call it, or something that it starts.
  [[nodiscard]] bool may_be_called() const { return is_active() || spec.leads_outside; }
  /// Whether the chart asks that it survive an uninstall.
  [[nodiscard]] bool is_kept() const;
};

/// Whether two objects can be in one namespace. `ns` is that of objects that name none, or empty if
/// it is unknown.
[[nodiscard]] bool may_share_namespace(const Object& a, const Object& b, std::string_view ns);

/// The object that `root` describes, without its text and location. Throws SyntaxError.
[[nodiscard]] Object describe(const Node& root);

/// Reads `object` again, as `row` says. The row must outlive it.
void describe_again(Object& object, const CustomKind& row);

}  // namespace hookfilter
