#include "run/release/ruling.hpp"

#include "run/managed_fields.hpp"

namespace hookfilter {
namespace {

/// What would be lost with it; empty if that is known to be nothing.
std::string_view data_at_stake(const Member& member, const Object& object, const Node& live) {
  if (may_hold_data(member)) {
    return member.holds_data || object.holds_data() ? "it holds data" : "its kind may hold data";
  }
  if (!member.is_dropped || member.role == Role::support || member.role == Role::task) {
    return "";
  }
  if (read_spec(object.traits, live).deletes_claims) {
    return "deleting it would delete its claims";
  }
  if (member.opens_data) {
    return "it may be the key to data that stays";
  }
  // Kubernetes writes a token anew whenever one is asked for.
  const bool is_filled = object.holds_values() && !read_spec(object.traits, live).is_token &&
                         has_foreign_values(live, {std::string(kOurManager)});
  return is_filled ? "it holds values that the chart has not written" : "";
}

std::string_view reason_to_keep(const Member& member, const Object& object, const Node& live,
                                Occasion occasion) {
  const bool prunes = occasion == Occasion::prune;
  if (object.is_setup()) {
    return "deleting it would delete all that is in it";
  }
  if (member.is_kept || asks_to_be_kept(live)) {
    return kResourcePolicyKey;
  }
  // Like Helm, a delete takes the data that the chart has as ordinary objects.
  if (const std::string_view loss = data_at_stake(member, object, live);
      !loss.empty() && (member.is_dropped || member.role != Role::ordinary)) {
    return loss;
  }
  // A webhook must not outlive its backend. A Secret may be the key to data that stays.
  const bool lasts = prunes ? !object.is_admission_backend() : object.is_secret();
  return member.is_pinned || (member.role == Role::durable && lasts) ? "a durable hook" : "";
}

}  // namespace

bool may_hold_data(const Member& member) {
  return member.holds_data ||
         (!member.is_disposable && member.role != Role::task && object_of(member).may_hold_data());
}

Ruling ruling_on(const Observed& observed, Occasion occasion, const Owner& owner) {
  const auto& [member, live] = observed;
  if (!live) {
    return {Ruling::Action::forget, "it does not exist"};
  }
  const Object object = object_of(member);
  const Holder holder = holder_of(*live);
  if (!holder.is(owner) && can_be_owned(object) &&
      !(member.is_test && holder.is_unrecorded_in(owner.ns))) {
    return {Ruling::Action::disown, "it is not marked as part of this release"};
  }
  if (const std::string_view reason = reason_to_keep(member, object, *live, occasion);
      !reason.empty()) {
    return {Ruling::Action::keep, std::string(reason)};
  }
  return {Ruling::Action::remove, occasion == Occasion::prune
                                      ? "the render lacks it, and it holds no data"
                                      : "the release is deleted"};
}

}  // namespace hookfilter
