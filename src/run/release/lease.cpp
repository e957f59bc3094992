#include "run/release/lease.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/process.hpp"

namespace hookfilter {
namespace {

constexpr std::chrono::seconds kRenewalPeriod{5};
/// Up to this long after a renewal, no other run can be about to take the lease.
constexpr std::chrono::seconds kSafeTime{20};
constexpr std::chrono::seconds kRenewalTimeLimit{8};

std::string run_of(const Record& record) {
  const ReleaseStatus& release_status = record.release_status;
  return fmt::format("the {} of the release {} by process {} on {}", name_of(release_status.event),
                     record.owner.release, release_status.process.pid, release_status.process.host);
}

}  // namespace

void Lease::read() { record_ = store_.read(owner(), {}).value_or(Record{owner()}); }

void Lease::await_turn(const std::function<void(const std::string&)>& say) {
  const auto is_free = [&] {
    return !has_record() || release_status().state != RunState::running ||
           has_ended(release_status().process);
  };
  read();
  if (is_free()) {
    return;
  }
  say(fmt::format("{} has not ended; waiting up to {}s for a sign of it", run_of(record_),
                  kTerm.count()));
  const ReleaseStatus first = release_status();
  for (const Clock::Duration start = clock_.now(); !is_free();) {
    if (release_status().updated != first.updated || release_status().process != first.process) {
      throw Failure(run_of(record_) + " is still running, so nothing was changed");
    }
    if (clock_.now() - start >= kTerm) {
      say("that run is dead, so this one goes on");
      return;
    }
    clock_.sleep(std::chrono::seconds(1));
    read();
  }
}

Contents Lease::contents() const {
  return has_record() ? unpack(record_.contents, place_of(owner())) : Contents{};
}

void Lease::write(ReleaseStatus release_status, std::optional<Packed> contents) {
  if (dry_run_) {
    return;
  }
  record_.release_status = std::move(release_status);
  if (contents) {
    record_.contents = *std::move(contents);
  }
  save({});
}

void Lease::save(TimeLimit time_limit) {
  const Clock::Duration start = last_attempt_ = clock_.now();
  record_.release_status.process = this_process();
  record_.release_status.updated = Moment(std::chrono::floor<std::chrono::seconds>(start));
  try {
    record_.version = store_.write(record_, time_limit);
  } catch (const ClusterError&) {
    const std::optional<Record> stored = store_.read(owner(), time_limit);
    if ((stored ? stored->version : "") == record_.version) {
      throw;
    }
    if (!stored || stored->release_status.process != this_process()) {
      const bool was_held = std::exchange(is_held_, false);
      throw Failure(fmt::format("{}, so {}",
                                stored ? run_of(*stored) + " has begun in the meantime"
                                       : place_of(owner()) + " has been deleted in the meantime",
                                was_held ? "this run stops" : "nothing was changed"));
    }
    // An earlier write got through without its answer, or someone has only added a label.
    record_.version = stored->version;
    record_.version = store_.write(record_, time_limit);
  }
  is_held_ = release_status().state == RunState::running;
  last_renewal_ = start;
}

void Lease::keep_alive(bool before_write) {
  const auto is_in_doubt = [&] { return before_write && clock_.now() - last_renewal_ > kSafeTime; };
  if (!is_held_ || (clock_.now() - last_attempt_ < kRenewalPeriod && !is_in_doubt())) {
    return;
  }
  try {
    save(kRenewalTimeLimit);
  } catch (const ClusterError&) {
    last_attempt_ = clock_.now();
    if (is_in_doubt()) {
      throw;
    }
  }
}

void Lease::give_up(RunState state) {
  if (!is_held_) {
    return;
  }
  record_.release_status.state = state;
  try {
    save(kRenewalTimeLimit);
  } catch (const Failure&) {
    is_held_ = false;  // It runs out by itself, and the first failure is the one to report.
  }
}

void Lease::erase() {
  if (!dry_run_) {
    keep_alive(true);
    store_.erase(owner());
    is_held_ = false;
  }
}

RunState state_at(const ReleaseStatus& release_status, Moment now) {
  const bool is_dead =
      has_ended(release_status.process) || now - release_status.updated > 2 * Lease::kTerm;
  return release_status.state == RunState::running && is_dead ? RunState::interrupted
                                                              : release_status.state;
}

void while_holding(Lease& lease, const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    lease.give_up(forget_interrupt() ? RunState::interrupted : RunState::failed);
    throw;
  }
}

}  // namespace hookfilter
