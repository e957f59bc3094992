#pragma once

#include <map>
#include <string>

#include "manifest/pieces.hpp"
#include "model/inventory.hpp"

namespace hookfilter {

/// The user's own `sops`, under their `.sops.yaml`. Clear text reaches it only through pipes.
/// Throws an Error with its message if it fails.
class Sops {
 public:
  /// `input` must outlive this. What it has in encrypted form is left alone.
  explicit Sops(const Inventory& input) : input_(input) {}

  /// The text of a file of the last output, decrypted if it is encrypted.
  [[nodiscard]] std::string open(const InputFile& file);

  /// What to write for `file`: its text if it holds no Secret, the bytes that `open` was given if
  /// they mean the same, and else its text encrypted. With `is_for_flux`, only values may be that.
  [[nodiscard]] std::string seal(const InputFile& file, bool is_for_flux);

 private:
  struct Opened {
    std::string encrypted;
    std::string clear;
  };

  const Inventory& input_;
  std::map<std::string, Opened> opened_;  ///< By the file's name.
};

}  // namespace hookfilter
