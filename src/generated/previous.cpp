#include "generated/previous.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "generated/parts.hpp"
#include "manifest/parse.hpp"
#include "manifest/read.hpp"
#include "manifest/secret.hpp"
#include "model/keys.hpp"

namespace hookfilter {
namespace {

constexpr std::size_t kHashSize = 8;

/// How each value starts that SOPS has encrypted.
constexpr std::string_view kCipherText = "ENC[AES256_GCM,";

constexpr std::string_view kDecryptFirst =
    "hookfilter needs the previous values in clear, so add --sops if it is SOPS, or else decrypt "
    "the file before the run";

/// `name` without the hash that a rule may have added to it.
std::string_view without_hash(std::string_view name) {
  const std::size_t dash = name.find_last_not_of("0123456789abcdef");
  const bool has_hash =
      dash != std::string_view::npos && name[dash] == '-' && name.size() == dash + 1 + kHashSize;
  return has_hash ? name.substr(0, dash) : name;
}

/// Whether a rule may have made `name` out of `rendered`.
bool is_derived(std::string_view name, std::string_view rendered) {
  const std::string_view stem = without_hash(name);
  return stem != name && rendered.starts_with(stem) &&
         (stem.size() >= kShortestCut ||
          rendered.find_first_not_of("-.", stem.size()) == std::string_view::npos);
}

bool is_marked_as_hook(const Object& object) {
  return object.annotation(keys::kHelmHook) || object.annotation(keys::kHook) ||
         object.annotation(keys::kArgoHook);
}

/// Whether the object has the metadata of SOPS, or is a Secret with an encrypted value.
bool has_sops(const Object& object) {
  if (!contains(object.text, kCipherText)) {
    return false;
  }
  const NodePtr root = parse(object.text).root;
  const auto is_cipher = [](std::string_view value) { return value.starts_with(kCipherText); };
  return (*root)["sops"].is_mapping() ||
         (object.is_secret() && std::ranges::any_of(secret_values(*root), is_cipher));
}

}  // namespace

std::string former_name(const GeneratedValue& name, const Object& previous) {
  const std::string_view written = previous.annotation(kRenderedNameKey).value_or(previous.name);
  const std::string_view former =
      written.size() > name.text().size() ? without_hash(written) : written;
  if (former.size() != name.text().size()) {
    return "";
  }
  std::string_view rest = former;
  for (const Part& part : parts_of(name.texts, {})) {
    const std::string_view old = rest.substr(0, part.text().size());
    const auto is_alike = [&](char a, char b) {
      return part.is_fixed() ? a == b : is_alphanumeric(a) == is_alphanumeric(b);
    };
    if (!std::ranges::equal(old, part.text(), is_alike)) {
      return "";
    }
    rest.remove_prefix(old.size());
  }
  return std::string(former);
}

Previous::Previous(std::string ns, const Inventory& input) : input_(input), ns_(std::move(ns)) {
  for (const Item& item : input.items) {
    fixed_names_.insert(item.object.label());
  }
}

bool is_encrypted(const InputFile& file, const Inventory& input) {
  if (!contains(file.bytes, kCipherText)) {
    return false;
  }
  const auto came_encrypted = [&](const Object& object) {
    return object.kind == "SopsSecret" || std::ranges::any_of(input.items, [&](const Item& item) {
             return item.object.label() == object.label() && has_sops(item.object);
           });
  };
  try {
    return std::ranges::any_of(read_manifests(file).objects, [&](const Object& object) {
      return has_sops(object) && !came_encrypted(object);
    });
  } catch (const Error&) {
    return true;  // SOPS has wrapped the whole file.
  }
}

void Previous::add_file(InputFile file, Extent extent) {
  if (is_encrypted(file, input_)) {
    throw Error(fmt::format("{} is encrypted with SOPS; {}", file.name, kDecryptFirst));
  }
  has_files_ = true;
  if (!file.bytes.empty() && !file.bytes.ends_with('\n')) {
    cut_file_ = file.name;
  }
  std::vector<Object> objects;
  try {
    objects = read_manifests(std::move(file)).objects;
  } catch (const Error& error) {
    throw Error(fmt::format("{}\nthe previous output cannot be read; is it encrypted? {}",
                            error.what(), kDecryptFirst));
  }
  std::erase_if(objects, [&](const Object& object) {
    return extent == Extent::secrets && !object.kind.ends_with("Secret");
  });
  for (Object& object : objects) {
    NodePtr root = parse(object.text).root;
    add({std::move(object), std::move(root)});
  }
}

void Previous::add(PreviousObject previous) {
  auto& of_kind = objects_[previous.object.kind];
  const std::string name = previous.object.given_name();
  of_kind.emplace(name, std::move(previous));
}

const PreviousObject* Previous::find(const Item& item, const GeneratedValue* name) const {
  const Object& object = item.object;
  const auto is_former_name = [&](const Object& other) {
    return !former_name(*name, other).empty() &&
           (other.name == object.name || !fixed_names_.contains(other.label()));
  };
  const auto candidates = [&](const std::string& kind) {
    std::vector<const PreviousObject*> found;
    const auto of_kind = objects_.find(kind);
    if (of_kind == objects_.end()) {
      return found;
    }
    const bool may_be_renamed = name != nullptr || item.is_task() || object.name.empty();
    auto [next, end] = may_be_renamed ? std::pair(of_kind->second.begin(), of_kind->second.end())
                                      : of_kind->second.equal_range(object.name);
    for (; next != end; ++next) {
      const Object& other = next->second.object;
      const bool has_name = name != nullptr ? is_former_name(other)
                                            : other.given_name() == object.given_name() ||
                                                  is_derived(other.name, item.stable_name());
      if (has_name && (!item.is_namespaced || may_share_namespace(other, object, ns_))) {
        found.push_back(&next->second);
      }
    }
    return found;
  };

  std::vector<const PreviousObject*> found = candidates(object.kind);
  std::erase_if(found, [&](const auto* other) { return other->object.group() != object.group(); });
  if (found.empty() && object.is_secret()) {
    if (const auto sealed = candidates("SealedSecret"); !sealed.empty()) {
      throw Error(fmt::format("{}: {} is encrypted as a SealedSecret; {}",
                              sealed.front()->object.location.str(), object.label(),
                              kDecryptFirst));
    }
  }
  if (found.empty()) {
    return nullptr;
  }
  // Several may fit: a hook and an ordinary object can share a name, and the cluster may still have
  // the task of each earlier run.
  return *std::ranges::max_element(found, {}, [&](const PreviousObject* other) {
    return std::tuple(
        other->object.namespace_or(ns_) == object.namespace_or(ns_),
        object.is_secret() && secret_data(*other->root) == secret_data(*parse(object.text).root),
        other->object.location.source == object.location.source,
        is_marked_as_hook(other->object) == is_marked_as_hook(object),
        (*other->root)["metadata"]["creationTimestamp"].text);
  });
}

}  // namespace hookfilter
