#include "plan/solve.hpp"

#include <limits>
#include <set>

#include "plan/constraints.hpp"
#include "plan/placing.hpp"

namespace hookfilter {
namespace {

constexpr Slot kEarliest = std::numeric_limits<Slot>::min() / 2;
constexpr Slot kLatest = std::numeric_limits<Slot>::max() / 2;

/// The earliest slot in which something can work, and the step that keeps it from an earlier one.
struct Floor {
  Slot slot = kEarliest;
  const Step* blocker = nullptr;
};

/// That `user` needs a vertex by the slot `limit`.
struct Demand {
  Slot limit = kLatest;
  bool prefers_ahead = false;  ///< If that has to move anyway, it gets a wave of its own.
  const Step* user = nullptr;
  Reason reason = Reason::uses;
  Slot fallback = kLatest;  ///< A limit that is better than none, if the first cannot be kept.

  /// Equal demands are told apart by names, so that the order of the input plays no part.
  [[nodiscard]] bool is_stricter_than(const Demand& other) const {
    if (limit != other.limit || prefers_ahead != other.prefers_ahead) {
      return std::pair(limit, !prefers_ahead) < std::pair(other.limit, !other.prefers_ahead);
    }
    const auto key = [](const Demand& demand) {
      const Object& object = demand.user->object();
      return std::tie(demand.reason, demand.user->item->kind_rank, object.name, object.ns);
    };
    return user != nullptr && key(*this) < key(other);
  }
};

class Solver {
 public:
  Solver(Plan& plan, const Requirements& requirements)
      : plan_(plan),
        requirements_(requirements),
        steps_(steps_by_id(plan)),
        stages_(stages_of(plan)),
        slots_(stages_.slots),
        constraints_(plan, requirements, slots_),
        floors_(floors(false)),
        gentle_floors_(floors(true)),
        demands_(requirements.vertices),
        wishes_(requirements.vertices) {
    steps_.resize(requirements.vertices);
    for (const Constraint& one : constraints_.all()) {
      if (one.reason == Reason::calls && one.until == Until::ready) {
        called_.insert(one.needed);
      }
    }
  }

  void solve() {
    delay();
    constraints_.from_users([&](Vertex vertex) { place(vertex); },
                            [&](const Constraint& one) { return pass_on(one); });
    place_steps(plan_, requirements_, stages_, std::move(slots_));
  }

 private:
  // How early each vertex can be.

  [[nodiscard]] Slot own_floor(const Step& step, bool is_gentle) const {
    const Slot own = stages_.slots[step.id];
    Reach::To to = step.reach.to;
    if (step.is_fixed()) {
      to = std::max(to, step.is_placed_by_user() ? Reach::To::own_phase : Reach::To::nowhere);
    }
    // Only a real need overrules the wave that an author gave an object of main.
    if (step.phase == Phase::main &&
        (to == Reach::To::own_phase || (is_gentle && step.authors_wave))) {
      return own;
    }
    const Slot after_setup = stages_.all.front().slot + 1;
    const Stage* main = stages_.of(Phase::main).data();
    switch (to) {
      case Reach::To::anywhere:
        return std::min(own, after_setup);
      case Reach::To::main:
        return std::min(own, main->slot);
      case Reach::To::own_phase:
        return std::min(own, step.phase == Phase::post ? kAfterMain : after_setup);
      default:
        return own;
    }
  }

  /// A gentle floor is for a move that only keeps up Helm's order, and must lose nothing of it.
  [[nodiscard]] std::vector<Floor> floors(bool is_gentle) const {
    std::vector<Floor> all(requirements_.vertices);
    // What an upgrade runs first has to find the old workloads.
    Slot after_upgrade_tasks = kEarliest;
    for (const Step& step : plan_.steps) {
      all[step.id] = {own_floor(step, is_gentle), &step};
      if (is_gentle && plan_.event != Event::install && step.phase == Phase::pre &&
          step.is_task() && step.item->as_hook().lists({Event::upgrade, Phase::pre})) {
        after_upgrade_tasks = stages_.slots[step.id] + 1;
      } else if (step.phase == Phase::main && step.object().may_be_called()) {
        all[step.id].slot = std::max(all[step.id].slot, after_upgrade_tasks);
      }
    }
    constraints_.from_needs([&](const Constraint& one) {
      const bool is_habit = one.strength == Strength::habit;
      const Slot slot = all[one.needed].slot + (is_habit ? 0 : one.distance);
      const bool raises = (is_gentle || !is_habit) && slot > all[one.user].slot;
      all[one.user] = raises ? Floor{slot, all[one.needed].blocker} : all[one.user];
      return raises;
    });
    return all;
  }

  // Going later.

  [[nodiscard]] static bool can_go_later(const Step* step) {
    return step != nullptr && step->phase == Phase::main && !step->is_task() && !step->is_fixed() &&
           step->reach.to == Reach::To::anywhere;
  }

  /// The slot in which each vertex works if the steps are in `slots_`. A step that is waited for
  /// gets its needs in time, so only those that have gone later depend on theirs.
  [[nodiscard]] std::vector<Slot> working_slots() const {
    std::vector<Slot> all = slots_;
    all.resize(requirements_.vertices, kEarliest);
    return constraints_.raised(std::move(all), [&](Vertex vertex) {
      const Step* user = steps_[vertex];
      return user == nullptr || user->is_postponed || !user->object().is_user();
    });
  }

  /// The charts with a workload in main that has nothing to do with any of `waits`.
  [[nodiscard]] std::set<std::string_view> with_bystanders(
      std::span<const Constraint* const> waits) const {
    std::vector<bool> takes_part(requirements_.vertices);
    for (const Constraint* one : waits) {
      takes_part[one->needed] = true;
    }
    constraints_.from_users([](Vertex) {},
                            [&](const Constraint& one) {
                              const bool is_new = takes_part[one.user] && !takes_part[one.needed];
                              takes_part[one.needed] = takes_part[one.needed] || is_new;
                              return is_new;
                            });
    for (const Constraint* one : waits) {
      takes_part[one->user] = true;
    }
    std::set<std::string_view> charts;
    for (const Step& step : plan_.steps) {
      if (!takes_part[step.id] && step.phase == Phase::main && !step.is_task() &&
          step.object().spec.is_workload() && step.object().is_active()) {
        charts.insert(plan_.inventory->scope_of(*step.item).chart);
      }
    }
    return charts;
  }

  /// Whether the user of `wait` had better follow main than have what it waits for come ahead.
  [[nodiscard]] bool prefers_later(const Constraint& wait, Slot working,
                                   bool has_bystanders) const {
    const Item& user = *steps_[wait.user]->item;
    if (floors_[wait.needed].slot >= stages_.slots[wait.user]) {
      return true;
    }
    if (wait.reason == Reason::needs) {
      // Others may rely on these in ways that nothing shows.
      return !user.object.spec.is_workload() && !user.is_used && !user.object.is_service();
    }
    return wait.reason == Reason::answers || working >= kAfterMain || !has_bystanders;
  }

  /// The waits of workloads for a post task that could join them only if an earlier task went ahead
  /// of main, and took along what it may call. It moves less if those workloads join the task.
  [[nodiscard]] std::vector<const Constraint*> waits_for_later_tasks() const {
    std::vector<Slot> earliest(requirements_.vertices, kEarliest);
    for (const Step& step : plan_.steps) {
      if (step.phase == Phase::main && !step.is_task() && step.object().may_be_called()) {
        earliest[step.id] = slots_[step.id];
      }
    }
    earliest = constraints_.raised(std::move(earliest), [&](Vertex vertex) {
      return steps_[vertex] == nullptr || steps_[vertex]->item->hook;
    });
    std::vector<const Constraint*> waits;
    std::set<ScopeId> pulled;  // Where the tasks have to come ahead all the same.
    for (const Constraint& one : constraints_.all()) {
      const Step* user = steps_[one.user];
      const Step* task = steps_[one.needed];
      if (user == nullptr || user->phase == Phase::post || !plan_.target.awaits(*user) ||
          task == nullptr || !task->is_task() || task->phase != Phase::post ||
          earliest[one.needed] <= slots_[one.user]) {
        continue;
      }
      if (one.gate == Gate::finish && can_go_later(user) && !user->authors_wave) {
        waits.push_back(&one);
      } else if (one.strength > Strength::habit || user->moved) {
        pulled.insert(task->item->scope);
      }
    }
    std::erase_if(waits, [&](const Constraint* one) {
      return pulled.contains(steps_[one->needed]->item->scope);
    });
    return waits;
  }

  /// Moves objects of main to after what they must not start without, with all that depends on
  /// them. Whatever then comes too late for a step that stays is brought ahead again like any
  /// other.
  void delay() {
    std::vector<const Constraint*> waits;
    for (const Constraint& one : constraints_.all()) {
      if (one.distance > 0 && one.strength > Strength::habit && can_go_later(steps_[one.user])) {
        waits.push_back(&one);
      }
    }
    const std::vector<const Constraint*> joining = waits_for_later_tasks();
    if (waits.empty() && joining.empty()) {
      return;
    }
    const std::vector<Slot> working = working_slots();
    std::erase_if(waits,
                  [&](const Constraint* one) { return working[one->needed] < slots_[one->user]; });
    const std::set<std::string_view> crowded = with_bystanders(waits);
    std::vector<bool> stays(requirements_.vertices);
    std::vector<bool> is_late(requirements_.vertices);
    const auto postpone = [&](Step& step) {
      step.is_postponed = is_late[step.id] = true;
      slots_[step.id] = kAfterMain;
    };

    for (const Constraint* one : waits) {
      Step& user = *steps_[one->user];
      stays[user.id] = true;
      if (prefers_later(*one, working[one->needed],
                        crowded.contains(plan_.inventory->scope_of(*user.item).chart))) {
        postpone(user);
      }
    }
    for (const Constraint* one : joining) {
      postpone(*steps_[one->user]);
    }

    // A mere link, such as a binding, can come before what it names.
    const auto holds_back = [&](const Constraint& one) {
      return steps_[one.user] != nullptr &&
             (one.gate == Gate::start || one.reason == Reason::scales ||
              steps_[one.user]->object().is_user());
    };
    constraints_.from_needs([&](const Constraint& one) {
      const bool was_late = is_late[one.user];
      if (is_late[one.needed] && !holds_back(one)) {
        is_late[one.user] = true;
      } else if (is_late[one.needed] && can_go_later(steps_[one.user]) && !stays[one.user]) {
        postpone(*steps_[one.user]);
      }
      return is_late[one.user] != was_late;
    });
    const std::vector<Slot> later = working_slots();
    for (const Constraint& one : constraints_.all()) {
      if (holds_back(one) && steps_[one.user]->is_postponed) {
        slots_[one.user] = std::max(slots_[one.user], later[one.needed] + one.distance);
      }
    }
  }

  // Coming ahead.

  /// Moves a step to where the strictest of its users needs it.
  void place(Vertex vertex) {
    if (Step* step = steps_[vertex]) {
      Demand demand = demands_[vertex];
      const Floor& gentle = gentle_floors_[vertex];
      // A guess is no reason to come before what the task may call.
      if ((demand.reason == Reason::prepares || demand.reason == Reason::initialises) &&
          gentle.slot < kAfterMain) {
        demand.limit = std::max(demand.limit, gentle.slot);
      }
      if (!try_to_meet(*step, demand, floors_[vertex].slot)) {
        step->obstacle = {step->item, step->reach.obstacle};
      }
      if (Demand wish = wishes_[vertex]; !try_to_meet(*step, wish, gentle.slot)) {
        wish.limit = wish.fallback;
        try_to_meet(*step, wish, floors_[vertex].slot);
      }
    }
  }

  bool try_to_meet(Step& step, const Demand& demand, Slot floor) {
    if (slots_[step.id] <= demand.limit) {
      return true;
    }
    const Landing landing =
        plan_.target.landing ? plan_.target.landing(step, *demand.user) : Landing::usual;
    if (floor > demand.limit || landing == Landing::refused) {
      return false;
    }
    // A claim may not bind before its user starts, a called Service stays with its workload, and a
    // task that moves takes its support along.
    const bool stays_beside = step.object().is_claim() ||
                              (step.object().is_service() && demand.reason == Reason::uses &&
                               called_.contains(step.id)) ||
                              (step.home == Phase::post && demand.user->home == Phase::post &&
                               demand.user->cause && demand.reason == Reason::uses);
    const bool goes_ahead = floor < demand.limit &&
                            (landing == Landing::ahead || (demand.prefers_ahead && !stays_beside));
    slots_[step.id] = demand.limit - (goes_ahead ? 1 : 0);
    step.cause = {demand.reason, demand.user->id, demand.user->item};
    return true;
  }

  /// In a hook phase, what comes ahead for a step gets a wave of its own. What comes for that in
  /// turn shares it, except the objects that a workload uses.
  [[nodiscard]] bool prefers_ahead(const Step& user, const Constraint& one) const {
    if (one.until != Until::ready || one.distance > 0 || one.is_in_cycle ||
        stages_.phase_at(slots_[user.id]) == Phase::main) {
      return false;
    }
    if (one.reason == Reason::uses) {
      return !user.cause || user.cause->reason != Reason::uses;
    }
    const Step* needed = steps_[one.needed];
    const bool is_between_tasks = user.is_task() && needed != nullptr && needed->is_task();
    return user.item->hook && !(is_between_tasks && plan_.target.orders_within_wave());
  }

  /// Passes on what is asked of the user of `one`, and what it asks itself. Returns whether that is
  /// news to the needed vertex.
  bool pass_on(const Constraint& one) {
    const bool is_habit = one.strength == Strength::habit;
    bool is_news = false;
    const auto offer = [&](Demand demand, bool is_wish) {
      // A habit holds as long as nothing moves.
      if (demand.user == nullptr || (is_habit && !demand.user->moved && !demand.user->cause)) {
        return;
      }
      // A demand that cannot be met must not hide a milder one that can.
      const Floor& floor = floors_[one.needed];
      if (Step* needed = steps_[one.needed];
          needed != nullptr && !is_wish && !is_habit && floor.slot > demand.limit) {
        needed->obstacle = {floor.blocker->item, floor.blocker->reach.obstacle};
        return;
      }
      demand.prefers_ahead &= !one.is_in_cycle;
      if (Demand& known = (is_wish || is_habit ? wishes_ : demands_)[one.needed];
          demand.is_stricter_than(known)) {
        known = demand;
        is_news = true;
      }
    };
    const Step* user = steps_[one.user];
    // An earlier run has met all that can be met for what it has marked.
    if (user != nullptr && user->placement != Placement::earlier_run &&
        (one.gate == Gate::start || plan_.target.awaits(*user) ||
         (user->cause && user->object().is_user()))) {
      const Slot slot = slots_[user->id];
      offer({slot - one.distance, prefers_ahead(*user, one), user, one.reason,
             one.reason == Reason::helm_order ? slot : kLatest},
            false);
    }
    // A step that is waited for speaks for itself, and one that could not come in time for no one.
    if (one.gate == Gate::finish) {
      for (const bool is_wish : {false, true}) {
        Demand demand = (is_wish ? wishes_ : demands_)[one.user];
        if (user == nullptr || (slots_[user->id] <= demand.limit && !plan_.target.awaits(*user) &&
                                !(user->cause && user->object().is_user()))) {
          demand.fallback = kLatest;
          offer(demand, is_wish);
        }
      }
    }
    return is_news;
  }

  Plan& plan_;
  const Requirements& requirements_;
  std::vector<Step*> steps_;  ///< By vertex; nullptr for a group.
  Stages stages_;
  std::vector<Slot> slots_;  ///< By id.
  Constraints constraints_;
  std::set<Vertex> called_;  ///< What has to be ready, because something calls it.
  std::vector<Floor> floors_;
  std::vector<Floor> gentle_floors_;
  std::vector<Demand> demands_;  ///< By vertex: the strictest that has to be met.
  std::vector<Demand> wishes_;   ///< By vertex: the strictest that only keeps up a habit.
};

}  // namespace

void solve(Plan& plan, const Requirements& requirements) { Solver(plan, requirements).solve(); }

}  // namespace hookfilter
