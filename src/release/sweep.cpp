#include "release/sweep.hpp"

#include "run/actions.hpp"

namespace hookfilter {

std::string_view reason_to_keep(const Member& member, const Object& object, const Node& live,
                                Occasion occasion) {
  const bool prunes = occasion == Occasion::prune;
  if (object.is_setup()) {
    return "deleting it would delete all that is in it";
  }
  if (member.is_kept || asks_to_be_kept(live)) {
    return kResourcePolicyKey;
  }
  // Like Helm, a delete takes the claims that the chart has as ordinary objects.
  if (member.holds_data && (prunes || member.is_dropped || member.role != Role::ordinary)) {
    return "it holds data";
  }
  // A webhook must not outlive its backend. A Secret may be the key to data that stays.
  const bool lasts = prunes ? !object.is_gateway() : object.is_secret();
  return member.is_pinned || (member.role == Role::durable && lasts) ? "a durable hook" : "";
}

Sweep sweep(const Roster& roster, const Steps& members, Occasion occasion, const Owner& owner,
            Session& session, const std::set<std::string>& rendered) {
  const std::vector<NodePtr> live = session.get(members, Depth::with_managers);
  Sweep result;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (!live[i] || rendered.contains((*live[i])["metadata"]["uid"].text)) {
      continue;
    }
    const Step* step = members[i];
    const Member& member = roster.member(*step);
    const Holder holder = holder_of(*live[i]);
    const bool is_ours = holder.is(owner) || !can_be_owned(step->object()) ||
                         (member.is_test && holder.is_unrecorded_in(owner.ns));
    const std::string reason(reason_to_keep(member, step->object(), *live[i], occasion));
    (!is_ours         ? result.disowned
     : reason.empty() ? result.doomed
                      : result.kept[reason])
        .push_back(step);
  }
  return result;
}

void remove_in_turns(const Steps& steps, Session& session) {
  for (const Steps& turn : in_turns(steps)) {
    session.remove(turn);
  }
}

}  // namespace hookfilter
