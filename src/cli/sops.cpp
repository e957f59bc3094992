#include "cli/sops.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/process.hpp"
#include "base/text.hpp"
#include "generated/previous.hpp"
#include "manifest/compare.hpp"
#include "manifest/parse.hpp"
#include "manifest/read.hpp"

namespace hookfilter {
namespace {

using Roots = std::vector<NodePtr>;

/// `verb` is `encrypt` or `decrypt`. The name of the file picks the creation rule.
std::string run_sops(std::string_view verb, const InputFile& file) {
  const CommandResult result = run_command(
      {.arguments = {"sops", fmt::format("--{}", verb), "--input-type=yaml", "--output-type=yaml",
                     "--filename-override=" + file.name, "/dev/stdin"},
       .input = file.bytes,
       .environment = {"SOPS_DISABLE_VERSION_CHECK=1"}});
  if (result.status != 0) {
    throw Error(fmt::format("sops cannot {} {}, so nothing was written:\n{}", verb, file.name,
                            trim(result.err)));
  }
  return result.out;
}

Roots roots_in(const InputFile& file) {
  Roots roots;
  for (const Object& object : read_manifests(file).objects) {
    roots.push_back(parse(object.text).root);
  }
  return roots;
}

/// A field in which two files differ; empty if there is none. SOPS writes numbers its own way.
std::string first_difference(const Roots& a, const Roots& b) {
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    for (const auto& [path, before, after] : differences(a[i], b[i], Absence::removal)) {
      const auto is = [](const NodePtr& node, ScalarType type) {
        return node && node->is_scalar() && type_of(*node) == type;
      };
      if (!is(before, ScalarType::number) || !is(after, ScalarType::number)) {
        return fmt::format("{} of {}", path, describe(*a[i]).label());
      }
    }
  }
  return a.size() == b.size() ? "" : "the number of objects";
}

/// Throws an Error unless the creation rule has encrypted what it should.
void check_coverage(const InputFile& encrypted, const Roots& clear, bool is_for_flux) {
  const auto refuse = [&](std::string_view fault) {
    throw Error(fmt::format(
        "the rule of .sops.yaml for {} {}, so nothing was written\ngive it encrypted_regex: "
        "^(data|stringData)$",
        encrypted.name, fault));
  };
  const Roots roots = roots_in(encrypted);
  for (std::size_t i = 0; i < std::min(roots.size(), clear.size()); ++i) {
    const Object object = describe(*clear[i]);
    if (is_for_flux && describe(*roots[i]).label() != object.label()) {
      refuse("encrypts kinds or names, which Flux has to read");
    }
    for (const char* field : {"data", "stringData"}) {
      for (const Entry& entry : (*roots[i])[field].entries) {
        const std::string_view value = entry.value->string();
        if (object.is_secret() && !value.empty() && !value.starts_with("ENC[")) {
          refuse(fmt::format("leaves {} ({}) in the clear", object.label(), entry.key->text));
        }
      }
    }
  }
}

}  // namespace

std::string Sops::open(const InputFile& file) {
  if (!is_encrypted(file, input_)) {
    return file.bytes;
  }
  Opened& opened = opened_[file.name];
  if (opened.encrypted != file.bytes) {
    opened = {file.bytes, run_sops("decrypt", file)};
  }
  return opened.clear;
}

std::string Sops::seal(const InputFile& file, bool is_for_flux) {
  if (!contains(file.bytes, "Secret") ||
      std::ranges::none_of(read_manifests(file).objects, &Object::is_secret)) {
    return file.bytes;
  }
  const Roots roots = roots_in(file);
  const auto last = opened_.find(file.name);
  const auto is_last = [&](const Roots& now) {
    return last != opened_.end() &&
           std::ranges::equal(
               now, roots_in({file.name, last->second.clear}),
               [](const NodePtr& a, const NodePtr& b) { return canonical(*a) == canonical(*b); });
  };
  if (is_last(roots)) {
    return last->second.encrypted;
  }
  const InputFile encrypted{file.name, run_sops("encrypt", file)};
  check_coverage(encrypted, roots, is_for_flux);
  // This also shows that the next run will have a key.
  const Roots decrypted = roots_in({file.name, run_sops("decrypt", encrypted)});
  if (const std::string field = first_difference(roots, decrypted); !field.empty()) {
    throw Error(
        fmt::format("sops would change {} in {}, so nothing was written\nquote that value in the "
                    "chart, or keep the Secrets in files of their own with `split --per-object`",
                    field, file.name));
  }
  return is_last(decrypted) ? last->second.encrypted : encrypted.bytes;
}

}  // namespace hookfilter
