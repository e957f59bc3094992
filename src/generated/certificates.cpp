#include "generated/certificates.hpp"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <memory>
#include <numeric>

#include "base/crypto.hpp"

namespace hookfilter {
namespace {

using namespace std::chrono_literals;
using std::chrono::seconds;

/// A block as libcrypto reads it. Both are nullptr if it cannot.
struct Credential {
  std::shared_ptr<X509> certificate;
  std::shared_ptr<EVP_PKEY> key;  ///< That of the certificate, if it is one.
};

Credential read_credential(const std::string& pem) {
  const auto read = [&](auto reader) {
    const std::shared_ptr<BIO> input(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())),
                                     BIO_free);
    // Without this callback, an encrypted key would make libcrypto ask on the terminal.
    return reader(input.get(), nullptr, [](char*, int, int, void*) { return -1; }, nullptr);
  };
  if (X509* certificate = read(PEM_read_bio_X509)) {
    return {{certificate, X509_free}, {X509_get_pubkey(certificate), EVP_PKEY_free}};
  }
  EVP_PKEY* key = read(PEM_read_bio_PrivateKey);
  return {nullptr, {key != nullptr ? key : read(PEM_read_bio_PUBKEY), EVP_PKEY_free}};
}

bool have_same_key(const Credential& a, const Credential& b) {
  return a.key && b.key && EVP_PKEY_eq(a.key.get(), b.key.get()) == 1;
}

bool has_signed(const Credential& issuer, const Credential& subject) {
  return issuer.certificate && subject.certificate &&
         X509_NAME_cmp(X509_get_subject_name(issuer.certificate.get()),
                       X509_get_issuer_name(subject.certificate.get())) == 0 &&
         X509_verify(subject.certificate.get(), issuer.key.get()) == 1;
}

bool have_same_names(X509* a, X509* b) {
  const auto alternatives = [](X509* certificate) -> const ASN1_OCTET_STRING* {
    const int index = X509_get_ext_by_NID(certificate, NID_subject_alt_name, -1);
    return index < 0 ? nullptr : X509_EXTENSION_get_data(X509_get_ext(certificate, index));
  };
  const ASN1_OCTET_STRING* ours = alternatives(a);
  const ASN1_OCTET_STRING* theirs = alternatives(b);
  return X509_subject_name_cmp(a, b) == 0 && X509_issuer_name_cmp(a, b) == 0 &&
         (ours == nullptr || theirs == nullptr ? ours == theirs
                                               : ASN1_OCTET_STRING_cmp(ours, theirs) == 0);
}

/// `from` is nullptr for now.
seconds time_until_end(const ASN1_TIME* from, const X509* certificate) {
  int days = 0;
  int rest = 0;
  ASN1_TIME_diff(&days, &rest, from, X509_get0_notAfter(certificate));
  return days * 24h + seconds(rest);
}

seconds lifetime_of(const X509* certificate) {
  return time_until_end(X509_get0_notBefore(certificate), certificate);
}

/// Why one block cannot stay, whatever the others are.
std::string own_cause(const PemVersions& block, const Credential& now, const Credential& before) {
  if (block.is_rotated) {
    return std::string(kRotatedCause);
  }
  if (block.former.empty() || (now.key && !before.key)) {
    return "a part of it is missing";
  }
  if (!now.certificate) {
    return "";
  }
  X509* old = before.certificate.get();
  if (old == nullptr || !have_same_names(now.certificate.get(), old)) {
    return "its names have changed";
  }
  const seconds margin = std::clamp<seconds>(lifetime_of(old) / 3, 24h, 30 * 24h);
  if (time_until_end(nullptr, old) <= margin) {
    return "it has expired, or is about to";
  }
  return abs(lifetime_of(old) - lifetime_of(now.certificate.get())) > 1h
             ? "its lifetime has changed"
             : "";
}

}  // namespace

std::vector<std::string> renewal_causes(std::span<const PemVersions> blocks,
                                        std::span<const std::string> given) {
  start_libcrypto();
  std::vector<Credential> now;
  std::vector<Credential> before;
  std::vector<std::string> causes;
  for (const PemVersions& block : blocks) {
    now.push_back(read_credential(block.rendered));
    before.push_back(read_credential(block.former));
    causes.push_back(own_cause(block, now.back(), before.back()));
  }
  std::vector<Credential> issuers;
  std::ranges::transform(given, std::back_inserter(issuers), read_credential);

  std::vector<std::size_t> groups(blocks.size());
  std::iota(groups.begin(), groups.end(), 0);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    bool is_consistent = std::ranges::all_of(issuers, [&](const Credential& issuer) {
      return !has_signed(issuer, now[i]) || has_signed(issuer, before[i]);
    });
    for (std::size_t j = 0; j < blocks.size(); ++j) {
      for (const auto are_related : {have_same_key, has_signed}) {
        if (i != j && are_related(now[j], now[i])) {
          std::ranges::replace(groups, std::size_t{groups[j]}, std::size_t{groups[i]});
          is_consistent &= blocks[j].former.empty() || are_related(before[j], before[i]);
        }
      }
    }
    if (!is_consistent && causes[i].empty()) {
      causes[i] = "its parts do not match";
    }
  }

  // A group without any previous block is new, so it has no cause to be renewed.
  std::map<std::size_t, std::string> by_group;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (!blocks[i].former.empty()) {
      by_group.try_emplace(groups[i]);
    }
  }
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const auto group = by_group.find(groups[i]);
    if (group != by_group.end() && (group->second.empty() || blocks[i].is_rotated)) {
      group->second = causes[i];
    }
  }
  std::ranges::transform(groups, causes.begin(),
                         [&](std::size_t group) { return by_group[group]; });
  return causes;
}

}  // namespace hookfilter
