#include "generated/keep.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "generated/certificates.hpp"
#include "generated/givens.hpp"
#include "generated/succession.hpp"
#include "manifest/edit.hpp"
#include "manifest/read.hpp"

namespace hookfilter {
namespace {

/// Whether the value is there to restart Pods: a checksum, or any annotation of a Pod template.
bool is_checksum(const Item& item, const GeneratedValue& value) {
  const std::string field = lower(value.field);
  const bool is_of_pods = value.path.front() != "metadata" && contains(field, "annotations");
  const bool is_in_metadata = holds(value.path, "labels") || holds(value.path, "annotations");
  return item.object.spec.is_workload() &&
         (is_of_pods || contains(field, "checksum") || (is_in_metadata && contains(field, "hash")));
}

bool is_secret_value(const Item& item, const Slot& slot) {
  return item.object.is_secret() && slot.value->path.front() != "metadata";
}

std::vector<const Samples*> samples_in(std::span<const GeneratedObject> generated) {
  std::vector<const Samples*> samples;
  for (const GeneratedObject& object : generated) {
    for (const GeneratedValue& value : object.values) {
      samples.push_back(&value.texts);
    }
  }
  return samples;
}

class Keeper {
 public:
  Keeper(std::span<const GeneratedObject> generated, const Plan& plan, const Previous& previous,
         const KeepOptions& options)
      : plan_(plan),
        inventory_(*plan.inventory),
        previous_(previous),
        options_(options),
        terms_(samples_in(generated)),
        drafts_(drafts_of(generated)),
        succession_(plan, previous, drafts_),
        homes_(homes()),
        history_(terms_, homes_),
        table_(terms_, history_, [this](TermId hash) {
          return likely_passwords(hash, terms_, drafts_, inventory_, options_.passwords);
        }) {}

  Keeping keep() {
    rotate();
    settle_certificates();
    // A new name changes what refers to it, which may be another task.
    do {
      settle_values();
      settle_checksums();
    } while (renew_outdated_names());

    const std::set<TermId> hidden = hidden_sources();
    Keeping keeping;
    for (const auto& [item, draft] : drafts_) {
      keeping.objects.push_back(finished(*item, draft));
      for (const Slot& slot : draft.slots) {
        if (!succession_.is_ignored(*item)) {
          require_whole(slot);
          keeping.values.push_back(settled(*item, slot, hidden));
        }
      }
    }
    return keeping;
  }

 private:
  Drafts drafts_of(std::span<const GeneratedObject> generated) const {
    const auto rotated = rotated_values(options_.rotations, generated, inventory_);
    const std::set<const Item*> dropped = dropped_by_user(plan_);
    Drafts drafts;
    std::set<TermId> in_other_use;
    for (const GeneratedObject& object : generated) {
      const Item& item = inventory_.items.at(object.index);
      const PreviousObject* before =
          dropped.contains(&item) ? nullptr : previous_.find(item, object.name());
      for (Slot& slot : drafts.try_emplace(&item, object, before).first->second.slots) {
        slot.term = terms_.id_of(slot.value->texts);
        slot.is_rotated = rotated.contains(slot.value);
        slot.is_checksum = is_checksum(item, *slot.value) && terms_[slot.term].is_source();
        if (!slot.is_checksum) {
          in_other_use.merge(terms_.sources_of(slot.term));
        }
      }
    }
    for (auto& [item, draft] : drafts) {
      for (Slot& slot : draft.slots) {
        slot.is_checksum &= !in_other_use.contains(slot.term);
      }
    }
    return drafts;
  }

  [[nodiscard]] std::vector<Home> homes() const {
    std::vector<Home> homes;
    for (const auto& [item, draft] : drafts_) {
      for (const Slot& slot : draft.slots) {
        const Home::Rank rank = slot.value->is_name()          ? Home::Rank::name
                                : is_secret_value(*item, slot) ? Home::Rank::secret
                                                               : Home::Rank::other;
        const auto state = slot.former.empty() ? Former::State::absent : Former::State::found;
        homes.push_back({slot.term, rank, {state, slot.former}});
      }
    }
    return homes;
  }

  void rotate() {
    for (const auto& [item, draft] : drafts_) {
      for (const Slot& slot : draft.slots) {
        if (!slot.is_rotated || slot.is_checksum) {
          continue;
        }
        for (const TermId source : terms_.sources_of(slot.term)) {
          table_.renew(source, Fate::rotated);
          rotates_password_ |=
              terms_[source].kind == Part::Kind::random && !history_.is_in_name(source);
        }
      }
    }
  }

  void settle_certificates() {
    std::vector<TermId> ids;
    std::vector<PemVersions> blocks;
    for (TermId id = 0; id < terms_.size(); ++id) {
      if (terms_[id].is_source() && terms_[id].kind == Part::Kind::pem) {
        const Former& former = history_.of(id);
        ids.push_back(id);
        blocks.push_back({terms_[id].text(), former.is_found() ? former.text : "",
                          table_.fate_of(id) == Fate::rotated});
      }
    }
    if (ids.empty()) {
      return;
    }
    const std::vector<std::string> causes =
        renewal_causes(blocks, given_certificates(terms_, inventory_));
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (!causes[i].empty() && table_.fate_of(ids[i]) != Fate::lost) {
        table_.renew(ids[i], causes[i] == kRotatedCause ? Fate::rotated : Fate::renewed);
        causes_[ids[i]] = causes[i];
      }
    }
  }

  void settle_values() {
    undecided_.clear();
    for (auto& [item, draft] : drafts_) {
      for (Slot& slot : draft.slots) {
        if (slot.is_checksum) {
          const bool stays = !slot.is_rotated && !slot.former.empty();
          slot.text = stays ? slot.former : slot.value->text();
          slot.fate = stays ? Fate::kept : slot.is_rotated ? Fate::rotated : Fate::follows;
          continue;
        }
        const std::optional<std::string> text = table_.text_of(slot.term, slot.former);
        if (!text) {
          undecided_.insert(&slot);
        }
        slot.text = text.value_or(slot.value->text());
        slot.fate = Fate::kept;
        for (const TermId source : terms_.sources_of(slot.term)) {
          slot.fate = std::max(slot.fate, table_.fate_of(source));
        }
      }
    }
  }

  void settle_checksums() {
    for (auto& [item, draft] : drafts_) {
      std::optional<bool> is_due;
      for (Slot& slot : draft.slots) {
        if (!slot.is_checksum || slot.fate != Fate::kept) {
          continue;
        }
        is_due = is_due ? is_due : succession_.reads_changed(*item, &Object::holds_values);
        if (*is_due) {
          slot.text = slot.value->text();
          slot.fate = Fate::follows;
        }
      }
    }
  }

  /// A value that is missing from such a file, or has become shorter, was lost in the cut.
  void require_whole(const Slot& slot) const {
    const std::size_t shortest =
        std::ranges::min(slot.value->texts, {}, &std::string::size).size() * 9 / 10;
    const bool is_short =
        terms_[slot.term].is_source() &&
        slot.former.size() <
            (have_one_size(slot.value->texts) ? slot.value->text().size() : shortest);
    if (!previous_.cut_file().empty() && !slot.is_rotated && (slot.former.empty() || is_short)) {
      throw Error(fmt::format(
          "{} ends in the middle of a line, and lacks some of its generated values; restore it, or "
          "delete it to get new ones",
          previous_.cut_file()));
    }
  }

  /// The sources that a Secret holds and that are not public, and every private key.
  [[nodiscard]] std::set<TermId> hidden_sources() const {
    std::set<TermId> sources;
    for (const auto& [item, draft] : drafts_) {
      for (const Slot& slot : draft.slots) {
        for (const TermId id : terms_.sources_of(slot.term, false)) {
          const Term& source = terms_[id];
          if (source.kind == Part::Kind::pem
                  ? contains(first_line(source.text()), "PRIVATE")
                  : is_secret_value(*item, slot) && source.kind != Part::Kind::time) {
            sources.insert(id);
          }
        }
      }
    }
    std::erase_if(sources, [&](TermId id) { return history_.is_in_name(id); });
    return sources;
  }

  [[nodiscard]] Settled settled(const Item& item, const Slot& slot,
                                const std::set<TermId>& hidden) {
    Settled result{&item, slot.value, slot.fate, doubt_about(item, slot)};
    for (const TermId source : terms_.sources_of(slot.term, false)) {
      result.is_exposed |= hidden.contains(source) && !is_secret_value(item, slot);
      if (const auto cause = causes_.find(source); cause != causes_.end()) {
        result.cause = cause->second;
      }
    }
    return result;
  }

  [[nodiscard]] Doubt doubt_about(const Item& item, const Slot& slot) {
    static const RE2 digest("[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{128}");
    if (slot.is_checksum) {
      return Doubt::none;
    }
    for (const TermId source : terms_.sources_of(slot.term)) {
      const Fate fate = table_.fate_of(source);
      if (fate == Fate::lost) {
        return Doubt::lost;
      }
      // The digest of a password and a fixed text looks like any random one.
      if (fate == Fate::kept && rotates_password_ &&
          RE2::FullMatch(terms_[source].text(), digest) &&
          !options_.secrets.names_as_kept(inventory_, item, slot.value->key)) {
        return Doubt::digest;
      }
    }
    const bool is_replaced = !slot.former.empty() && slot.text != slot.former;
    if (slot.fate == Fate::kept && is_replaced && terms_[slot.term].is_source() &&
        terms_[slot.term].kind == Part::Kind::random && is_secret_value(item, slot) &&
        item.role != Role::support) {
      return Doubt::disagreement;
    }
    if (undecided_.contains(&slot)) {
      return Doubt::encoding;
    }
    return slot.fate == Fate::renewed && is_replaced && is_never_updated(item) ? Doubt::pinned
                                                                               : Doubt::none;
  }

  [[nodiscard]] bool is_never_updated(const Item& item) const {
    return (succession_.is_left_out(item) && drafts_.at(&item).previous->is_live()) ||
           std::ranges::any_of(plan_.steps, [&](const Step& step) {
             return step.item == &item && step.lifetime == Lifetime::create_once;
           });
  }

  /// A random name is how a chart gets round a Job that cannot be updated. So it stays only while
  /// the object does. Returns whether one more has been renewed.
  bool renew_outdated_names() {
    bool has_renewed = false;
    for (const auto& [item, draft] : drafts_) {
      const auto name =
          std::ranges::find_if(draft.slots, [](const Slot& slot) { return slot.value->is_name(); });
      if (name != draft.slots.end() && succession_.needs_new_name(*item) &&
          renamed_.insert(item).second) {
        renew_name(*name);
        has_renewed = true;
      }
    }
    return has_renewed;
  }

  /// A name may hold the digest of a password, which must not be renewed for that.
  void renew_name(const Slot& name) {
    for (const TermId source : terms_.sources_of(name.term, false)) {
      table_.renew(source, Fate::follows);
    }
  }

  /// The next run needs all of a task's random name to come to the same content.
  static Object finished(const Item& item, const Draft& draft) {
    Object object = grafted(draft.generated->object, draft.grafts());
    if (draft.generated->name() != nullptr && may_lose_its_name(item)) {
      return with_text(object, edit(object, {set_annotation(kRenderedNameKey, object.name)}).str());
    }
    return object;
  }

  const Plan& plan_;
  const Inventory& inventory_;
  const Previous& previous_;
  const KeepOptions& options_;
  Explanation terms_;
  Drafts drafts_;  ///< In input order.
  Succession succession_;
  std::vector<Home> homes_;
  History history_;
  SourceTable table_;
  bool rotates_password_ = false;
  std::map<TermId, std::string> causes_;  ///< Why each renewed certificate or key is that.
  std::set<const Slot*> undecided_;
  std::set<const Item*> renamed_;
};

}  // namespace

bool may_lose_its_name(const Item& item) {
  return item.is_task() && (item.given_role || item.object.name.size() >= kShortestCut);
}

Keeping keep_values(std::span<const GeneratedObject> generated, const Plan& plan,
                    const Previous& previous, const KeepOptions& options) {
  return Keeper(generated, plan, previous, options).keep();
}

}  // namespace hookfilter
