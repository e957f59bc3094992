#include "run/release/sweep.hpp"

#include "run/actions.hpp"

namespace hookfilter {

void Sweep::add(const Step* step, const Ruling& ruling) {
  switch (ruling.action) {
    case Ruling::Action::forget:
      break;
    case Ruling::Action::remove:
      doomed.push_back(step);
      break;
    case Ruling::Action::keep:
      kept[ruling.reason].push_back(step);
      break;
    case Ruling::Action::disown:
      disowned[ruling.reason].push_back(step);
      break;
  }
}

void remove_in_groups(const Steps& steps, Session& session) {
  for (const Steps& group : teardown_groups(steps)) {
    session.remove(group);
  }
}

}  // namespace hookfilter
