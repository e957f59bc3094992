#include "run/release/revision.hpp"

#include <map>
#include <set>
#include <unordered_map>

#include "base/text.hpp"
#include "manifest/content.hpp"
#include "manifest/edit.hpp"

namespace hookfilter {
namespace {

/// Of two objects of one name, the one that stays longer says what it is.
void add_member(std::map<MemberKey, Member>& members, const Member& member) {
  if (member.name.empty()) {
    return;
  }
  Member& known = members.try_emplace(key_of(member), member).first->second;
  if (member.role == Role::ordinary ||
      (member.role == Role::durable && known.role != Role::ordinary)) {
    known.role = member.role;
  }
  known.is_kept |= member.is_kept;
  known.is_pinned |= member.is_pinned;
  known.is_test |= member.is_test;
}

/// What the user says of its kind now beats what was known when it was applied.
Member as_dropped(Member member, std::span<const CustomKind> kinds) {
  member.is_dropped = true;
  if (const CustomKind* row = find_row(kinds, std::get<0>(key_of(member)), member.kind)) {
    const bool holds_data = row->nature == Kind::Nature::database;
    if (holds_data || row->is_disposable) {
      member.holds_data = holds_data;
      member.is_disposable = !holds_data;
    }
  }
  return member;
}

std::vector<DeleteHook> hooks_of(const Plan& deletion) {
  std::vector<DeleteHook> hooks;
  std::unordered_map<StepId, std::size_t> positions;
  for (const Step& step : deletion.steps) {
    if (!step.in_hook_phase()) {
      continue;
    }
    DeleteHook hook{.manifest = edit(step.object(), step.repairs).str(),
                    .phase = step.phase,
                    .wave = step.wave,
                    .is_task = step.is_task(),
                    .is_lasting = step.is_lasting(),
                    .policy = step.policy()};
    for (const Link& precondition : step.preconditions) {
      if (const auto first = positions.find(precondition.step); first != positions.end()) {
        hook.needs.push_back(first->second);
      }
    }
    if (const CustomKind* row = step.object().traits.custom) {
      hook.done = row->done;
      hook.failed = row->failed;
    }
    positions[step.id] = hooks.size();
    hooks.push_back(std::move(hook));
  }
  return hooks;
}

}  // namespace

Contents Revision::with(const std::vector<Member>& remaining) const {
  Contents all = contents;
  all.members.insert(all.members.end(), remaining.begin(), remaining.end());
  return all;
}

Member member_of(const Step& step, const std::string& ns) {
  const Item& item = *step.item;
  const Object& object = item.object;
  return {.api_version = object.api_version,
          .kind = object.kind,
          .ns = !item.is_namespaced ? ""
                : object.ns.empty() ? ns
                                    : object.ns,
          .name = step.new_name.empty() ? object.name : step.new_name,
          .role = item.role,
          .source = object.location.source,
          .is_kept = object.is_kept(),
          .is_pinned = item.given_role == Role::durable,
          .holds_data = object.holds_data(),
          .is_disposable = object.is_custom_resource() && !object.may_hold_data(),
          .is_test = item.hook && item.hook->lists(Event::test)};
}

std::string task_digest(const Inventory& inventory, const Item& task) {
  std::string content = content_of(task.object);
  for (const Use& use : task.uses) {
    const Item* used = inventory.item_of(use.identity);
    if (used != nullptr && used->hook && used->object.is_config_map()) {
      content += content_of(used->object);
    }
  }
  return digest(content);
}

Revision revise(const std::vector<Member>& recorded, const Plan& plan, const Plan& deletion,
                const std::string& ns, std::span<const CustomKind> kinds) {
  std::map<MemberKey, Member> members;
  std::set<MemberKey> untouched;
  const auto described = [&](const Step& step) {
    Member member = member_of(step, ns);
    member.digest = step.is_task() ? task_digest(*plan.inventory, *step.item) : "";
    return member;
  };
  for (const Step& step : plan.steps) {
    add_member(members, described(step));
  }
  for (const Step& step : deletion.steps) {
    if (step.in_hook_phase()) {
      add_member(members, member_of(step, ns));
    }
  }
  for (const Omission& omission : plan.omitted) {
    const Member member = described(step_for(*omission.item, plan.event, Phase::main));
    if (omission.by_user()) {
      untouched.insert(key_of(member));
    } else {
      add_member(members, member);
    }
  }

  Revision revision{.contents = {.hooks = hooks_of(deletion)}};
  for (const Member& member : recorded) {
    if (const MemberKey key = key_of(member); untouched.contains(key)) {
      members.try_emplace(key, member);
    } else if (const auto rendered = members.find(key); rendered != members.end()) {
      rendered->second.opens_data = member.opens_data;
    } else {
      revision.dropped.push_back(as_dropped(member, kinds));
    }
  }
  for (auto& [key, member] : members) {
    revision.contents.members.push_back(std::move(member));
  }
  return revision;
}

}  // namespace hookfilter
